package lrr

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

// spectrum is the leading eigenvalues of Δ, descending, with their vectors in columns.
type spectrum struct {
	values  []float64
	vectors *mat.Dense
}

// leadingPairs returns at least need eigenpairs, or all that there are. The number is
// rounded up coarsely, so that the trials of a sweep share a decomposition, but depends on
// nothing else, so that a trial's result is the same to the bit whichever others run.
func leadingPairs(ctx context.Context, samples models.Samples, need int) (spectrum, error) {
	const (
		fewestPairs = 32
		cheapInFull = 1000 // samples
	)
	n, count := samples.Len(), fewestPairs
	for count < need {
		count *= 2
	}
	if n <= cheapInFull || count > n/4 {
		count = n
	}
	return models.Share(ctx, samples.Key(), fmt.Sprintf("lrr spectrum of %d", count), func() (s spectrum, bytes int64, err error) {
		kernel, err := input.SummedGram(ctx, samples)
		if err != nil {
			return s, 0, err
		}
		if s.values, s.vectors, err = linalg.LeadingContext(ctx, kernel, count); err != nil {
			return s, 0, fmt.Errorf("the kernel's spectrum: %w", err)
		}
		if s.values[0] <= 0 {
			return s, 0, errors.New("every sample is zero")
		}
		return s, linalg.Bytes(s.vectors), nil
	})
}

// noise is the level up to which an eigenvalue may be a zero that rounding has moved.
func (s spectrum) noise() float64 { return 1e-10 * s.values[0] }

// above counts the eigenvalues that exceed alpha.
func (s spectrum) above(alpha float64) int {
	return sort.Search(len(s.values), func(i int) bool { return s.values[i] <= max(alpha, s.noise()) })
}

// defaultAlpha returns the eigenvalue that follows the kept ones. In a flat
// spectrum it goes lower, since each cluster needs one that is clearly above alpha.
func (s spectrum) defaultAlpha(clusters, kept int) float64 {
	const margin = 0.9
	next := s.values[min(kept, len(s.values)-1)]
	return max(min(next, margin*s.values[clusters-1]), s.noise())
}

// shrink returns the exact solution, from the given number of eigenvalues, which must exceed alpha.
func (s spectrum) shrink(alpha float64, kept int) factors {
	n, _ := s.vectors.Dims()
	roots := make([]float64, kept)
	for j := range roots {
		roots[j] = math.Sqrt(1 - alpha/s.values[j])
	}
	half := mat.DenseCopyOf(s.vectors.Slice(0, n, 0, kept))
	solver.ScaleColumns(half, roots)
	return factors{half, half}
}
