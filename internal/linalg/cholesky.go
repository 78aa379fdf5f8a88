package linalg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// ErrNotPositiveDefinite is returned for a matrix that has no Cholesky factor.
var ErrNotPositiveDefinite = errors.New("the matrix is not positive definite")

// triangularBlock is the number of rows that are eliminated between matrix products.
const triangularBlock = 48

// Cholesky returns the lower triangular l with l·lᵀ = a. It uses the lower triangle of a.
func Cholesky(a *mat.Dense) (l *mat.Dense, err error) {
	n := square(a).Rows
	if !Finite(a) {
		return nil, ErrNotFinite
	}
	l = mat.DenseCopyOf(a)
	g := l.RawMatrix()
	for from := 0; from < n; from += triangularBlock {
		width := min(triangularBlock, n-from)
		panel := window(g, from, from, n-from, width)
		Gemm(blas.NoTrans, blas.Trans, -1, window(g, from, 0, n-from, from), window(g, from, 0, width, from), 1, panel)
		for j := range width {
			pivotRow := row(panel, j)
			pivot := pivotRow[j] - Dot(pivotRow[:j], pivotRow[:j])
			if !(pivot > 0) {
				return nil, ErrNotPositiveDefinite
			}
			pivotRow[j] = math.Sqrt(pivot)
			clear(row(g, from+j)[from+j+1:])
			for i := j + 1; i < panel.Rows; i++ {
				r := row(panel, i)
				r[j] = (r[j] - Dot(r[:j], pivotRow[:j])) / pivotRow[j]
			}
		}
	}
	return l, nil
}

// SolveSPD returns a⁻¹b for a symmetric positive definite a.
func SolveSPD(a, b *mat.Dense) (*mat.Dense, error) {
	l, err := Cholesky(a)
	if err != nil {
		return nil, err
	}
	x := SolveLowerT(l, SolveLower(l, b))
	if !Finite(x) {
		return nil, ErrNotFinite
	}
	return x, nil
}

// SolveLower returns l⁻¹b for a lower triangular l.
func SolveLower(l, b *mat.Dense) *mat.Dense { return substitute(l, b, substituteForward) }

// SolveLowerT returns l⁻ᵀb for a lower triangular l.
func SolveLowerT(l, b *mat.Dense) *mat.Dense { return substitute(l, b, substituteBack) }

func substitute(l, b *mat.Dense, inPlace func(l, x blas64.General)) *mat.Dense {
	if square(l).Rows != b.RawMatrix().Rows {
		panic(mat.ErrShape)
	}
	x := mat.DenseCopyOf(b)
	inPlace(l.RawMatrix(), x.RawMatrix())
	return x
}

// substituteForward replaces x by l⁻¹x.
func substituteForward(l, x blas64.General) {
	for from := 0; from < l.Rows; from += triangularBlock {
		to := min(from+triangularBlock, l.Rows)
		solved := window(x, 0, 0, from, x.Cols)
		Gemm(blas.NoTrans, blas.NoTrans, -1, window(l, from, 0, to-from, from), solved, 1, window(x, from, 0, to-from, x.Cols))
		for i := from; i < to; i++ {
			for j := from; j < i; j++ {
				Axpy(-row(l, i)[j], row(x, j), row(x, i))
			}
			Scale(1/row(l, i)[i], row(x, i))
		}
	}
}

// substituteBack replaces x by l⁻ᵀx.
func substituteBack(l, x blas64.General) {
	for to := l.Rows; to > 0; to -= triangularBlock {
		from := max(to-triangularBlock, 0)
		solved := window(x, to, 0, l.Rows-to, x.Cols)
		Gemm(blas.Trans, blas.NoTrans, -1, window(l, to, from, l.Rows-to, to-from), solved, 1, window(x, from, 0, to-from, x.Cols))
		for i := to - 1; i >= from; i-- {
			for j := i + 1; j < to; j++ {
				Axpy(-row(l, j)[i], row(x, j), row(x, i))
			}
			Scale(1/row(l, i)[i], row(x, i))
		}
	}
}
