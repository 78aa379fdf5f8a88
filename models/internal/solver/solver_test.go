package solver

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
)

func TestGeneralized(t *testing.T) {
	for _, n := range []int{3, 11, 70} {
		h, b := seed.Normal(seed.Rand(1), n, 3), linalg.Gram(seed.Normal(seed.Rand(2), 2*n, n))
		a := linalg.Gram(h.T())
		full, err := Generalized(t.Context(), a, b, 2)
		if err != nil {
			t.Fatal(err)
		}
		values := linalg.Mul(full.T(), linalg.Mul(a, full))
		if !mat.EqualApprox(linalg.Mul(a, full), linalg.Mul(linalg.Mul(b, full), values), 1e-9) ||
			!mat.EqualApprox(linalg.Mul(full.T(), linalg.Mul(b, full)), linalg.Identity(2), 1e-9) || values.At(0, 0) < values.At(1, 1) {
			t.Errorf("order %d: the columns are not normalised solutions in descending order", n)
		}
		low, err := GeneralizedLowRank(h, b, 2)
		if err != nil || !mat.EqualApprox(linalg.Gram(low.T()), linalg.Gram(full.T()), 1e-9) {
			t.Errorf("order %d: the low-rank form differs (error %v)", n, err)
		}
	}
}

func TestRootsOfASingularMatrix(t *testing.T) {
	basis := linalg.RandomOrthonormal(seed.Rand(1), 5, 2)
	with := func(values ...float64) *mat.Dense {
		return linalg.Mul(linalg.Mul(basis, mat.NewDiagDense(2, values)), basis.T())
	}
	if root, err := Root(t.Context(), with(4, 9)); err != nil || !mat.EqualApprox(root, with(2, 3), 1e-12) {
		t.Errorf("the root is wrong (error %v)", err)
	}
	if inverse, err := InverseRoot(t.Context(), with(4, 9)); err != nil || !mat.EqualApprox(inverse, with(1.0/2, 1.0/3), 1e-12) {
		t.Errorf("the inverse root is wrong (error %v)", err)
	}
}

// On a Grassmannian, tr(WᵀAW) is least at the sum of A's smallest eigenvalues.
func TestMinimizeFindsTheLowestSubspace(t *testing.T) {
	a := mat.NewDiagDense(6, []float64{5, 1, 9, 2, 4, 7})
	trace := func(_ context.Context, w *mat.Dense) (float64, Gradient, error) {
		g := linalg.Mul(a, w)
		value := inner(w, g)
		g.Scale(2, g)
		return value, func() (*mat.Dense, error) { return g, nil }, nil
	}
	start := linalg.RandomOrthonormal(seed.Rand(1), 6, 2)
	w, report, err := Minimize(t.Context(), trace, Grassmann, start, 200)
	if err != nil {
		t.Fatal(err)
	}
	if value, _, _ := trace(t.Context(), w); math.Abs(value-3) > 1e-10 || report.Stop == models.IterationLimit {
		t.Errorf("reached %.12g; %+v", value, report)
	}
	if _, report, _ := Minimize(t.Context(), trace, Euclidean, start, 2); report.Stop != models.IterationLimit || report.Iterations != 2 {
		t.Errorf("with a limit of 2: %+v", report)
	}
}
