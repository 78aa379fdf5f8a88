// Package flat views slices as dense matrices, without allocating.
package flat

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// Matrix is a row-major matrix. Those that this package makes have no gap between their rows.
type Matrix = blas64.General

// Of views the start of data as a matrix.
func Of(data []float64, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Nth views matrix i of those that follow each other in data.
func Nth(data []float64, i, rows, cols int) Matrix { return Of(data[i*rows*cols:], rows, cols) }

// Rows views count rows of m, from the given one.
func Rows(m Matrix, first, count int) Matrix { return Of(m.Data[first*m.Stride:], count, m.Cols) }

// Row returns a row of m.
func Row(m Matrix, i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// Resize gives a buffer the length n and unspecified content, in its old memory if that is enough.
func Resize(buffer *[]float64, n int) []float64 {
	if cap(*buffer) < n {
		*buffer = make([]float64, n)
	}
	*buffer = (*buffer)[:n]
	return *buffer
}

// In views a buffer as a matrix, after [Resize].
func In(buffer *[]float64, rows, cols int) Matrix { return Of(Resize(buffer, rows*cols), rows, cols) }

// Dense views m as a gonum matrix.
func Dense(m Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data) }

// Symmetrize replaces the square matrix m by (m + mᵀ)/2.
func Symmetrize(m Matrix) {
	for i := range m.Rows {
		for j := range i {
			lower, upper := &m.Data[i*m.Stride+j], &m.Data[j*m.Stride+i]
			*lower = (*lower + *upper) / 2
			*upper = *lower
		}
	}
}
