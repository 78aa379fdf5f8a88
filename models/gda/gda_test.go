package gda

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/modeltest"
)

// The references come from independent NumPy code. One of the 40 test sets is worth this much.
const oneSet = 0.025 + 1e-9

func TestGDAOnETH80(t *testing.T) {
	train, test := fixture.ETH80(t)
	for _, ridge := range []float64{1e-6, 1e-3, 0.1} {
		m := NewGDA()
		m.Ridge = ridge
		accuracy, _ := train.Classify(t, m, test)
		fixture.Near(t, fmt.Sprint("accuracy with ridge ", ridge), accuracy, 0.975, oneSet)
	}
}

func TestGGDAOnETH80(t *testing.T) {
	train, test := fixture.ETH80(t)
	for beta, accuracies := range map[float64][]float64{10: {0.975, 0.975, 0.75, 0.975}, 1: {0.9, 0.875, 0.525, 0.975}} {
		for i, dim := range []int{7, 8, 20, 39} {
			m := NewGGDA()
			m.Neighbours, m.Beta, m.Dim = 4, beta, dim
			accuracy, _ := train.Classify(t, m, test)
			fixture.Near(t, fmt.Sprint("accuracy with beta ", beta, " and dim ", dim), accuracy, accuracies[i], oneSet)
		}
	}
}

func TestLandmarks(t *testing.T) {
	data := modeltest.Easy(models.Subspace)
	gda, ggda := NewGDA(), NewGGDA()
	gda.Landmarks, ggda.Landmarks = 6, 6
	for _, m := range []models.Classifier{gda, ggda} {
		accuracy, heard := fixture.Draw(data, 0).Classify(t, m, fixture.Draw(data, 1))
		noted := slices.ContainsFunc(heard.Notes, func(note string) bool { return strings.Contains(note, "6 of the 30") })
		if accuracy != 1 || !noted {
			t.Errorf("%T has accuracy %g and notes %q", m, accuracy, heard.Notes)
		}
	}
}

func TestRefusals(t *testing.T) {
	shape := models.Shape{Samples: maxSamples + 1, Views: make([]models.ViewShape, 1)}
	if err := NewGGDA().Check(shape); !errors.Is(err, models.ErrUnsuitable) {
		t.Errorf("too many samples gave %v", err)
	}
	m := NewGGDA()
	m.Dim, shape.Samples = 10, 9
	if err := m.Check(shape); err == nil {
		t.Error("more dimensions than samples were accepted")
	}
}
