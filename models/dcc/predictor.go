package dcc

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/grassmann"
	"repro/models/internal/mapping"
)

type predictor struct{ *mapping.Learned }

// Predict skips most decompositions: q canonical correlations sum to at most √(q·k), where the
// projection kernel k is the sum of their squares and costs one product for all pairs.
func (p predictor) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	queries, err := p.Images(ctx, samples)
	if err != nil {
		return nil, err
	}
	_, q := queries[0].Dims()
	predicted := make([]int, len(queries))
	kernel := func(lo, hi int) (*mat.Dense, error) { return grassmann.CrossKernel(ctx, queries[lo:hi], p.Train) }
	err = gallery.Scan(ctx, len(queries), len(p.Train), kernel, func(i int, row []float64) error {
		best := floats.MaxIdx(row)
		largest, err := correlation(queries[i], p.Train[best])
		for j := 0; j < len(row) && err == nil; j++ {
			if math.Sqrt(float64(q)*row[j]) <= largest {
				continue
			}
			var sum float64
			if sum, err = correlation(queries[i], p.Train[j]); sum > largest {
				best, largest = j, sum
			}
		}
		predicted[i] = p.Labels[best]
		return err
	})
	return predicted, err
}

func (p predictor) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	images, err := p.Images(ctx, samples)
	if err != nil {
		return nil, err
	}
	return gallery.Pairwise(ctx, len(images), func(i, j int) (float64, error) { return correlation(images[i], images[j]) })
}

// correlation returns the sum of the canonical correlations of two orthonormal bases.
func correlation(a, b *mat.Dense) (float64, error) {
	var svd mat.SVD
	if !svd.Factorize(linalg.Mul(a.T(), b), mat.SVDNone) {
		return 0, errors.New("the canonical correlations did not converge")
	}
	return floats.Sum(svd.Values(nil)), nil
}
