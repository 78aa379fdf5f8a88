package nearest

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/grassmann"
	"repro/models/internal/input"
)

// Subspace classifies by the least squared projection distance, Σ_v (q_v − ‖X_vᵀY_v‖²)
// over the views v of order q_v. Its similarity is the negative of that sum.
type Subspace struct{}

// Deterministic implements [models.Seedless].
func (*Subspace) Deterministic() bool { return true }

// Accepts implements [models.Model].
func (*Subspace) Accepts() []models.Form { return []models.Form{models.Subspace} }

// Verifies implements [models.Verifier].
func (*Subspace) Verifies() bool { return true }

// Memory implements [models.Sizer].
func (*Subspace) Memory(shape models.Shape) int64 { return 2 * gallery.Memory(shape.Samples) }

// Fit implements [models.Classifier]. The predictor keeps the training samples.
func (m *Subspace) Fit(ctx context.Context, _ models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	if err := input.Training(ctx, m, train, labels, classes); err != nil {
		return nil, err
	}
	return &subspaces{train.Shape(classes), train, labels}, nil
}

type subspaces struct {
	shape  models.Shape
	train  models.Samples
	labels []int
}

func (p *subspaces) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	if err := input.Like(ctx, p.shape, samples); err != nil {
		return nil, err
	}
	return gallery.Nearest(ctx, samples.Len(), p.labels, func(lo, hi int) (*mat.Dense, error) {
		return p.similarity(func(v int) (*mat.Dense, error) {
			return grassmann.CrossKernel(ctx, samples.Views[v].Items[lo:hi], p.train.Views[v].Items)
		})
	})
}

func (p *subspaces) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	if err := input.Like(ctx, p.shape, samples); err != nil {
		return nil, err
	}
	return p.similarity(func(v int) (*mat.Dense, error) { return grassmann.Kernel(ctx, samples.Views[v].Items) })
}

// similarity turns the projection kernel of each view into the negative of the summed squared distance.
func (p *subspaces) similarity(kernel func(view int) (*mat.Dense, error)) (*mat.Dense, error) {
	var sum *mat.Dense
	for v, view := range p.shape.Views {
		k, err := kernel(v)
		if err != nil {
			return nil, err
		}
		floats.AddConst(-float64(view.Cols), k.RawMatrix().Data)
		if sum != nil {
			k.Add(k, sum)
		}
		sum = k
	}
	return sum, nil
}
