package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/npy"
	"repro/models"
	"repro/models/internal/input"
)

// task is one run of the program.
type task struct {
	command *Command
	env     models.Env
	kind    string
	shape   models.Shape
	train   models.Samples
	labels  []int
	exam    models.Exam

	// test holds the exam's sets, laid end to end.
	test models.Samples
	// resumed says that the program was given a checkpoint.
	resumed bool
}

// description is the content of task.json.
type description struct {
	Task    string              `json:"task"`
	Form    models.Form         `json:"form"`
	Classes int                 `json:"classes"`
	Views   []string            `json:"views"`
	Seed    int32               `json:"seed"` // small enough for any language's generator
	Params  map[string]any      `json:"params"`
	Curves  bool                `json:"curves"`
	Tests   []int               `json:"tests"`
	Widths  []int               `json:"widths"`
	Fields  map[string][]string `json:"fields"`
}

// joinTests checks the exam's sets and lays them end to end.
func (t *task) joinTests(ctx context.Context) error {
	t.test = models.Samples{Form: t.shape.Form, Views: make([]models.View, len(t.shape.Views))}
	for _, set := range t.exam.Sets {
		if err := input.Like(ctx, t.shape, set); err != nil {
			return err
		}
		for v, view := range set.Views {
			t.test.Views[v] = models.View{Name: view.Name, Items: slices.Concat(t.test.Views[v].Items, view.Items)}
		}
	}
	if t.test.Len() == 0 {
		return errors.New("there are no test samples, and a program cannot be kept for later")
	}
	return nil
}

// write puts the program's input into its folder.
func (t *task) write(ctx context.Context, folder string) error {
	d := description{
		Task: t.kind, Form: t.shape.Form, Classes: t.shape.Classes,
		Seed: t.env.Rand("command").Int32(), Params: t.command.Params, Curves: t.exam.EveryEpoch,
	}
	if d.Params == nil {
		d.Params = map[string]any{}
	}
	for _, view := range t.shape.Views {
		d.Views, d.Widths = append(d.Views, view.Name), append(d.Widths, view.Width)
	}
	if d.Fields = map[string][]string{}; t.env.Origins != nil {
		d.Fields = t.env.Origins.Fields
	}
	for _, set := range t.exam.Sets {
		d.Tests = append(d.Tests, set.Len())
	}
	text, err := json.Marshal(d)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, "task.json"), text, 0o600); err != nil {
		return err
	}
	if t.labels != nil {
		if err := writeSamples(ctx, filepath.Join(folder, "train.npz"), t.train, t.aboutTraining()); err != nil {
			return err
		}
	}
	if o := t.env.Origins; o != nil && o.SetAside.Len() > 0 {
		if err := writeSamples(ctx, filepath.Join(folder, "validation.npz"), o.SetAside, map[string][]int{"labels": o.SetAsideLabels}); err != nil {
			return err
		}
	}
	if err := writeSamples(ctx, filepath.Join(folder, "test.npz"), t.test, nil); err != nil || t.env.Checkpoints == nil {
		return err
	}
	t.resumed, err = t.env.Checkpoints.Restore(func(state io.Reader) error {
		content, err := io.ReadAll(state)
		return errors.Join(err, os.WriteFile(filepath.Join(folder, "resume"), content, 0o600))
	})
	return err
}

// aboutTraining returns the arrays that only train.npz has.
func (t *task) aboutTraining() map[string][]int {
	groups, validation := make([]int, len(t.labels)), make([]int, len(t.labels))
	for i := range t.labels {
		groups[i] = i
		if origins := t.env.Origins; origins != nil {
			if groups[i] = origins.Groups[i]; origins.Validation[i] {
				validation[i] = 1
			}
		}
	}
	return map[string][]int{"labels": t.labels, "groups": groups, "validation": validation}
}

func writeSamples(ctx context.Context, path string, samples models.Samples, about map[string][]int) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	archive := npy.NewArchive(file)
	defer func() { err = errors.Join(err, archive.Close(), file.Close()) }()
	lists := map[string][]int{}
	maps.Copy(lists, about)
	for v, view := range samples.Views {
		rows, cols := view.Items[0].Dims()
		shape := []int{len(view.Items), rows, cols}
		if samples.Form == models.Frames {
			lengths, total := make([]int, len(view.Items)), 0
			for i, item := range view.Items {
				lengths[i], _ = item.Dims()
				total += lengths[i]
			}
			shape, lists[fmt.Sprint("lengths", v)] = []int{total, cols}, lengths
		}
		if err := archive.Add(fmt.Sprint("view", v), npy.FloatBlocks(shape, rowsOf(ctx, view.Items))); err != nil {
			return errors.Join(ctx.Err(), err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if err := archive.Add(name, npy.Ints([]int{len(lists[name])}, lists[name])); err != nil {
			return err
		}
	}
	return nil
}

// rowsOf yields each row of each matrix, until ctx ends.
func rowsOf(ctx context.Context, items []*mat.Dense) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		for _, item := range items {
			if ctx.Err() != nil {
				return
			}
			for i := range item.RawMatrix().Rows {
				if !yield(item.RawRowView(i)) {
					return
				}
			}
		}
	}
}
