package solver

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// SolveLower returns l⁻¹b for a lower triangular l.
func SolveLower(l, b *mat.Dense) *mat.Dense { return solveLower(blas.NoTrans, l, b) }

// SolveLowerT returns l⁻ᵀb for a lower triangular l.
func SolveLowerT(l, b *mat.Dense) *mat.Dense { return solveLower(blas.Trans, l, b) }

func solveLower(t blas.Transpose, l, b *mat.Dense) *mat.Dense {
	g, x := l.RawMatrix(), mat.DenseCopyOf(b)
	blas64.Trsm(blas.Left, t, 1, blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: g.Rows, Stride: g.Stride, Data: g.Data}, x.RawMatrix())
	return x
}
