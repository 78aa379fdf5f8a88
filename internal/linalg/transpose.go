package linalg

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// Transposed returns a copy of aᵀ.
func Transposed(a *mat.Dense) *mat.Dense {
	g := a.RawMatrix()
	t := mat.NewDense(g.Cols, g.Rows, nil)
	Transpose(t.RawMatrix(), g)
	return t
}

// Transpose sets dst = srcᵀ. The two must not overlap.
func Transpose(dst, src blas64.General) {
	const band = 128 // rows of dst that stay in the cache together
	if dst.Rows != src.Cols || dst.Cols != src.Rows {
		panic(mat.ErrShape)
	}
	for top := 0; top < dst.Rows; top += band {
		SetColumns(window(dst, top, 0, min(band, dst.Rows-top), dst.Cols), func(j int) ([]float64, float64) { return row(src, j)[top:], 1 })
	}
}

// SetColumns sets each column of dst to a multiple of the start of a slice.
func SetColumns(dst blas64.General, column func(j int) (values []float64, factor float64)) {
	checkStorage(&dst)
	for j := 0; j < dst.Cols && dst.Rows > 0; j += quadCols {
		// The last columns overlap those before them, if that makes a whole quad.
		first, q := max(min(j, dst.Cols-quadCols), 0), quad{}
		count := min(quadCols, dst.Cols)
		for i := range count {
			values, factor := column(first + i)
			q.values[i], q.factors[i] = values[:dst.Rows:len(values)], factor
		}
		setQuad(dst.Data[first:], dst.Stride, &q, count)
	}
}

const quadCols = 4

// quad is neighbouring columns of one length. The assembly knows the order of its fields.
type quad struct {
	factors [quadCols]float64
	values  [quadCols][]float64
}
