package sm2sc

import (
	"errors"
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/metrics"
	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/internal/solver"
	"repro/models/modeltest"
)

// The references come from the authors' code under Octave, with the settings that they ship.
func TestMatchesItsAuthors(t *testing.T) {
	for _, want := range []struct {
		file                              string
		model                             *SM2SC
		first, last, sumA, sumC, accuracy float64
	}{
		{"msrc-v1.mat", &SM2SC{10, 0.2, 0.4, 0.01, 0, 10}, 124.477695, 72.4647443, 184.3165884, 8604.99134, 0.931},
		{"bbcsport.mat", &SM2SC{40, 1, 0.05, 0.01, 0, 10}, 518.177901, 481.743691, 117.748377, 4655.110801, 0.9816},
	} {
		t.Run(want.file, func(t *testing.T) {
			set := fixture.MultiView(t, want.file, "gt", "X")
			scores, heard := set.Cluster(t, want.model)
			fixture.Near(t, "accuracy", scores[metrics.Accuracy], want.accuracy, 0.005)
			var first, last float64
			if _, err := fmt.Sscanf(heard.Notes[0], "the loss went from %g in the first round to %g", &first, &last); err != nil {
				t.Fatal(err)
			}
			fixture.Near(t, "the first loss", first, want.first, 1e-7*want.first)
			fixture.Near(t, "the last loss", last, want.last, 1e-7*want.last)

			f, err := want.model.factorize(t.Context(), set.Samples, set.Classes, new(solver.Report))
			if err != nil {
				t.Fatal(err)
			}
			fixture.Near(t, "the sum of the affinity", mat.Sum(f.meanProduct()), want.sumA, 1e-7*want.sumA)
			fixture.Near(t, "the sum of C", mat.Sum(f.c), want.sumC, 1e-7*want.sumC)
		})
	}
}

// A subspace's kernel values are the inner products of its projector, so the two must agree.
func TestSubspacesActAsTheirProjectors(t *testing.T) {
	subspaces := fixture.Draw(modeltest.Easy(models.Subspace), 0)
	vectors := fixture.Draw(modeltest.Easy(models.Moment), 0)
	vectors.Form = models.Vector
	for _, view := range vectors.Views {
		for i, projector := range view.Items {
			view.Items[i] = mat.NewDense(len(entries(projector)), 1, entries(projector))
		}
	}
	_, a := subspaces.Cluster(t, New())
	_, b := vectors.Cluster(t, New())
	if !mat.EqualApprox(a.Graph, b.Graph, 1e-9) || !mat.Equal(a.Graph, linalg.Transposed(a.Graph)) || mat.Min(a.Graph) < 0 {
		t.Error("the affinities differ, or are not symmetric and non-negative")
	}
}

func TestTooManySamples(t *testing.T) {
	if err := New().Check(models.Shape{Samples: maxSamples + 1}); !errors.Is(err, models.ErrUnsuitable) {
		t.Errorf("got %v", err)
	}
}
