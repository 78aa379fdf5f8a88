package spdnet

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/must"
	"repro/internal/seed"
	"repro/models"
	"repro/nn"
	"repro/nn/nntest"
)

// scatters draws matrices FᵀF of so many frames, in which each class has its own loud feature.
func scatters(form models.Form, n, dim, frames, classes int) (models.Samples, []int) {
	rng := seed.Rand(1)
	items, labels := make([]*mat.Dense, n), make([]int, n)
	for i := range n {
		labels[i] = i % classes
		f := seed.Normal(rng, frames, dim)
		for r := range frames {
			f.RawRowView(r)[labels[i]%dim] *= 5
		}
		items[i] = linalg.Gram(f)
	}
	return models.Samples{Form: form, Views: []models.View{{Items: items}}}, labels
}

// started returns an untrained SPDNet, and samples for it.
func started(tb testing.TB, m *Model, n, dim, frames, classes int) (*nn.Trained, models.Samples, []int) {
	tb.Helper()
	samples, labels := scatters(models.Covariance, n, dim, frames, classes)
	network, err := m.Network(samples.Shape(classes))
	must.Succeed(tb, err)
	trained, err := network.Start(tb.Context(), models.Env{}, samples.Shape(classes))
	must.Succeed(tb, err)
	return trained, samples, labels
}

// ofEigenvalues applies f to the eigenvalues of x, with gonum's solver.
func ofEigenvalues(t *testing.T, x *mat.Dense, f func(float64) float64) *mat.Dense {
	n, _ := x.Dims()
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, x.RawMatrix().Data), true) {
		t.Fatal("no eigenvalues")
	}
	values := eigen.Values(nil)
	for i, value := range values {
		values[i] = f(value)
	}
	var u, out mat.Dense
	eigen.VectorsTo(&u)
	out.Product(&u, mat.NewDiagDense(n, values), u.T())
	return &out
}

// literal returns the output of LogEig, by every layer of the paper.
func literal(t *testing.T, m *Model, maps []*nn.Weight, sample *mat.Dense) *mat.Dense {
	x := mat.DenseCopyOf(sample)
	d, _ := x.Dims()
	if m.Normalize {
		x.Scale(float64(d)/mat.Trace(x), x)
	}
	ridge := linalg.Identity(d)
	ridge.Scale(m.Ridge*mat.Trace(x), ridge)
	x.Add(x, ridge)
	for _, weight := range maps {
		w := mat.NewDense(weight.Shape.Rows, weight.Shape.Cols, weight.Data)
		x = ofEigenvalues(t, linalg.Mul(linalg.Mul(w, x), w.T()), func(value float64) float64 { return max(value, m.Threshold) })
	}
	return ofEigenvalues(t, x, math.Log)
}

func TestTheFoldedNetworkEqualsThePapersLayers(t *testing.T) {
	for _, c := range []struct {
		dims             []int
		frames           int
		ridge, threshold float64
	}{
		{[]int{11, 8, 5}, 6, 1e-3, 1e-4}, // the ridge keeps ReEig idle
		{[]int{11, 8, 5}, 60, 0, 1e-4},   // the data does
		{[]int{11, 8, 5}, 4, 0, 1e-4},    // singular, with tied eigenvalues in LogEig
		{[]int{12, 9, 7, 7}, 20, 1e-3, 0.5},
		{[]int{9, 6}, 7, 0, 1e-2},
		{[]int{7}, 4, 0, 1e-2},
	} {
		for _, normalize := range []bool{true, false} {
			t.Run(fmt.Sprint(c, normalize), func(t *testing.T) {
				m := New()
				m.Dims, m.Ridge, m.Threshold, m.Normalize = c.dims, c.ridge, c.threshold, normalize
				if !normalize {
					m.Threshold *= 40
				}
				trained, samples, labels := started(t, m, 6, 13, c.frames, 3)
				probe, err := trained.Probe(t.Context(), samples, labels, false)
				must.Succeed(t, err)
				for i, x := range samples.Views[0].Items {
					want := literal(t, m, trained.Weights()[:len(c.dims)], x)
					if got := mat.NewDense(want.RawMatrix().Rows, want.RawMatrix().Cols, probe.Features.RawRowView(i)); !mat.EqualApprox(got, want, 1e-9) {
						t.Errorf("sample %d gives\n%v\nand not\n%v", i, mat.Formatted(got), mat.Formatted(want))
					}
				}
			})
		}
	}
}

func TestItsLayersKeepTheirContract(t *testing.T) {
	for _, threshold := range []float64{1e-4, 0.5} {
		m := New()
		m.Dims, m.Ridge, m.Normalize, m.Threshold = []int{7, 6, 4}, 0, false, threshold
		network, err := m.Network(models.Shape{Views: []models.ViewShape{{Rows: 8, Cols: 8}}})
		must.Succeed(t, err)
		nntest.RunOn(t, network, nntest.Data{Rows: 8, Cols: 8, Views: 1})
	}
}

// A network that was recorded for regular samples must not skip ReEig for singular ones.
func TestReEigReturnsForSamplesThatNeedIt(t *testing.T) {
	m := New()
	m.Dims, m.Ridge = []int{9, 6}, 0
	trained, regular, _ := started(t, m, 4, 13, 60, 2)
	singular, _ := scatters(models.Covariance, 4, 13, 3, 2)
	_, err := trained.Embed(t.Context(), regular)
	must.Succeed(t, err)
	got, err := trained.Embed(t.Context(), singular)
	must.Succeed(t, err)
	if want := mat.Norm(literal(t, m, trained.Weights()[:2], singular.Views[0].Items[0]), 2); math.Abs(mat.Norm(got.RowView(0), 2)-want) > 1e-9 {
		t.Errorf("the embedding has the norm %g, want %g", mat.Norm(got.RowView(0), 2), want)
	}
}
