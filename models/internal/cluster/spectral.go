// Package cluster groups points by k-means, and the nodes of a graph by spectral clustering.
package cluster

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
)

// Restarts is the usual number of k-means runs to take the best of.
const Restarts = 20

// Cut is the last step of spectral clustering: k-means on a [SpectralEmbedding], into as many groups
// as it has columns. It alone is random, so trials that differ in their seed can share the embedding.
func Cut(ctx context.Context, env models.Env, embedding *mat.Dense) ([]int, error) {
	_, k := embedding.Dims()
	return KMeans(ctx, embedding, k, Restarts, env.Rand("k-means"))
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
	_, embedding, err := leading(ctx, normalised, k)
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

// leading iterates from a smaller size on than [linalg.Leading] does, since the spectrum
// of a graph with k clusters has a gap after eigenvalue k, which makes the iteration short.
func leading(ctx context.Context, a *mat.Dense, k int) (values []float64, vectors *mat.Dense, err error) {
	const leastToIterate = 500
	if a.RawMatrix().Rows < leastToIterate {
		return linalg.LeadingContext(ctx, a, k)
	}
	return linalg.LeadingOf(ctx, linalg.NewSparse(a), k, nil)
}

func checkGroups(k, n int) error {
	if k < 1 || k > n {
		return fmt.Errorf("cannot form %d clusters from %d samples", k, n)
	}
	return nil
}
