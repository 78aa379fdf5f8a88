package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/array"
	"repro/internal/formats/npy"
	"repro/models"
	"repro/models/internal/input"
)

const outputFile = "output.npy"

// description is the content of task.json.
type description struct {
	Task    string         `json:"task"`
	Form    models.Form    `json:"form"`
	Classes int            `json:"classes"`
	Views   []string       `json:"views"`
	Seed    int32          `json:"seed"` // small enough for any language's generator
	Params  map[string]any `json:"params"`
}

// run gives the program a task and returns its output, which is finite and of the given shape.
func (j *job) run(ctx context.Context, task string, test models.Samples, shape ...int) ([]float64, error) {
	if err := input.Like(ctx, j.shape, test); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "repro-command-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	if err := j.writeTask(ctx, folder, task, test); err != nil {
		return nil, fmt.Errorf("writing the program's input: %w", err)
	}

	var log tail
	var output []float64
	if err = j.command.execute(ctx, folder, &log); err == nil {
		output, err = readOutput(filepath.Join(folder, outputFile), shape)
	}
	switch text := log.String(); {
	case text != "" && err != nil:
		return nil, fmt.Errorf("%w; its error output:\n%s", err, text)
	case err != nil:
		return nil, err
	case text != "":
		j.env.Watch().Note("error output: " + text)
	}
	return output, j.command.checkUnchanged()
}

func (j *job) writeTask(ctx context.Context, folder, task string, test models.Samples) error {
	d := description{Task: task, Form: test.Form, Classes: j.shape.Classes, Seed: j.env.Rand("command").Int32(), Params: j.command.Params}
	if d.Params == nil {
		d.Params = map[string]any{}
	}
	for _, view := range test.Views {
		d.Views = append(d.Views, view.Name)
	}
	text, err := json.Marshal(d)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, "task.json"), text, 0o600); err != nil {
		return err
	}
	if j.labels != nil {
		if err := writeSamples(ctx, filepath.Join(folder, "train.npz"), j.train, j.labels); err != nil {
			return err
		}
	}
	return writeSamples(ctx, filepath.Join(folder, "test.npz"), test, nil)
}

func writeSamples(ctx context.Context, path string, samples models.Samples, labels []int) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	archive := npy.NewArchive(file)
	defer func() { err = errors.Join(err, archive.Close(), file.Close()) }()
	for v, view := range samples.Views {
		rows, cols := view.Items[0].Dims()
		items := func(yield func([]float64) bool) {
			packed := mat.NewDense(rows, cols, nil)
			for _, item := range view.Items {
				packed.Copy(item)
				if ctx.Err() != nil || !yield(packed.RawMatrix().Data) {
					return
				}
			}
		}
		if err := archive.Add(fmt.Sprint("view", v), npy.FloatBlocks([]int{len(view.Items), rows, cols}, items)); err != nil {
			return errors.Join(ctx.Err(), err)
		}
	}
	if labels == nil {
		return nil
	}
	return archive.Add("labels", npy.Ints([]int{len(labels)}, labels))
}

func readOutput(path string, shape []int) ([]float64, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the program did not write %s in the folder that is its last argument", outputFile)
	} else if err != nil {
		return nil, err
	}
	const headerRoom = 1 << 20
	size := int64(8)
	for _, length := range shape {
		size *= int64(length)
	}
	if !info.Mode().IsRegular() || info.Size() > size+headerRoom {
		return nil, fmt.Errorf("the program's %s is not a file of %s numbers", outputFile, array.FormatShape(shape))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	output, err := npy.Read(data)
	if err != nil {
		return nil, fmt.Errorf("the program's %s: %w", outputFile, err)
	}
	if output.Kind != array.Numeric || !slices.Equal(squeeze(output.Shape), squeeze(shape)) {
		return nil, fmt.Errorf("the program's %s holds %s, not %s numbers", outputFile, output.Describe(), array.FormatShape(shape))
	}
	if slices.ContainsFunc(output.Data, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		return nil, fmt.Errorf("the program's %s holds NaN or an infinity", outputFile)
	}
	return output.Data, nil
}

// squeeze drops axes of length 1, since MATLAB and R write a vector as a row or a column.
func squeeze(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
}

func wholeNumbers(output []float64, largest int) ([]int, error) {
	labels := make([]int, len(output))
	for i, x := range output {
		if x != math.Trunc(x) || x < 0 || x > float64(largest) {
			return nil, fmt.Errorf("the program's %s gives sample %d the label %v, which is not a whole number from 0 to %d", outputFile, i+1, x, largest)
		}
		labels[i] = int(x)
	}
	return labels, nil
}
