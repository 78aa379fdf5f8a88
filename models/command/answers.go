package command

import (
	"context"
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
	"repro/internal/metrics"
	"repro/models"
)

// answers is a predictor that looks up what the program wrote for the sets of an exam, laid end to end.
type answers struct {
	sets []models.Samples
	// A verification has similarities, and any other task labels.
	labels       []int
	similarities *mat.Dense
}

func (a answers) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	first, found := a.find(samples)
	if !found || a.labels == nil {
		return nil, errNotAsked
	}
	return slices.Clone(a.labels[first:][:samples.Len()]), ctx.Err()
}

func (a answers) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	first, found := a.find(samples)
	if !found || a.similarities == nil {
		return nil, errNotAsked
	}
	end := first + samples.Len()
	return mat.DenseCopyOf(a.similarities.Slice(first, end, first, end)), ctx.Err()
}

var errNotAsked = errors.New("the program was not asked that about these samples")

// find returns the place of a set's first sample.
func (a answers) find(samples models.Samples) (first int, found bool) {
	for _, set := range a.sets {
		if slices.EqualFunc(set.Views, samples.Views, func(a, b models.View) bool { return slices.Equal(a.Items, b.Items) }) {
			return first, true
		}
		first += set.Len()
	}
	return 0, false
}

// readAnswers reads the program's final answers, or those after an epoch.
func (t *task) readAnswers(path string) (answers, error) {
	a, n := answers{sets: t.exam.Sets}, t.test.Len()
	shape, largest := []int{n}, t.shape.Classes-1
	switch t.kind {
	case metrics.VerificationTask:
		shape = []int{n, n}
	case metrics.ClusteringTask:
		largest = n // A program may number its clusters from 1, or find more of them than asked for.
	}
	numbers, err := readNumbers(path, shape)
	if err != nil {
		return a, err
	}
	if t.kind == metrics.VerificationTask {
		a.similarities = mat.NewDense(n, n, numbers)
		return a, nil
	}
	for i, x := range numbers {
		if x != math.Trunc(x) || x < 0 || x > float64(largest) {
			return a, fmt.Errorf("the program's %s gives sample %d the label %v, which is not a whole number from 0 to %d", filepath.Base(path), i+1, x, largest)
		}
		a.labels = append(a.labels, int(x))
	}
	return a, nil
}

// readNumbers returns the content of one of the program's NPY files, which must be finite and of the given shape.
func readNumbers(path string, shape []int) ([]float64, error) {
	name := filepath.Base(path)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the program did not write %s in the folder that is its last argument", name)
	} else if err != nil {
		return nil, err
	}
	const headerRoom = 1 << 20
	size := int64(8)
	for _, length := range shape {
		size *= int64(length)
	}
	if !info.Mode().IsRegular() || info.Size() > size+headerRoom {
		return nil, fmt.Errorf("the program's %s is not a file of %s numbers", name, array.FormatShape(shape))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	output, err := npy.Read(data)
	if err != nil {
		return nil, fmt.Errorf("the program's %s: %w", name, err)
	}
	// MATLAB and R write a vector as a row or a column.
	if output.Kind != array.Numeric || !slices.Equal(array.Squeezed(output.Shape), array.Squeezed(shape)) {
		return nil, fmt.Errorf("the program's %s holds %s, not %s numbers", name, output.Describe(), array.FormatShape(shape))
	}
	if slices.ContainsFunc(output.Data, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		return nil, fmt.Errorf("the program's %s holds NaN or an infinity", name)
	}
	return output.Data, nil
}
