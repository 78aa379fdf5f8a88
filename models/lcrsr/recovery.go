package lcrsr

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

const (
	// The authors stop once every view's residual is this small, but not before that round.
	smallResidual = 1e-4
	firstStop     = 10
	// leastResidual bounds a view's weight, which is the inverse of its residual.
	leastResidual = 1e-10
	// settled is the relative change of the objective below which further rounds change nothing.
	settled = 1e-12
)

// view holds Xᵀ and (X − E)ᵀ, packed, with a row for each sample.
type view struct {
	observed, clean *mat.Dense
	residual        float64
}

func (m LCRSR) rowSpace(ctx context.Context, samples models.Samples, report *solver.Report) (*mat.Dense, error) {
	views := make(weightedGram, len(samples.Views))
	for v, source := range samples.Views {
		observed, err := unitSamples(ctx, samples.Form, source)
		if err != nil {
			return nil, err
		}
		views[v] = &view{observed, mat.DenseCopyOf(observed), 1}
	}
	var r *mat.Dense
	var first, last float64
	err := report.Iterate(ctx, m.Iterations, func() (stop models.Stop, err error) {
		if _, r, err = linalg.LeadingOf(ctx, views, m.Rank, r); err != nil {
			return stop, err
		}
		objective, worst := 0.0, 0.0
		for _, v := range views {
			objective += v.removeErrors(r, m.Lambda)
			worst = max(worst, v.residual)
		}
		if report.Iterations == 1 {
			first = objective
		}
		stop = solver.ConvergedIf(report.Iterations >= firstStop && (worst < smallResidual || math.Abs(objective-last) <= settled*last))
		last = objective
		return stop, nil
	})
	report.Notef("the objective went from %.9g in the first round to %.9g", first, last)
	return r, err
}

// unitSamples returns a row of length 1 for each sample.
func unitSamples(ctx context.Context, form models.Form, v models.View) (*mat.Dense, error) {
	if form == models.Vector {
		return input.UnitRows(v.Items), nil
	}
	return models.Share(ctx, v.Key, "root of the projection kernel", func() (*mat.Dense, int64, error) {
		kernel, err := models.Gram(ctx, form, v)
		if err != nil {
			return nil, 0, err
		}
		root, err := solver.Root(ctx, kernel)
		if err != nil {
			return nil, 0, err
		}
		_, order := v.Items[0].Dims()
		root.Scale(1/math.Sqrt(float64(order)), root)
		return root, linalg.Bytes(root), nil
	})
}

// removeErrors takes a proximal step in E, and returns the view's part of the objective.
func (v *view) removeErrors(r *mat.Dense, lambda float64) (objective float64) {
	threshold := lambda * v.residual
	// E + (X − E)(I − RRᵀ) is X less the part of X − E in the row space.
	inside := linalg.Mul(r, linalg.Mul(r.T(), v.clean)).RawMatrix().Data
	clean, errorSum := v.clean.RawMatrix().Data, 0.0
	for i, x := range v.observed.RawMatrix().Data {
		gap := x - inside[i]
		size := max(math.Abs(gap)-threshold, 0)
		clean[i] = x - math.Copysign(size, gap)
		errorSum += size
	}
	inside = linalg.Mul(r, linalg.Mul(r.T(), v.clean)).RawMatrix().Data
	residual := math.Sqrt(linalg.SquaredDistance(clean, inside))
	v.residual = max(residual, leastResidual)
	return residual + lambda*errorSum
}

// weightedGram is the operator Σ_v (X_v − E_v)ᵀ(X_v − E_v)/residual_v.
type weightedGram []*view

func (g weightedGram) Size() int { return g[0].clean.RawMatrix().Rows }

func (g weightedGram) Apply(dst, x *mat.Dense) {
	dst.Zero()
	for _, v := range g {
		products := linalg.Mul(v.clean.T(), x)
		linalg.Gemm(blas.NoTrans, blas.NoTrans, 1/v.residual, v.clean.RawMatrix(), products.RawMatrix(), 1, dst.RawMatrix())
	}
}
