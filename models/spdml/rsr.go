package spdml

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/input"
)

type predictor struct {
	options  RSRSPDML
	env      models.Env
	reader   input.Reader
	w        *mat.Dense
	training covariances
	labels   []int
}

func (p *predictor) reduce(ctx context.Context, samples models.Samples) ([]point, error) {
	items, err := p.reader.Items(ctx, samples)
	if err != nil {
		return nil, err
	}
	return covariances{items, p.options.Ridge}.reduce(ctx, p.w)
}

func (p *predictor) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	points, err := p.reduce(ctx, samples)
	if err != nil {
		return nil, err
	}
	return gallery.Pairwise(ctx, len(points), closeness(points, points))
}

// Predict builds the training kernel itself, since Match has no use for it.
func (p *predictor) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	queries, err := p.reduce(ctx, samples)
	if err != nil {
		return nil, err
	}
	atoms, err := p.training.reduce(ctx, p.w)
	if err != nil {
		return nil, err
	}
	kernel, err := gallery.Pairwise(ctx, len(atoms), closeness(atoms, atoms))
	if err != nil {
		return nil, err
	}
	p.exponentiate(kernel.RawMatrix().Data)

	members := gallery.Members(p.labels, p.reader.Trained.Classes)
	predicted := make([]int, len(queries))
	var unfinished atomic.Int64
	similarity := gallery.PairByPair(ctx, len(atoms), closeness(queries, atoms))
	err = gallery.Scan(ctx, len(queries), len(atoms), similarity, func(query int, k []float64) error {
		floats.AddConst(-floats.Max(k), k) // or a distant query's kernel values would all underflow
		p.exponentiate(k)
		linalg.Scale(1/floats.Norm(k, 2), k)
		code, converged := lasso(kernel, k, p.options.Lambda)
		if norm := floats.Norm(code, 1); !(norm < 1e100) {
			return fmt.Errorf("%w: with beta %g the kernel is not positive definite; use a multiple of 0.5", models.ErrDiverged, p.options.Beta)
		}
		if !converged {
			unfinished.Add(1)
		}
		predicted[query] = p.labels[bestExplained(kernel, k, code, members)]
		return nil
	})
	if count := unfinished.Load(); count > 0 {
		p.env.Watch().Note(fmt.Sprintf("%d of %d sparse codes stopped at the limit of %d sweeps", count, len(queries), maxSweeps))
	}
	return predicted, err
}

// exponentiate turns negative Stein divergences into kernel values.
func (p *predictor) exponentiate(values []float64) {
	for i, value := range values {
		values[i] = math.Exp(p.options.Beta * value)
	}
}

// bestExplained returns a member of the class whose coefficients alone leave the least error,
// vᵀKv − 2vᵀk. If no class lowers the error, it returns the nearest sample.
func bestExplained(kernel *mat.Dense, k, code []float64, members [][]int) int {
	best, least := floats.MaxIdx(k), 0.0
	for _, class := range members {
		used := slices.DeleteFunc(slices.Clone(class), func(i int) bool { return code[i] == 0 })
		residual := 0.0
		for _, i := range used {
			residual -= 2 * code[i] * k[i]
			for _, j := range used {
				residual += code[i] * kernel.At(i, j) * code[j]
			}
		}
		if residual < least {
			best, least = class[0], residual
		}
	}
	return best
}
