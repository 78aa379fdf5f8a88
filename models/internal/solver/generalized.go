package solver

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
)

// Generalized solves a·x = λ·b·x, for a symmetric a and a positive definite b. It returns, in
// columns, the x of the k largest λ, scaled so that xᵀbx = 1. Those whose λ is zero but for
// rounding are arbitrary, and are left zero.
func Generalized(ctx context.Context, a, b *mat.Dense, k int) (*mat.Dense, error) {
	l, err := linalg.Cholesky(b)
	if err != nil {
		return nil, err
	}
	whitened := a
	for range 2 { // once on each side
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		whitened = linalg.Transposed(linalg.SolveLower(l, whitened))
	}
	linalg.Symmetrize(whitened)
	values, vectors, err := linalg.LeadingContext(ctx, whitened, k)
	if err != nil {
		return nil, err
	}
	zero := negligible * floats.Norm(values, math.Inf(1))
	for j, value := range values {
		if math.Abs(value) <= zero {
			vectors.ColView(j).(*mat.VecDense).Zero()
		}
	}
	return linalg.SolveLowerT(l, vectors), nil
}

// GeneralizedLowRank is [Generalized] for a = h·hᵀ. It needs no eigenproblem larger than
// h has columns, which k may not exceed.
func GeneralizedLowRank(h, b *mat.Dense, k int) (*mat.Dense, error) {
	solved, err := linalg.SolveSPD(b, h)
	if err != nil {
		return nil, err
	}
	small := linalg.Mul(h.T(), solved)
	linalg.Symmetrize(small)
	values, vectors, err := linalg.Leading(small, k)
	if err != nil {
		return nil, err
	}
	ScaleColumns(vectors, spectralFunction(values, inverseRoot))
	return linalg.Mul(solved, vectors), nil
}
