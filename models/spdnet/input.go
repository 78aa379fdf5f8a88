package spdnet

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
)

// largestTrace keeps the squares of a matrix's entries finite.
const largestTrace = 1e150

// trace returns the trace of sample i. From the diagonal, the first row and the first column,
// it tells most matrices that are not positive semidefinite, at next to no cost.
func trace(x *mat.Dense, i int) (float64, error) {
	sum, tolerance := mat.Trace(x), 1e-5*mat.Trace(x)
	for j, value := range x.RawRowView(0) {
		if x.At(j, j) < -tolerance || math.Abs(value-x.At(j, 0)) > tolerance {
			return 0, fmt.Errorf("sample %d is not a symmetric positive semidefinite matrix", i+1)
		}
	}
	if sum > largestTrace || sum > 0 && sum < 1/largestTrace {
		return 0, fmt.Errorf("sample %d has the trace %g, too far from 1 to compute with; rescale the data", i+1, sum)
	}
	return sum, nil
}

// conditioned stands for the matrix scale·X + ridge·I, which is never formed.
type conditioned struct {
	x            *mat.Dense
	scale, ridge float64
}

func (m *Model) condition(x *mat.Dense, trace float64) conditioned {
	d, _ := x.Dims()
	switch {
	case !m.Normalize:
		return conditioned{x, 1, m.Ridge * trace}
	case trace == 0:
		return conditioned{x, 0, m.Ridge * float64(d)}
	}
	return conditioned{x, float64(d) / trace, m.Ridge * float64(d)}
}

// above reports whether no eigenvalue is below the threshold.
func (c conditioned) above(threshold float64) bool {
	if c.ridge >= threshold {
		return true
	}
	var shifted mat.Dense
	shifted.Scale(c.scale, c.x)
	for i := range shifted.RawMatrix().Rows {
		shifted.Set(i, i, shifted.At(i, i)+c.ridge-threshold)
	}
	_, err := linalg.Cholesky(&shifted)
	return err == nil
}
