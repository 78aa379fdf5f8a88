package dcc

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/internal/mapping"
	"repro/models/modeltest"
)

// Independent NumPy code scores 95 or 97.5 after each round. One of the 40 test sets is worth 2.5.
func TestOnETH80(t *testing.T) {
	train, test := fixture.ETH80(t)
	for _, rounds := range []int{1, 3, 5} {
		m := New()
		m.Iterations = rounds
		accuracy, _ := train.Classify(t, m, test)
		fixture.Near(t, fmt.Sprint("accuracy after round ", rounds), accuracy, 0.9625, 0.0125+0.025+1e-9)
	}
}

func TestScatterFollowsItsDefinition(t *testing.T) {
	rng := seed.Rand(1)
	random := func(d int) []*mat.Dense {
		return []*mat.Dense{linalg.RandomOrthonormal(rng, d, 3), linalg.RandomOrthonormal(rng, d, 3)}
	}
	sources, images := random(9), random(5)
	a, _, b, err := linalg.SVD(linalg.Mul(images[0].T(), images[1]))
	if err != nil {
		t.Fatal(err)
	}
	e := linalg.Mul(sources[0], a)
	e.Sub(e, linalg.Mul(sources[1], b))
	got, err := scatter(t.Context(), mapping.NewStack(sources), mapping.NewStack(images), []pair{{0, 1}})
	if err != nil || !mat.EqualApprox(got, linalg.Gram(e.T()), 1e-10) {
		t.Errorf("the scatter is not E·Eᵀ (error %v)", err)
	}
}

func TestPruningChangesNoPrediction(t *testing.T) {
	data := modeltest.Easy(models.Subspace)
	data.Classes, data.PerClass, data.Noise = 12, 3, 3
	train, test := fixture.Draw(data, 0), fixture.Draw(data, 1)
	fitted, err := New().Fit(t.Context(), models.Env{}, train.Samples, train.Labels, train.Classes)
	if err != nil {
		t.Fatal(err)
	}
	p := fitted.(predictor)
	predicted, err := p.Predict(t.Context(), test.Samples)
	queries, _ := p.Images(t.Context(), test.Samples)
	if err != nil {
		t.Fatal(err)
	}
	for i, query := range queries {
		sums := make([]float64, len(p.Train))
		for j := range sums {
			sums[j], _ = correlation(query, p.Train[j])
		}
		if want := train.Labels[floats.MaxIdx(sums)]; predicted[i] != want {
			t.Errorf("sample %d got %d, but a full search gives %d", i, predicted[i], want)
		}
	}
}

func TestOptionsMustFitTheData(t *testing.T) {
	train := fixture.Draw(modeltest.Easy(models.Subspace), 0)
	for name, change := range map[string]func(*DCC){
		"dim at the order":         func(m *DCC) { m.Dim = 3 },
		"dim above the size":       func(m *DCC) { m.Dim = 17 },
		"dim above pca":            func(m *DCC) { m.Dim, m.PCA = 8, 7 },
		"pca at the order":         func(m *DCC) { m.PCA = 3 },
		"no rounds":                func(m *DCC) { m.Iterations = 0 },
		"a view that is not there": func(m *DCC) { m.View = "left" },
	} {
		m := New()
		change(m)
		if _, err := m.Fit(t.Context(), models.Env{}, train.Samples, train.Labels, train.Classes); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
