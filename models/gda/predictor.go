package gda

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/grassmann"
	"repro/models/internal/input"
)

type predictor struct {
	reader     input.Reader
	landmarks  []*mat.Dense
	directions *mat.Dense
	train      *mat.Dense // embedded
	labels     []int
}

func (p *predictor) Embed(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	const block = 2048
	bases, err := p.reader.Items(ctx, samples)
	if err != nil {
		return nil, err
	}
	_, dim := p.directions.Dims()
	embedded := mat.NewDense(len(bases), dim, nil)
	for lo := 0; lo < len(bases); lo += block {
		hi := min(lo+block, len(bases))
		kernel, err := grassmann.CrossKernel(ctx, bases[lo:hi], p.landmarks)
		if err != nil {
			return nil, err
		}
		embedded.Slice(lo, hi, 0, dim).(*mat.Dense).Copy(linalg.Mul(kernel, p.directions))
	}
	return embedded, nil
}

func (p *predictor) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	queries, err := p.Embed(ctx, samples)
	if err != nil {
		return nil, err
	}
	return gallery.Nearest(ctx, samples.Len(), p.labels, gallery.PairByPair(ctx, len(p.labels), closeness(queries, p.train)))
}

func (p *predictor) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	embedded, err := p.Embed(ctx, samples)
	if err != nil {
		return nil, err
	}
	return gallery.Pairwise(ctx, samples.Len(), closeness(embedded, embedded))
}

// closeness is the negative squared distance between a row of a and a row of b.
func closeness(a, b *mat.Dense) func(i, j int) (float64, error) {
	return func(i, j int) (float64, error) { return -linalg.SquaredDistance(a.RawRowView(i), b.RawRowView(j)), nil }
}
