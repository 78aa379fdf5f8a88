package grnet

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/must"
	"repro/internal/seed"
	"repro/models"
	"repro/nn"
)

var (
	forms   = []string{FormAuto, FormLayers}
	updates = []string{UpdatePSD, UpdateEuclidean, UpdateStiefel, UpdateFrozen}
)

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if floats.HasNaN(got) || floats.HasNaN(want) {
		t.Fatalf("%s: NaN", what)
	}
	if gap := floats.Distance(got, want, math.Inf(1)); gap > tolerance {
		t.Errorf("%s: off by %g", what, gap)
	}
}

// clusters draws subspaces near one centre for each class. The centres depend on the sizes alone.
func clusters(draw uint64, n, dim, order, classes int) (bases []*mat.Dense, labels []int) {
	rng := seed.Rand(draw)
	for i := range n {
		x := seed.Normal(rng, dim, order)
		x.Scale(0.5, x)
		x.Add(x, seed.Normal(seed.Rand(uint64(1000+i%classes)), dim, order))
		q, _ := linalg.QR(x)
		bases, labels = append(bases, q), append(labels, i%classes)
	}
	return bases, labels
}

// fixture is a network with given weights, and one batch.
type fixture struct {
	model   *Model
	samples models.Samples
	labels  []int
	classes int
	weights [][]float64 // each block's maps, and then the linear layer's
}

func newFixture(tb testing.TB, m *Model, n, dim, order, classes int) fixture {
	tb.Helper()
	bases, labels := clusters(1, n, dim, order, classes)
	m.Rate = cmp.Or(m.Rate, 0.01)
	f := fixture{model: m, samples: models.Subspaces(bases), labels: labels, classes: classes}
	network, err := m.Network(f.samples.Shape(classes))
	must.Succeed(tb, err)
	start, err := network.Start(tb.Context(), models.Env{}, f.samples.Shape(classes))
	must.Succeed(tb, err)
	f.weights = dataOf(start)
	return f
}

func dataOf(trained *nn.Trained) (data [][]float64) {
	for _, w := range trained.Weights() {
		data = append(data, w.Data)
	}
	return data
}

// network returns the model as its options now are, with a copy of the weights.
func (f fixture) network(tb testing.TB) *nn.Trained {
	tb.Helper()
	network, err := f.model.Network(f.samples.Shape(f.classes))
	must.Succeed(tb, err)
	rest := f.weights
	trained, err := network.Restore(f.samples.Shape(f.classes), func(w *nn.Weight) error {
		w.Data, rest = slices.Clone(rest[0]), rest[1:]
		return nil
	})
	must.Succeed(tb, err)
	return trained
}

// stepper returns a network, and a function that trains it on the first so many samples.
func (f fixture) stepper(tb testing.TB) (*nn.Trained, func(samples int)) {
	tb.Helper()
	network, all := f.network(tb), slices.Sorted(slices.Values(seed.Rand(1).Perm(len(f.labels))))
	trainer, err := network.Trainer(tb.Context(), f.samples, f.labels)
	must.Succeed(tb, err)
	return network, func(samples int) {
		if _, err := trainer.Step(all[:samples]); err != nil {
			tb.Fatal(err)
		}
	}
}

// after returns the weights after some steps on the whole batch.
func (f fixture) after(t *testing.T, steps int) [][]float64 {
	t.Helper()
	network, step := f.stepper(t)
	for range steps {
		step(len(f.labels))
	}
	return dataOf(network)
}

func (f fixture) probe(t *testing.T) nn.Probe {
	t.Helper()
	probe, err := f.network(t).Probe(t.Context(), f.samples, f.labels, true)
	must.Succeed(t, err)
	return probe
}

func (f fixture) features(t *testing.T) *mat.Dense {
	t.Helper()
	features, err := f.network(t).Embed(t.Context(), f.samples)
	must.Succeed(t, err)
	return features
}

// gradients reads the gradient by each of the weights off a plain step of rate 1, and so tests what training does.
func (f fixture) gradients(t *testing.T) [][]float64 {
	t.Helper()
	model := *f.model
	model.Update, model.Rate, f.model = UpdateEuclidean, 1, &model
	gradients := f.after(t, 1)
	for i, w := range gradients {
		floats.SubTo(w, f.weights[i], w)
	}
	return gradients
}
