package linalg

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
)

// RankError reports a matrix whose numerical rank is below what was asked of it.
type RankError struct {
	Rank int
}

func (e *RankError) Error() string { return fmt.Sprintf("the matrix has only rank %d", e.Rank) }

// SVD returns the thin decomposition a = u·diag(s)·vᵀ, with s descending.
func SVD(a *mat.Dense) (u *mat.Dense, s []float64, v *mat.Dense, err error) {
	if !Finite(a) {
		return nil, nil, nil, ErrNotFinite
	}
	m, n := a.Dims()
	if m < n {
		v, s, u, err = SVD(Transposed(a))
		return u, s, v, err
	}
	q, r := QR(a)
	if !Finite(r) {
		return nil, nil, nil, ErrNotFinite
	}
	factor := unitScale(r.RawMatrix())
	r.Scale(factor, r)
	var svd mat.SVD
	if !svd.Factorize(r, mat.SVDThin) {
		return nil, nil, nil, errors.New("the singular value decomposition did not converge")
	}
	u, v = new(mat.Dense), new(mat.Dense)
	svd.UTo(u)
	svd.VTo(v)
	s = svd.Values(nil)
	Scale(1/factor, s)
	return Mul(q, u), s, v, nil
}

// LeadingSingular returns the k ≥ 1 largest singular values of the m×n matrix a, descending, and their
// left vectors in the columns of u. If fewer than k exceed max(m, n)·ε·s₀, the error is a [*RankError].
func LeadingSingular(a *mat.Dense, k int) (u *mat.Dense, s []float64, err error) {
	m, n := a.Dims()
	if k <= min(m, n) {
		if u, s, ok := singularFromGram(a, k); ok {
			return u, s, nil
		}
	}
	u, s, _, err = SVD(a)
	if err != nil {
		return nil, nil, err
	}
	rank := 0
	for rank < len(s) && s[rank] > float64(max(m, n))*epsilon*s[0] {
		rank++
	}
	if rank < k {
		return nil, nil, &RankError{Rank: rank}
	}
	return mat.DenseCopyOf(u.Slice(0, m, 0, k)), s[:k], nil
}

// singularFromGram takes the quick way, through the smaller of aᵀa and aaᵀ.
// That squares the condition number, so it declines if half of the digits would be lost.
func singularFromGram(a *mat.Dense, k int) (u *mat.Dense, s []float64, ok bool) {
	const leastRatio = 1e-8
	m, n := a.Dims()
	var tall mat.Matrix = a
	if m <= n {
		tall = a.T()
	}
	s, u, err := Leading(Gram(tall), k)
	if err != nil || !safeSquare(s[0]) || s[k-1] < leastRatio*s[0] {
		return nil, nil, false
	}
	for i, v := range s {
		s[i] = math.Sqrt(v)
	}
	if m > n {
		u, _ = QR(Mul(a, u))
	}
	return u, s, true
}
