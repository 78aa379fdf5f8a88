package lrr

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
	"repro/models/internal/solver"
)

// A faster growth of the penalty freezes the factors before they reach the minimum.
const (
	firstPenalty   = 1
	penaltyGrowth  = 1.02
	admmTolerance  = 1e-8
	admmIterations = 1000
)

// admm minimises f under the constraint Z = U·M·Vᵀ, with the multiplier Y and the penalty μ.
// It works in the basis of Δ's eigenvectors. Every step is the same there, but
// (Δ + μI)⁻¹ is diagonal, so that an iteration costs O(n²·rank) and not O(n³).
type admm struct {
	sigma     []float64
	alpha, mu float64

	u, m, v    *mat.Dense
	low        *mat.Dense // U·M·Vᵀ
	multiplier *mat.Dense
	target     *mat.Dense // Z + Y/μ
	previous   *mat.Dense
}

// solveADMM needs the whole spectrum. Its start is random but fixed, so that the repeats share the result.
func solveADMM(ctx context.Context, s spectrum, alpha float64, rank int) (z factors, report solver.Report, err error) {
	n := len(s.values)
	start := linalg.RandomOrthonormal(seed.Rand(0), n, rank)
	a := admm{
		sigma: s.values, alpha: alpha, mu: firstPenalty,
		u: start, m: linalg.Identity(rank), v: start, low: linalg.Gram(start.T()),
		multiplier: mat.NewDense(n, n, nil), target: mat.NewDense(n, n, nil), previous: mat.NewDense(n, n, nil),
	}
	if err := report.Iterate(ctx, admmIterations, a.step); err != nil {
		return z, report, err
	}
	return factors{linalg.Mul(s.vectors, linalg.Mul(a.u, a.m)), linalg.Mul(s.vectors, a.v)}, report, nil
}

func (a *admm) step() (models.Stop, error) {
	a.updateTarget()
	if err := a.updateFactors(); err != nil {
		return solver.Continue, err
	}
	moved := a.updateMultiplier()
	a.mu *= penaltyGrowth
	return solver.ConvergedIf(moved < admmTolerance), nil
}

// updateTarget solves (Δ + μI)·Z = Δ + μ·UMVᵀ − Y.
func (a *admm) updateTarget() {
	for i, sigma := range a.sigma {
		target, inverse := a.target.RawRowView(i), 1/(sigma+a.mu)
		copy(target, a.low.RawRowView(i))
		linalg.Scale(a.mu*inverse, target)
		linalg.Axpy(1/a.mu-inverse, a.multiplier.RawRowView(i), target)
		target[i] += sigma * inverse
	}
}

// updateFactors turns U and then V towards the target, and shrinks the singular values of what they see of it.
func (a *admm) updateFactors() (err error) {
	const ridge = 1e-8 // M may be singular, which would leave columns of U and V undetermined
	solver.AddRidge(a.m, ridge)
	if a.u, err = polar(linalg.Mul(linalg.Mul(a.target, a.v), a.m.T())); err != nil {
		return err
	}
	seen := linalg.Mul(a.target.T(), a.u)
	if a.v, err = polar(linalg.Mul(seen, a.m)); err != nil {
		return err
	}
	left, values, right, err := linalg.SVD(linalg.Mul(seen.T(), a.v))
	if err != nil {
		return err
	}
	for i, value := range values {
		values[i] = max(value-a.alpha/a.mu, 0)
	}
	solver.ScaleColumns(left, values)
	a.m = linalg.Mul(left, right.T())
	a.low, a.previous = a.previous, a.low
	linalg.Gemm(blas.NoTrans, blas.Trans, 1, linalg.Mul(a.u, a.m).RawMatrix(), a.v.RawMatrix(), 0, a.low.RawMatrix())
	return nil
}

// updateMultiplier adds μ·(Z − UMVᵀ) to Y. It returns the largest entry of that difference and of the change in UMVᵀ.
func (a *admm) updateMultiplier() (moved float64) {
	target, previous, multiplier := a.target.RawMatrix().Data, a.previous.RawMatrix().Data, a.multiplier.RawMatrix().Data
	inverse := 1 / a.mu
	for i, low := range a.low.RawMatrix().Data {
		gap := target[i] - multiplier[i]*inverse - low
		multiplier[i] += a.mu * gap
		if change := low - previous[i]; math.Abs(gap) > moved || math.Abs(change) > moved {
			moved = max(math.Abs(gap), math.Abs(change))
		}
	}
	return moved
}

// polar returns the matrix with orthonormal columns that is nearest to a.
func polar(a *mat.Dense) (*mat.Dense, error) {
	left, _, right, err := linalg.SVD(a)
	if err != nil {
		return nil, err
	}
	return linalg.Mul(left, right.T()), nil
}
