package spdnet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
	"repro/models/internal/sgd"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func normal(rng *rand.Rand, rows, cols int) *mat.Dense {
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = rng.NormFloat64()
	}
	return mat.NewDense(rows, cols, data)
}

// scatters draws matrices FᵀF of so many frames, in which each class has its own loud feature.
func scatters(form models.Form, n, dim, frames, classes int) (models.Samples, []int) {
	rng := seed.Rand(1)
	items, labels := make([]*mat.Dense, n), make([]int, n)
	for i := range n {
		labels[i] = i % classes
		f := normal(rng, frames, dim)
		for r := range frames {
			f.RawRowView(r)[labels[i]%dim] *= 5
		}
		items[i] = linalg.Gram(f)
	}
	return models.Samples{Form: form, Views: []models.View{{Items: items}}}, labels
}

// fixture is an untrained SPDNet with one batch.
type fixture struct {
	*pass
	head          sgd.Matrix
	labels, batch []int
}

func newFixture(tb testing.TB, m *Model, n, dim, frames, classes int) fixture {
	tb.Helper()
	samples, labels := scatters(models.Covariance, n, dim, frames, classes)
	network, err := m.newNetwork(models.Env{}, samples.Shape(classes))
	must(tb, err)
	f := fixture{new(pass), sgd.NewHead(models.Env{}, network.features(), classes), labels, seed.Rand(1).Perm(n)}
	must(tb, f.open(tb.Context(), network, samples))
	return f
}

func (f fixture) trainer() *sgd.Trainer {
	return sgd.NewTrainer(f.options.Training, f.pass, f.head, f.labels)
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

// literal returns the features of sample s of the batch, by every layer of the paper.
func (f fixture) literal(t *testing.T, s int) []float64 {
	x := mat.DenseCopyOf(f.samples[f.batch[s]].x)
	d, _ := x.Dims()
	if f.options.Normalize {
		x.Scale(float64(d)/mat.Trace(x), x)
	}
	ridge := linalg.Identity(d)
	ridge.Scale(f.options.Ridge*mat.Trace(x), ridge)
	x.Add(x, ridge)
	for _, w := range f.maps {
		x = linalg.Mul(linalg.Mul(sgd.Dense(w.Matrix), x), sgd.Dense(w.Matrix).T())
		x = ofEigenvalues(t, x, func(value float64) float64 { return max(value, f.options.Threshold) })
	}
	packed := make([]float64, f.features())
	sgd.Pack(packed, 1, ofEigenvalues(t, x, math.Log).RawMatrix())
	return packed
}

func eachRegime(t *testing.T, test func(*testing.T, fixture)) {
	for _, c := range []struct {
		dims             []int
		frames           int
		ridge, threshold float64
		rectifies        bool
	}{
		{[]int{11, 8, 5}, 6, 1e-3, 1e-4, false}, // the ridge keeps ReEig idle
		{[]int{11, 8, 5}, 60, 0, 1e-4, false},   // the data does
		{[]int{11, 8, 5}, 4, 0, 1e-4, true},     // singular, with tied eigenvalues in LogEig
		{[]int{12, 9, 7, 7}, 20, 1e-3, 0.5, true},
		{[]int{9, 6}, 7, 0, 1e-2, true},
		{[]int{7}, 4, 0, 1e-2, false},
	} {
		for _, normalize := range []bool{true, false} {
			t.Run(fmt.Sprint(c, normalize), func(t *testing.T) {
				m := New()
				m.Dims, m.Ridge, m.Threshold, m.Normalize = c.dims, c.ridge, c.threshold, normalize
				if !normalize {
					m.Threshold *= 40
				}
				f := newFixture(t, m, 6, 13, c.frames, 3)
				if f.rectifies != c.rectifies {
					t.Fatalf("rectifies is %t", f.rectifies)
				}
				test(t, f)
			})
		}
	}
}

func TestShortcutsEqualTheLiteralLayers(t *testing.T) {
	eachRegime(t, func(t *testing.T, f fixture) {
		features := sgd.Dense(f.Encode(f.batch))
		for s := range f.batch {
			if got, want := mat.Col(nil, s, features), f.literal(t, s); !floats.EqualApprox(got, want, 1e-9) {
				t.Errorf("sample %d is off by %g", s, floats.Distance(got, want, 2))
			}
		}
	})
}

// The maps move on the Stiefel manifold, so the differences are taken along its tangents.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	eachRegime(t, func(t *testing.T, f fixture) {
		rng := seed.Rand(2)
		upstream := normal(rng, f.features(), len(f.batch)).RawMatrix()
		var tangents []*mat.Dense
		var slopes []float64
		for _, w := range f.maps {
			start, spin := mat.DenseCopyOf(sgd.Dense(w.Matrix)), normal(rng, w.Cols, w.Cols)
			spin.Sub(mat.DenseCopyOf(spin), mat.DenseCopyOf(spin.T()))
			tangent := linalg.Mul(start, spin)
			lossAt := func(h float64) float64 {
				floats.AddScaledTo(w.Data, start.RawMatrix().Data, h, tangent.RawMatrix().Data)
				f.compose()
				return floats.Dot(f.Encode(f.batch).Data, upstream.Data)
			}
			const h = 1e-6
			tangents, slopes = append(tangents, tangent), append(slopes, (lossAt(h)-lossAt(-h))/(2*h))
			lossAt(0)
		}
		f.Learn(sgd.Step{Rate: 1e-3, Number: 1}, upstream)
		for j, want := range slopes {
			if got := floats.Dot(f.gradients[j].Data, tangents[j].RawMatrix().Data); !(math.Abs(got-want) < 1e-5*math.Abs(want)) {
				t.Errorf("map %d: slope %g, but differences give %g", j, got, want)
			}
			if w := sgd.Dense(f.maps[j].Matrix); !mat.EqualApprox(linalg.Gram(w.T()), linalg.Identity(f.maps[j].Rows), 1e-13) {
				t.Errorf("map %d has left the manifold", j)
			}
		}
	})
}

func TestAStepAllocatesNothing(t *testing.T) {
	eachRegime(t, func(t *testing.T, f fixture) {
		trainer := f.trainer()
		if allocations := testing.AllocsPerRun(5, func() {
			_, err := trainer.Step(f.batch)
			must(t, err)
		}); allocations > 0 {
			t.Errorf("%v allocations", allocations)
		}
	})
}
