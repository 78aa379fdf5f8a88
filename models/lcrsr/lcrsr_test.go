package lcrsr

import (
	"errors"
	"fmt"
	"testing"

	"repro/internal/metrics"
	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/modeltest"
)

func objectives(t *testing.T, heard *modeltest.Recorder) (first, last float64) {
	t.Helper()
	if _, err := fmt.Sscanf(heard.Notes[0], "the objective went from %g in the first round to %g", &first, &last); err != nil {
		t.Fatal(err)
	}
	return first, last
}

// The references in these two tests come from the authors' code under Octave.
func TestMatchesItsAuthorsOnDermatology(t *testing.T) {
	scores, heard := fixture.MultiView(t, "dermatology-v73.mat", "gnd", "M").Cluster(t, &LCRSR{9, 1e-6, 50})
	for name, want := range map[string]float64{metrics.Accuracy: 0.9645, metrics.NMI: 0.9249, metrics.FScore: 0.9504} {
		fixture.Near(t, name, scores[name], want, 1e-4)
	}
	first, last := objectives(t, heard)
	fixture.Near(t, "the first objective", first, 7.26756132e-4, 1e-10)
	fixture.Near(t, "the last objective", last, 5.78732203e-4, 1e-10)
	if heard.Stop != models.Converged || heard.Iterations != 10 {
		t.Errorf("stopped with %q after %d rounds, not 10", heard.Stop, heard.Iterations)
	}
}

func TestMatchesItsAuthorsOnMSRC(t *testing.T) {
	_, heard := fixture.MSRC(t).Cluster(t, &LCRSR{7, 1e3, 50})
	_, last := objectives(t, heard)
	fixture.Near(t, "the objective", last, 25.5335735, 1e-6)
}

func TestTheObjectiveFalls(t *testing.T) {
	for draw, lambda := range []float64{1e-6, 1e-3, 0.03, 0.1, 10} {
		for _, form := range New().Accepts() {
			_, heard := fixture.Draw(modeltest.Easy(form), draw).Cluster(t, &LCRSR{0, lambda, 50})
			if first, last := objectives(t, heard); last > first {
				t.Errorf("with lambda %g on form %s, it rose from %g to %g", lambda, form, first, last)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	if err := New().Check(models.Shape{Form: models.Subspace, Samples: maxSubspaces + 1}); !errors.Is(err, models.ErrUnsuitable) {
		t.Errorf("too many samples gave %v", err)
	}
	if err := (&LCRSR{Rank: 4}).Check(models.Shape{Form: models.Vector, Samples: 9, Views: []models.ViewShape{{Rows: 3}}}); err == nil {
		t.Error("a rank above the number of features was accepted")
	}
}
