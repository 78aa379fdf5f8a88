package array

import (
	"fmt"
	"math"
	"slices"
)

// FromTriplets returns the matrix that a list of rows (row, column, value) describes, as MATLAB's
// spconvert does. Its last row and column are the last that the list names, and repeated entries
// add up. Rows and columns count from 1, or from 0 if the list names a 0.
func FromTriplets(list Array, budget *Budget) (Array, error) {
	if len(list.Shape) != 2 || list.Shape[1] != 3 {
		return Array{}, fmt.Errorf("a sparse matrix must be a list of (row, column, value), but this is an array of %s", FormatShape(list.Shape))
	}
	first, shape := 1, []int{0, 0}
	for i := range list.Shape[0] {
		for axis, index := range list.Data[3*i : 3*i+2] {
			if index < 0 || index > math.MaxInt32 || index != math.Trunc(index) {
				return Array{}, fmt.Errorf("entry %d of the sparse matrix has %g for a row or column, which must be a whole number", i+1, index)
			}
			first, shape[axis] = min(first, int(index)), max(shape[axis], int(index))
		}
	}
	shape[0], shape[1] = shape[0]+1-first, shape[1]+1-first
	count, err := budget.Sparse(shape, list.Shape[0])
	if err != nil || budget.Checking() {
		return Array{}, err
	}
	data := make([]float64, count)
	for entry := range slices.Chunk(list.Data, 3) {
		data[(int(entry[0])-first)*shape[1]+int(entry[1])-first] += entry[2]
	}
	return Array{Shape: shape, Data: data}, nil
}
