package array_test

import (
	"math"
	"testing"

	"repro/internal/formats/array"
)

func FuzzFromTriplets(f *testing.F) {
	f.Add(1.0, 2.0, 2.0, 3.0)
	f.Add(0.0, 0.0, math.MaxInt32+0.0, math.NaN())
	f.Fuzz(func(t *testing.T, row1, column1, row2, column2 float64) {
		list := array.Array{Shape: []int{2, 3}, Data: []float64{row1, column1, 5, row2, column2, 7}}
		matrix, err := array.FromTriplets(list, new(array.Budget))
		if err != nil {
			return
		}
		sum := 0.0
		for _, x := range matrix.Data {
			sum += x
		}
		if len(matrix.Data) != array.Count(matrix.Shape) || sum != 12 {
			t.Errorf("the matrix has the shape %v, %d numbers and the sum %g", matrix.Shape, len(matrix.Data), sum)
		}
	})
}
