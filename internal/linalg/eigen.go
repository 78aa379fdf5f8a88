package linalg

import (
	"errors"

	"gonum.org/v1/gonum/mat"
)

// Eigen returns the eigenvalues of the symmetric matrix a, descending, and their vectors in columns.
func Eigen(a *mat.Dense) (values []float64, vectors *mat.Dense, err error) {
	return Leading(a, square(a).Rows)
}

// Leading returns the k largest eigenvalues of a, descending, and their vectors.
func Leading(a *mat.Dense, k int) (values []float64, vectors *mat.Dense, err error) {
	n := square(a).Rows
	return pick(a, k, func(j int) int { return n - 1 - j })
}

// Trailing returns the k smallest eigenvalues of a, ascending, and their vectors.
func Trailing(a *mat.Dense, k int) (values []float64, vectors *mat.Dense, err error) {
	return pick(a, k, func(j int) int { return j })
}

func pick(a *mat.Dense, k int, index func(int) int) ([]float64, *mat.Dense, error) {
	if !Finite(a) {
		return nil, nil, ErrNotFinite
	}
	n := square(a).Rows
	var e mat.EigenSym
	if !e.Factorize(mat.NewSymDense(n, mat.DenseCopyOf(a).RawMatrix().Data), true) {
		return nil, nil, errors.New("the eigendecomposition did not converge")
	}
	values, vectors := make([]float64, k), mat.NewDense(n, k, nil)
	for j := range k {
		values[j] = e.RawValues()[index(j)]
		vectors.SetCol(j, mat.Col(nil, index(j), e.RawQ()))
	}
	return values, vectors, nil
}
