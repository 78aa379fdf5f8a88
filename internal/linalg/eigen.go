package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

var errNoConvergence = errors.New("the eigendecomposition did not converge")

// Eigen returns the eigenvalues of the symmetric matrix a, descending, and their orthonormal
// vectors in columns. An asymmetry of the size of rounding errors does no harm.
func Eigen(a *mat.Dense) (values []float64, vectors *mat.Dense, err error) {
	return Leading(a, square(a).Rows)
}

// Leading is like [Eigen], for only the k largest eigenvalues. It is quicker, most of all
// for a few eigenvalues of a large matrix, where it takes the way of [LeadingOf].
func Leading(a *mat.Dense, k int) (values []float64, vectors *mat.Dense, err error) {
	return LeadingContext(context.Background(), a, k)
}

// LeadingContext is [Leading] for a matrix that may take seconds. It stops once ctx is done.
func LeadingContext(ctx context.Context, a *mat.Dense, k int) (values []float64, vectors *mat.Dense, err error) {
	const leastToIterate = 700
	n := square(a).Rows
	if err := checkCount(k, n); err != nil {
		return nil, nil, err
	}
	if !Finite(a) {
		return nil, nil, ErrNotFinite
	}
	if n >= leastToIterate && blockWidth(k) <= n/20 {
		return extremeOf(ctx, NewSparse(a), k, nil, largest)
	}
	return decompose(ctx, a, k, largest)
}

// end is an end of the spectrum, as the factor that makes it the upper one.
type end float64

const (
	largest  end = 1
	smallest end = -1
)

func checkCount(k, n int) error {
	if k < 1 || k > n {
		return fmt.Errorf("cannot find %d eigenvalues of a %d×%d matrix", k, n, n)
	}
	return nil
}

// eigenSpace is the memory of one decomposition.
type eigenSpace struct {
	reduction
	conquest
}

// eigenSpaces is a sync.Pool so that the collector can take back large workspaces.
var eigenSpaces = sync.Pool{New: func() any { return new(eigenSpace) }}

// decompose is the direct method: it reduces a, which must be finite, to a tridiagonal matrix,
// solves that by divide and conquer, and carries the k vectors that are wanted back.
func decompose(ctx context.Context, a *mat.Dense, k int, wanted end) (values []float64, vectors *mat.Dense, err error) {
	space := eigenSpaces.Get().(*eigenSpace)
	defer eigenSpaces.Put(space)
	g := a.RawMatrix()
	factor := float64(wanted) * unitScale(g)
	if err := space.reduce(ctx, g, factor); err != nil {
		return nil, nil, err
	}
	values, rows, err := space.solve(ctx, space.diagonal, space.beside, k)
	if err != nil {
		return nil, nil, err
	}
	for i := range values {
		if values[i] /= factor; math.IsInf(values[i], 0) {
			return nil, nil, ErrNotFinite
		}
	}
	if err := space.carryBack(ctx, rows); err != nil {
		return nil, nil, err
	}
	vectors = mat.NewDense(g.Rows, k, nil)
	Transpose(vectors.RawMatrix(), rows)
	return values, vectors, nil
}

// unitScale returns the power of two that brings the largest entry of g near 1.
// Scaling by it is exact, and keeps squares in range.
func unitScale(g blas64.General) float64 {
	size := 0.0
	for i := range g.Rows {
		size = max(size, largestMagnitude(row(g, i)))
	}
	_, exponent := math.Frexp(size)
	return math.Ldexp(1, -min(max(exponent, -1000), 1000))
}

// largestMagnitude returns the largest |xᵢ|, or NaN if there is one.
func largestMagnitude(x []float64) float64 {
	// Without their signs, floats have the order of their bits, and integers compare faster.
	var top uint64
	for _, v := range x {
		top = max(top, math.Float64bits(v)<<1)
	}
	return math.Float64frombits(top >> 1)
}
