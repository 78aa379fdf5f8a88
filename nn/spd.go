package nn

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/nn/internal/flat"
)

// spd is the manifold of symmetric positive definite matrices, with the affine-invariant metric.
type spd struct{}

func (spd) Project(p, gradient Matrix, work *Workspace) {
	linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, work.mul(p, gradient), p, 0, gradient)
	flat.Symmetrize(gradient)
}

// Retract follows the geodesic P·exp(P⁻¹U), as EᵀPE with E = exp(P⁻¹U/2), which rounding cannot make indefinite.
func (spd) Retract(p, direction Matrix, length float64, work *Workspace) {
	half := work.solve(p, direction)
	linalg.Scale(length/2, half.Data)
	e := exponential(half, work)
	linalg.Gemm(blas.Trans, blas.NoTrans, 1, e, work.mul(p, e), 0, p)
	flat.Symmetrize(p)
}

// Transport sets P′ = P + U + UP⁻¹U/2 for U = length·M. Since U is a multiple of M, parallel transport gives P′P⁻¹M.
func (spd) Transport(p, momentum Matrix, length float64, work *Workspace) {
	ratio := work.solve(p, momentum)
	linalg.Axpy(length, momentum.Data, p.Data)
	linalg.Gemm(blas.NoTrans, blas.NoTrans, length*length/2, momentum, ratio, 1, p)
	flat.Symmetrize(p)
	linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, p, ratio, 0, momentum)
	flat.Symmetrize(momentum)
}

// exponential returns exp(a), from the series of a fraction of it, squared back. It overwrites a.
func exponential(a Matrix, work *Workspace) Matrix {
	const terms = 12 // enough for a norm of 1/4
	_, exponent := math.Frexp(math.Sqrt(linalg.Dot(a.Data, a.Data)))
	squarings := max(0, exponent+2)
	linalg.Scale(math.Ldexp(1, -squarings), a.Data)
	sum, next := work.Matrix(a.Rows, a.Rows), work.Matrix(a.Rows, a.Rows)
	clear(sum.Data)
	addIdentity(sum)
	for k := terms; k > 0; k-- {
		linalg.Gemm(blas.NoTrans, blas.NoTrans, 1/float64(k), a, sum, 0, next)
		addIdentity(next)
		sum, next = next, sum
	}
	for range squarings {
		linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, sum, sum, 0, next)
		sum, next = next, sum
	}
	return sum
}
