package spdml

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/modeltest"
)

func TestGradients(t *testing.T) {
	data := modeltest.Easy(models.Covariance)
	data.PerClass, data.Noise = 4, 1
	samples, labels := data.Draw(0)
	w := linalg.RandomOrthonormal(seed.Rand(1), data.Features, 5)
	for name, divergence := range divergences {
		t.Run(name, func(t *testing.T) {
			f := &objective{covariances: covariances{samples.Views[0].Items, 0.01}, divergence: divergence}
			var err error
			if f.pairs, err = New().neighbourGraph(t.Context(), f.covariances, w, labels); err != nil {
				t.Fatal(err)
			}
			fixture.CheckGradient(t, f.evaluate, w)
		})
	}
}

// Both divergences are unchanged by a congruence, so those of diagonal matrices give the reference.
func TestDivergences(t *testing.T) {
	congruent := func(diagonal ...float64) point {
		m := mat.NewDense(2, 2, []float64{2, 1, -1, 3})
		p, err := newPoint(linalg.Mul(linalg.Mul(m, mat.NewDiagDense(2, diagonal)), m.T()))
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	a, b := congruent(1, 9), congruent(4, 1)
	for name, want := range map[string]float64{
		"stein": math.Log(2.5 * 5 / 6),
		"airm":  math.Log(4)*math.Log(4) + math.Log(9)*math.Log(9),
	} {
		got, err := divergences[name].value(a, b)
		if err != nil {
			t.Fatal(err)
		}
		fixture.Near(t, name, got, want, 1e-12)
	}
}

func TestLassoMeetsTheConditionsOfOptimality(t *testing.T) {
	rng := seed.Rand(1)
	for _, n := range []int{1, 2, 17, 120} {
		for _, lambda := range []float64{0.01, 0.2, 1} {
			atoms := mat.NewDense(n+1, 60, nil)
			for i := range n + 1 {
				atoms.SetRow(i, linalg.RandomOrthonormal(rng, 60, 1).RawMatrix().Data)
			}
			all := linalg.Gram(atoms.T())
			kernel, k := mat.DenseCopyOf(all.Slice(0, n, 0, n)), all.RawRowView(n)[:n]
			code, converged := lasso(kernel, k, lambda)
			for i, v := range code {
				slope := 2 * (k[i] - floats.Dot(kernel.RawRowView(i), code))
				if v != 0 && math.Abs(slope-math.Copysign(lambda, v)) > 0.01*lambda || math.Abs(slope) > 1.01*lambda || !converged {
					t.Fatalf("n %d, lambda %g: coefficient %g has slope %g; converged: %t", n, lambda, v, slope, converged)
				}
			}
		}
	}
}

func TestAIRMClassifies(t *testing.T) {
	data := modeltest.Easy(models.Covariance)
	m := New()
	m.Divergence, m.Iterations = "airm", 3
	if accuracy, _ := fixture.Draw(data, 0).Classify(t, m, fixture.Draw(data, 1)); accuracy != 1 {
		t.Errorf("the accuracy is %g", accuracy)
	}
}

func TestRefusals(t *testing.T) {
	shape := models.Shape{Samples: maxSamples + 1, Views: []models.ViewShape{{Rows: 9, Cols: 9}}}
	if err := New().Check(shape); !errors.Is(err, models.ErrUnsuitable) {
		t.Errorf("too many samples gave %v", err)
	}
	if err := (&RSRSPDML{Dim: 10}).Check(shape); err == nil || errors.Is(err, models.ErrUnsuitable) {
		t.Errorf("more dimensions than features gave %v", err)
	}
}

func BenchmarkStein(b *testing.B) {
	data := modeltest.Easy(models.Covariance)
	data.Features = 20
	samples, _ := data.Draw(0)
	points, err := covariances{samples.Views[0].Items, 1e-3}.reduce(b.Context(), linalg.Identity(20))
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := stein(points[0], points[1]); err != nil {
			b.Fatal(err)
		}
	}
}
