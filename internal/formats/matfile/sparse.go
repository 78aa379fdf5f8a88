package matfile

import (
	"errors"
	"math"
	"slices"

	"repro/internal/formats/array"
)

var errSparse = errors.New("the file is damaged: the indices of a sparse matrix do not fit it")

// sparse is a matrix in compressed-column form: column j holds entries starts[j] to starts[j+1].
type sparse struct {
	shape                []int
	rows, starts, values []float64 // may be missing while the budget is only checking
	stored               int       // the number of values
}

// dense charges for the full matrix and builds it.
func (s sparse) dense(budget *array.Budget) (array.Value, error) {
	if len(s.shape) != 2 {
		return array.Value{}, errSparse
	}
	count, err := budget.Sparse(s.shape, s.stored)
	if err != nil || budget.Checking() {
		return tooSparse(err)
	}
	if !s.consistent() {
		return array.Value{}, errSparse
	}
	data, width := make([]float64, count), s.shape[1]
	for column := range width {
		for k := int(s.starts[column]); k < int(s.starts[column+1]); k++ {
			data[int(s.rows[k])*width+column] += s.values[k]
		}
	}
	return array.NewNumeric(s.shape, data), nil
}

// tooSparse keeps a matrix that is too large to make dense from spoiling the other variables.
func tooSparse(err error) (array.Value, error) {
	if errors.Is(err, array.ErrLimit) {
		return array.NewUnsupported("a sparse matrix that is too large to make dense: " + err.Error()), nil
	}
	return array.Value{}, err
}

func (s sparse) consistent() bool {
	if len(s.starts) != s.shape[1]+1 || s.starts[0] != 0 || !slices.IsSorted(s.starts) {
		return false
	}
	used := s.starts[s.shape[1]]
	if used > float64(min(len(s.rows), len(s.values))) {
		return false
	}
	return !slices.ContainsFunc(s.rows[:int(used)], func(row float64) bool {
		return math.IsNaN(row) || row < 0 || row >= float64(s.shape[0])
	})
}
