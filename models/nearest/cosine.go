package nearest

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/input"
)

// MeanCosine classifies by the largest cosine between vectors, which for a sequence is its
// mean frame. A vector of zeros has cosine 0 with everything.
type MeanCosine struct {
	models.OneView `yaml:",inline"`
}

// Deterministic implements [models.Seedless].
func (*MeanCosine) Deterministic() bool { return true }

// Accepts implements [models.Model].
func (*MeanCosine) Accepts() []models.Form { return []models.Form{models.Vector} }

// Verifies implements [models.Verifier].
func (*MeanCosine) Verifies() bool { return true }

// Memory implements [models.Sizer].
func (m *MeanCosine) Memory(shape models.Shape) int64 {
	view, _ := m.PickShape(shape) // Check reports a missing view.
	return 2*8*int64(shape.Samples)*int64(view.Rows) + gallery.Memory(shape.Samples)
}

// Fit implements [models.Classifier].
func (m *MeanCosine) Fit(ctx context.Context, _ models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	if err := input.Training(ctx, m, train, labels, classes); err != nil {
		return nil, err
	}
	p := &directions{reader: input.Reader{OneView: m.OneView, Trained: train.Shape(classes)}, labels: labels}
	var err error
	if p.train, err = p.Embed(ctx, train); err != nil {
		return nil, err
	}
	return p, nil
}

type directions struct {
	reader input.Reader
	train  *mat.Dense
	labels []int
}

func (p *directions) Embed(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	vectors, err := p.reader.Items(ctx, samples)
	if err != nil {
		return nil, err
	}
	return input.UnitRows(vectors), nil
}

func (p *directions) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	queries, err := p.Embed(ctx, samples)
	if err != nil {
		return nil, err
	}
	n, d := queries.Dims()
	return gallery.Nearest(ctx, n, p.labels, func(lo, hi int) (*mat.Dense, error) {
		return linalg.Mul(queries.Slice(lo, hi, 0, d), p.train.T()), nil
	})
}

func (p *directions) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	rows, err := p.Embed(ctx, samples)
	if err != nil {
		return nil, err
	}
	return linalg.Mul(rows, rows.T()), nil
}
