package models

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/memo"
)

func columnView(key string, columns ...[]float64) View {
	view := View{Key: key}
	for _, column := range columns {
		view.Items = append(view.Items, mat.NewDense(len(column), 1, column))
	}
	return view
}

func TestGramOfEachFormIsShared(t *testing.T) {
	ctx := memo.With(t.Context(), 1<<20)
	a, b := columnView("a", []float64{1, 0}, []float64{0.6, 0.8}), columnView("b", []float64{0, 1})
	for form, want := range map[Form][2]float64{Vector: {0.6, 0.8}, Subspace: {0.36, 0.64}} {
		gram, err := Gram(ctx, form, a)
		if err != nil || !mat.EqualApprox(gram, mat.NewDense(2, 2, []float64{1, want[0], want[0], 1}), 1e-15) {
			t.Errorf("%s: got %v, %v", form, gram, err)
		}
		if again, _ := Gram(ctx, form, a); again != gram {
			t.Errorf("%s: computed twice", form)
		}
		cross, err := CrossGram(ctx, form, a, b)
		if err != nil || !mat.EqualApprox(cross, mat.NewDense(2, 1, []float64{0, want[1]}), 1e-15) {
			t.Fatalf("%s: got the cross products %v, %v", form, cross, err)
		}
		if swapped, err := CrossGram(ctx, form, b, a); err != nil || !mat.EqualApprox(swapped, cross.T(), 1e-15) {
			t.Errorf("%s: got the swapped products %v, %v", form, swapped, err)
		}
	}
}

func TestGramRefusals(t *testing.T) {
	for name, view := range map[string]View{
		"empty":       {},
		"ragged":      columnView("", []float64{1}, []float64{1, 2}),
		"overflowing": columnView("", []float64{1e200}),
		"NaN":         columnView("", []float64{math.NaN()}),
	} {
		if _, err := Gram(t.Context(), Vector, view); err == nil {
			t.Errorf("no error for %s samples", name)
		}
	}
	if _, err := Gram(t.Context(), Graph, columnView("", []float64{1})); err == nil {
		t.Error("no error for a graph")
	}
}
