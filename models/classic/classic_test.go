package classic

import (
	"errors"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/metrics"
	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/modeltest"
)

// The reference values in this file are from scikit-learn's k-means, and graphs made with SciPy.

func TestKMeansFindsTheTightestGroups(t *testing.T) {
	set := fixture.Set{Samples: fixture.Waves(), Labels: []int{2, 1, 2, 2, 2, 1, 1, 1, 2, 0, 2, 0, 2, 1, 1}, Classes: 3}
	if scores, _ := set.Cluster(t, &KMeans{Restarts: 200}); scores[metrics.Accuracy] != 1 {
		t.Errorf("scores against the reference's groups: %v", scores)
	}
}

func TestSpectralGraphsAndGroups(t *testing.T) {
	for _, c := range []struct {
		model  Spectral
		norm   float64
		labels []int
	}{
		{Spectral{Graph: Gaussian}, 8.650501973038114, []int{1, 0, 2, 1, 1, 2, 0, 0, 1, 2, 2, 2, 1, 0, 0}},
		{Spectral{Neighbours: 3}, 2.2212493372477247, []int{2, 1, 0, 2, 2, 2, 1, 1, 2, 0, 2, 0, 2, 1, 1}},
	} {
		set := fixture.Set{Samples: fixture.Waves(), Labels: c.labels, Classes: 3}
		for range 2 {
			scores, heard := set.Cluster(t, &c.model)
			fixture.Near(t, "the graph's norm", mat.Norm(heard.Graph, 2), c.norm, 1e-12)
			fixture.Near(t, "the agreement", scores[metrics.Accuracy], 1, 0)
			for _, item := range set.Views[0].Items {
				item.Scale(1000, item) // which must change nothing
			}
		}
	}
}

func TestMSRC(t *testing.T) {
	set := fixture.MSRC(t)
	for model, want := range map[models.Clusterer]float64{&KMeans{Restarts: 200}: 0.8524, &Spectral{}: 0.8333, &Spectral{Graph: Gaussian}: 0.6238} {
		scores, _ := set.Cluster(t, model)
		fixture.Near(t, "the accuracy", scores[metrics.Accuracy], want, 0.01)
	}
}

func TestKMeansOfSubspacesMeasuresTheirProjectors(t *testing.T) {
	set := fixture.Draw(modeltest.Easy(models.Subspace), 0)
	points, err := pointsOf(t.Context(), set.Samples)
	if err != nil {
		t.Fatal(err)
	}
	for i := range 5 {
		want := 0.0
		for _, view := range set.Views {
			want += linalg.SquaredDistance(linalg.Gram(view.Items[i].T()).RawMatrix().Data, linalg.Gram(view.Items[9].T()).RawMatrix().Data)
		}
		fixture.Near(t, "a squared distance", linalg.SquaredDistance(points.RawRowView(i), points.RawRowView(9)), want, 1e-10)
	}
}

func TestAChosenViewIsReadAlone(t *testing.T) {
	noisy := modeltest.Easy(models.Vector)
	noisy.Noise = 3
	both := fixture.Draw(noisy, 0).Samples
	alone := models.Samples{Form: both.Form, Views: both.Views[1:]}
	for chosen, plain := range map[models.Clusterer]models.Clusterer{&KMeans{View: "view2"}: &KMeans{}, &Spectral{View: "view2"}: &Spectral{}} {
		got, err1 := chosen.Cluster(t.Context(), models.Env{}, both, 3)
		want, err2 := plain.Cluster(t.Context(), models.Env{}, alone, 3)
		other, err3 := plain.Cluster(t.Context(), models.Env{}, both, 3)
		if err := errors.Join(err1, err2, err3); err != nil || !slices.Equal(got, want) || slices.Equal(got, other) {
			t.Errorf("%T: got %v, want %v; error %v", chosen, got, want, err)
		}
		if _, err := chosen.Cluster(t.Context(), models.Env{}, models.Samples{Form: both.Form, Views: both.Views[:1]}, 3); err == nil {
			t.Errorf("%T: no error for a missing view", chosen)
		}
	}
}

func TestTheGaussianGraphConforms(t *testing.T) { modeltest.Run(t, &Spectral{Graph: Gaussian}) }

func TestRefusals(t *testing.T) {
	for _, model := range []models.Checker{&KMeans{}, &Spectral{}} {
		if err := model.Check(models.Shape{Form: models.Subspace, Samples: maxNodes + 1, Views: make([]models.ViewShape, 1)}); !errors.Is(err, models.ErrUnsuitable) {
			t.Errorf("%T: got %v", model, err)
		}
	}
	if (&Spectral{Graph: Gaussian, Neighbours: 5}).Validate() == nil {
		t.Error("neighbours is ignored in silence")
	}
}
