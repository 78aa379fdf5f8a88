package spdnet

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/memo"
	"repro/internal/must"
	"repro/models"
	"repro/models/internal/input"
	"repro/models/modeltest"
)

func TestConformanceWhenReEigHasWork(t *testing.T) {
	m := New()
	m.Ridge, m.Threshold, m.Epochs = 0, 0.01, 30
	modeltest.Run(t, m)
}

func TestDefaultDims(t *testing.T) {
	for d, want := range map[int][]int{400: {200, 100, 50}, 93: {70, 50, 30}, 45: {34, 30, 30}, 2: {2, 2, 2}} {
		if got := New().dims(d); !slices.Equal(got, want) {
			t.Errorf("dims %v, want %v", got, want)
		}
	}
}

// cosines trains a model on matrices times a factor, and matches them.
func cosines(t *testing.T, m models.Classifier, factor float64) *mat.Dense {
	samples, labels := scatters(m.Accepts()[0], 14, 35, 8, 3)
	for _, x := range samples.Views[0].Items {
		x.Scale(factor, x)
	}
	predictor, err := m.Fit(t.Context(), models.Env{}, samples, labels, 3)
	must.Succeed(t, err)
	out, err := predictor.(models.Matcher).Match(t.Context(), samples)
	must.Succeed(t, err)
	return out
}

func TestNeitherUnitsNorCoresMatter(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	network := New()
	network.Epochs = 5
	for _, m := range []models.Classifier{network, NewLogMoment()} {
		runtime.GOMAXPROCS(1)
		want := cosines(t, m, 1)
		runtime.GOMAXPROCS(5)
		if !mat.Equal(cosines(t, m, 1), want) {
			t.Errorf("%T: 5 cores give other scores than 1", m)
		}
		if !mat.EqualApprox(cosines(t, m, 1e-9), want, 1e-8) {
			t.Errorf("%T: the scores depend on the units", m)
		}
	}
}

func logarithmsOf(ctx context.Context, t *testing.T, samples models.Samples, ridge float64) []*mat.Dense {
	logs, err := (&logPredictor{reader: input.Reader{Trained: samples.Shape(1)}, ridge: ridge}).logarithms(ctx, samples)
	must.Succeed(t, err)
	return logs.Views[0].Items
}

func TestLogarithmOfASingularMoment(t *testing.T) {
	samples, _ := scatters(models.Moment, 1, 9, 4, 1)
	x, got := samples.Views[0].Items[0], logarithmsOf(t.Context(), t, samples, 0.01)[0]
	want := ofEigenvalues(t, x, func(value float64) float64 { return math.Log(value + 0.01*mat.Trace(x)) })
	if math.Abs(mat.Norm(got, 2)-mat.Norm(want, 2)) > 1e-10 || math.Abs(got.At(1, 0)-math.Sqrt2*want.At(0, 1)) > 1e-10 {
		t.Errorf("%v does not pack\n%v", got.RawMatrix().Data, mat.Formatted(want))
	}
}

func TestARunTakesEachLogarithmOnce(t *testing.T) {
	ctx := memo.With(t.Context(), 1<<20)
	samples, _ := scatters(models.Moment, 3, 9, 4, 1)
	samples.Views[0].Key = "all"
	all := logarithmsOf(ctx, t, samples, 1e-3)
	samples.Views[0] = models.View{Key: "last", Items: samples.Views[0].Items[2:]}
	for ridge, shared := range map[float64]bool{1e-3: true, 1e-2: false} {
		if (logarithmsOf(ctx, t, samples, ridge)[0] == all[2]) != shared {
			t.Errorf("ridge %g: sharing should be %t", ridge, shared)
		}
	}
}

func TestBadInputIsExplained(t *testing.T) {
	for want, spoil := range map[string]func(*Model, []*mat.Dense){
		"BiMap 1 gets 9":              func(m *Model, _ []*mat.Dense) { m.Dims = []int{10} },
		"BiMap 2 gets 5":              func(m *Model, _ []*mat.Dense) { m.Dims = []int{5, 6} },
		"at least one BiMap":          func(m *Model, _ []*mat.Dense) { m.Dims = []int{} },
		"threshold":                   func(m *Model, _ []*mat.Dense) { m.Threshold = 0 },
		"diverged":                    func(m *Model, _ []*mat.Dense) { m.Rate = 1e300 },
		"must be square":              func(_ *Model, x []*mat.Dense) { x[0] = mat.NewDense(9, 2, nil) },
		"sample 2 is not a symmetric": func(_ *Model, x []*mat.Dense) { x[1].Set(0, 4, 99) },
		"sample 3 is not a symmetric": func(_ *Model, x []*mat.Dense) { x[2].Scale(-1, linalg.Identity(9)) },
	} {
		m := New()
		samples, labels := scatters(models.Covariance, 6, 9, 4, 2)
		spoil(m, samples.Views[0].Items)
		if _, err := m.Fit(t.Context(), models.Env{}, samples, labels, 2); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}
