// Package cluster groups points by k-means, and the nodes of a graph by spectral clustering.
package cluster

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
)

// Restarts is the number of k-means runs that [Spectral] takes the best of.
const Restarts = 20

// Spectral cuts a graph into k groups, by k-means on its [SpectralEmbedding].
func Spectral(ctx context.Context, affinity *mat.Dense, k int, rng *rand.Rand) ([]int, error) {
	embedding, err := SpectralEmbedding(ctx, affinity, k)
	if err != nil {
		return nil, err
	}
	return KMeans(ctx, embedding, k, Restarts, rng)
}

// SpectralEmbedding returns the k leading eigenvectors of D^(−1/2)·W·D^(−1/2), with each row scaled
// to length 1. W is the affinity, symmetric and non-negative, and D holds its row sums.
// A node without edges is placed at the origin.
func SpectralEmbedding(ctx context.Context, affinity *mat.Dense, k int) (*mat.Dense, error) {
	n, _ := affinity.Dims()
	if err := checkGroups(k, n); err != nil {
		return nil, err
	}
	scales := make([]float64, n)
	for i := range scales {
		if degree := floats.Sum(affinity.RawRowView(i)); degree != 0 {
			scales[i] = 1 / math.Sqrt(degree)
		}
	}
	normalised := mat.NewDense(n, n, nil)
	for i, scale := range scales {
		linalg.Scale(scale, floats.MulTo(normalised.RawRowView(i), affinity.RawRowView(i), scales))
	}
	_, embedding, err := linalg.LeadingContext(ctx, normalised, k)
	if err != nil {
		return nil, fmt.Errorf("spectral embedding: %w", err)
	}
	for i, scale := range scales {
		point := embedding.RawRowView(i)
		if length := math.Sqrt(linalg.Dot(point, point)); length > 0 && scale > 0 {
			linalg.Scale(1/length, point)
		} else {
			clear(point)
		}
	}
	return embedding, nil
}

func checkGroups(k, n int) error {
	if k < 1 || k > n {
		return fmt.Errorf("cannot form %d clusters from %d samples", k, n)
	}
	return nil
}
