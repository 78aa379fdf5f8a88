package solver

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
)

// negligible is the share of the largest eigenvalue below which another counts as zero.
const negligible = 1e-12

// Root returns the symmetric square root of a positive semidefinite matrix.
func Root(ctx context.Context, a *mat.Dense) (*mat.Dense, error) {
	return matrixFunction(ctx, a, math.Sqrt)
}

// InverseRoot returns the pseudo-inverse of [Root].
func InverseRoot(ctx context.Context, a *mat.Dense) (*mat.Dense, error) {
	return matrixFunction(ctx, a, inverseRoot)
}

// PackLogarithm sets dst to the upper triangle, by rows, of log(a + εI), for a positive semidefinite a.
// Entries off the diagonal are multiplied by √2, which keeps lengths. If ε is 0, as it is when
// taken from the trace of a matrix of zeros, dst is cleared.
func PackLogarithm(dst []float64, a *mat.Dense, epsilon float64) error {
	if epsilon == 0 {
		clear(dst)
		return nil
	}
	values, vectors, err := linalg.Eigen(a)
	if err != nil {
		return err
	}
	// log(λ + ε) = log ε + log(1 + λ/ε), and the second term has a square root.
	for j, value := range values {
		values[j] = math.Sqrt(math.Log1p(max(value, 0) / epsilon))
	}
	ScaleColumns(vectors, values)
	log, floor := linalg.Gram(vectors.T()), math.Log(epsilon)
	for i := range values {
		row := dst[:copy(dst, log.RawRowView(i)[i:])]
		row[0] += floor
		linalg.Scale(math.Sqrt2, row[1:])
		dst = dst[len(row):]
	}
	return nil
}

// ScaleColumns multiplies each column of a by its factor.
func ScaleColumns(a *mat.Dense, factors []float64) {
	for i := range a.RawMatrix().Rows {
		floats.Mul(a.RawRowView(i), factors)
	}
}

// AddRidge adds a number to the diagonal of a square matrix.
func AddRidge(a *mat.Dense, ridge float64) {
	for i := range a.RawMatrix().Rows {
		a.RawRowView(i)[i] += ridge
	}
}

func matrixFunction(ctx context.Context, a *mat.Dense, f func(float64) float64) (*mat.Dense, error) {
	values, vectors, err := linalg.LeadingContext(ctx, a, a.RawMatrix().Rows)
	if err != nil {
		return nil, err
	}
	scaled := mat.DenseCopyOf(vectors)
	ScaleColumns(scaled, spectralFunction(values, f))
	return linalg.Mul(scaled, vectors.T()), nil
}

// spectralFunction applies f to descending eigenvalues, and gives 0 for those that are not clearly positive.
func spectralFunction(values []float64, f func(float64) float64) []float64 {
	mapped := make([]float64, len(values))
	for i, value := range values {
		if value > max(0, negligible*values[0]) {
			mapped[i] = f(value)
		}
	}
	return mapped
}

func inverseRoot(x float64) float64 { return 1 / math.Sqrt(x) }
