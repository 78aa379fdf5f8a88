package nearest

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/models/internal/fixture"
)

// The reference comes from independent NumPy code.
func TestSubspaceOnETH80(t *testing.T) {
	train, test := fixture.ETH80(t)
	accuracy, _ := train.Classify(t, &Subspace{}, test)
	fixture.Near(t, "the accuracy", accuracy, 0.9, 1e-12)
}

func lines(length float64, angles ...float64) (view models.View) {
	for _, angle := range angles {
		view.Items = append(view.Items, mat.NewDense(2, 1, []float64{length * math.Cos(angle), length * math.Sin(angle)}))
	}
	return view
}

func similarity(t *testing.T, m models.Classifier, views ...models.View) float64 {
	t.Helper()
	samples := models.Samples{Form: m.Accepts()[0], Views: views}
	predictor, err := m.Fit(t.Context(), models.Env{}, samples, []int{0, 1}, 2)
	if err != nil {
		t.Fatal(err)
	}
	all, err := predictor.(models.Matcher).Match(t.Context(), samples)
	if err != nil {
		t.Fatal(err)
	}
	return all.At(0, 1)
}

func TestDistancesAddOverViews(t *testing.T) {
	got := similarity(t, &Subspace{}, lines(1, 0, math.Pi/6), lines(1, 1, 1+math.Pi/4))
	fixture.Near(t, "minus the sum of the squared sines", got, -(0.25 + 0.5), 1e-14)
}

func TestCosineIgnoresLength(t *testing.T) {
	for _, length := range []float64{1e-300, 5, 1e300} {
		fixture.Near(t, "the cosine", similarity(t, &MeanCosine{}, lines(length, 0, 2)), math.Cos(2), 1e-14)
	}
}
