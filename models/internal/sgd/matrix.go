package sgd

import (
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// Matrix is a dense row-major matrix whose rows follow each other without a gap.
type Matrix = blas64.General

// Shaped views the start of data as a matrix.
func Shaped(data []float64, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Rows returns the view of count rows of m, from the given one.
func Rows(m Matrix, first, count int) Matrix { return Shaped(m.Data[first*m.Cols:], count, m.Cols) }

// Resize gives m a size and unspecified content, in its old memory if that is enough, and returns it.
func Resize(m *Matrix, rows, cols int) Matrix {
	if cap(m.Data) < rows*cols {
		m.Data = make([]float64, rows*cols)
	}
	*m = Shaped(m.Data, rows, cols)
	return *m
}

// Dense views m as a gonum matrix.
func Dense(m Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data) }

// Interleave lays the chosen samples side by side: it sets column s of dst to the entries of
// items[batch[s]], row by row. It does so for count rows of each, from the given one.
func Interleave(dst Matrix, items []*mat.Dense, batch []int, first, count int) {
	samples := dst.Cols
	for s, index := range batch {
		item := items[index].RawMatrix()
		data, cols, stride := item.Data, item.Cols, item.Stride
		out, next := dst.Data, first*cols*samples+s
		for i := first; i < first+count; i++ {
			for _, x := range data[i*stride:][:cols] {
				out[next] = x
				next += samples
			}
		}
	}
}

// Pack writes the symmetric x to every step-th number of dst: its upper triangle, row by row,
// with the entries off the diagonal times √2, which keeps inner products.
func Pack(dst []float64, step int, x Matrix) {
	next := 0
	for i := range x.Rows {
		factor := 1.0
		for _, value := range x.Data[i*x.Stride:][i:x.Cols] {
			dst[next], next, factor = factor*value, next+step, math.Sqrt2
		}
	}
}

// Unpack is the reverse of [Pack], and also its backward pass.
func Unpack(x Matrix, src []float64, step int) {
	next := 0
	for i := range x.Rows {
		factor := 1.0
		for j := i; j < x.Cols; j++ {
			value := factor * src[next]
			x.Data[i*x.Stride+j], x.Data[j*x.Stride+i] = value, value
			next, factor = next+step, 1/math.Sqrt2
		}
	}
}
