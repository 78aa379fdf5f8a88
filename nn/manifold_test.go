package nn

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
)

func TestAStiefelStepIsTheQRRetraction(t *testing.T) {
	const rows, cols = 2*panel + 3, 70
	rng := seed.Rand(2)
	for _, rate := range []float64{0.01, 1e6} {
		w := linalg.Transposed(linalg.RandomOrthonormal(rng, cols, rows))
		gradient := linalg.Mul(linalg.RandomOrthonormal(rng, rows, 2), linalg.RandomOrthonormal(rng, cols, 2).T())
		overlap := linalg.Mul(gradient, w.T())
		linalg.Symmetrize(overlap)
		moved := linalg.Mul(overlap, w)
		moved.Apply(func(i, j int, normal float64) float64 { return w.At(i, j) - rate*(gradient.At(i, j)-normal) }, moved)
		want, _ := linalg.QR(linalg.Transposed(moved))
		Stiefel.Project(w.RawMatrix(), gradient.RawMatrix(), new(Workspace))
		Stiefel.Retract(w.RawMatrix(), gradient.RawMatrix(), -rate, new(Workspace))
		if !mat.EqualApprox(w, want.T(), 1e-8) || !mat.EqualApprox(linalg.Gram(w.T()), linalg.Identity(rows), 1e-14) {
			t.Errorf("rate %g: not the orthonormal factor", rate)
		}
	}
}

func TestALongSPDStepFollowsTheGeodesic(t *testing.T) {
	p, direction := mat.NewDense(2, 2, []float64{2, 1, 1, 3}), mat.NewDense(2, 2, []float64{-9, 4, 4, 1})
	var ratio, exp mat.Dense
	check(t, ratio.Solve(p, direction))
	exp.Exp(&ratio)
	want := linalg.Mul(p, &exp)
	SPD.Retract(p.RawMatrix(), direction.RawMatrix(), 1, new(Workspace))
	if !mat.EqualApprox(p, want, 1e-12) {
		t.Errorf("got\n%v\nwant\n%v", mat.Formatted(p), mat.Formatted(want))
	}
}
