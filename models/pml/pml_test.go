package pml

import (
	"errors"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/modeltest"
)

// uneven returns classes of different sizes, one of them empty, and a map that is not orthonormal.
func uneven() (bases []*mat.Dense, labels []int, w *mat.Dense) {
	data := modeltest.Easy(models.Subspace)
	data.Noise = 1
	samples, _ := data.Draw(0)
	rng := seed.Rand(1)
	w = mat.NewDense(data.Features, 7, nil)
	w.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, w)
	return samples.Views[0].Items[:8], []int{3, 0, 1, 0, 0, 1, 0, 1}, w
}

func TestGradient(t *testing.T) {
	bases, labels, w := uneven()
	fixture.CheckGradient(t, newObjective(bases, labels, 4, 0.2).evaluate, w)
}

func TestObjectiveIsTheSumOverPairs(t *testing.T) {
	const alpha = 0.7
	bases, labels, w := uneven()
	sums, counts := map[bool]float64{}, map[bool]float64{}
	for i := range bases {
		for j := range i {
			a, _ := linalg.QR(linalg.Mul(w.T(), bases[i]))
			b, _ := linalg.QR(linalg.Mul(w.T(), bases[j]))
			overlap := mat.Norm(linalg.Mul(a.T(), b), 2)
			sums[labels[i] == labels[j]] += 3 - overlap*overlap
			counts[labels[i] == labels[j]]++
		}
	}
	got, _, err := newObjective(bases, labels, 4, alpha).evaluate(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	fixture.Near(t, "the objective", got, sums[true]/counts[true]-alpha*sums[false]/counts[false], 1e-12)
}

// Independent NumPy code with plain gradient steps scores 82.5 to 90, by the number of steps.
func TestOnETH80(t *testing.T) {
	train, test := fixture.ETH80(t)
	if accuracy, _ := train.Classify(t, New(), test); accuracy < 0.825 {
		t.Errorf("the accuracy is %g", accuracy)
	}
}

func TestTooLarge(t *testing.T) {
	shape := models.Shape{Samples: 2000, Views: []models.ViewShape{{Rows: 224 * 224, Cols: 10}}}
	if err := New().Check(shape); !errors.Is(err, models.ErrUnsuitable) {
		t.Errorf("got %v", err)
	}
}
