package grnet

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
	"repro/models/internal/sgd"
)

var (
	forms   = []string{FormAuto, FormLayers}
	updates = []string{UpdatePSD, UpdateEuclidean, UpdateStiefel, UpdateFrozen}
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if floats.HasNaN(got) || floats.HasNaN(want) {
		t.Fatalf("%s: NaN", what)
	}
	if gap := floats.Distance(got, want, math.Inf(1)); gap > tolerance {
		t.Errorf("%s: off by %g", what, gap)
	}
}

func gaussian(rng *rand.Rand, rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m
}

// clusters draws subspaces near one centre for each class. The centres depend on the sizes alone.
func clusters(draw uint64, n, dim, order, classes int) (bases []*mat.Dense, labels []int) {
	rng := seed.Rand(draw)
	for i := range n {
		x := gaussian(rng, dim, order)
		x.Scale(0.5, x)
		x.Add(x, gaussian(seed.Rand(uint64(1000+i%classes)), dim, order))
		q, _ := linalg.QR(x)
		bases, labels = append(bases, q), append(labels, i%classes)
	}
	return bases, labels
}

// fixture is a network with given weights, and one batch.
type fixture struct {
	model        *Model
	architecture architecture
	maps         []sgd.Matrix
	head         sgd.Matrix
	bases        []*mat.Dense
	labels       []int
}

func newFixture(tb testing.TB, m *Model, n, dim, order, classes int) fixture {
	tb.Helper()
	f := fixture{model: m}
	f.bases, f.labels = clusters(1, n, dim, order, classes)
	var err error
	f.architecture, err = m.architecture(models.Subspaces(f.bases).Shape(classes))
	must(tb, err)
	for b, size := range f.architecture.blocks() {
		maps, err := randomMaps(tb.Context(), models.Env{}, b, size)
		must(tb, err)
		f.maps = append(f.maps, maps)
	}
	f.head = sgd.NewHead(models.Env{}, f.architecture.features(), classes)
	return f
}

func (f fixture) weights() []sgd.Matrix { return append(slices.Clone(f.maps), f.head) }

func (f fixture) clone() fixture {
	model, copies := *f.model, f.weights()
	for i := range copies {
		copies[i].Data = slices.Clone(copies[i].Data)
	}
	f.model, f.maps, f.head = &model, copies[:len(f.maps)], copies[len(f.maps)]
	return f
}

func (f fixture) batch() []int {
	all := make([]int, len(f.bases))
	for i := range all {
		all[i] = i
	}
	return all
}

func (f fixture) features() sgd.Matrix {
	return f.model.newBody(f.architecture, f.maps, f.bases).Encode(f.batch())
}

func (f fixture) trainer() (*sgd.Trainer, body) {
	body := f.model.newBody(f.architecture, f.maps, f.bases)
	return sgd.NewTrainer(f.model.Training, body, f.head, f.labels), body
}

// train takes steps on the whole batch, in place, and returns the mean loss before the last.
func (f fixture) train(t *testing.T, steps int) (loss float64) {
	t.Helper()
	trainer, body := f.trainer()
	for range steps {
		sum, err := trainer.Step(f.batch())
		must(t, err)
		loss = sum / float64(len(f.bases))
	}
	body.export()
	return loss
}

// gradients reads the gradient by each of the weights off a plain step of rate 1.
func (f fixture) gradients(t *testing.T) (loss float64, gradients [][]float64) {
	t.Helper()
	after := f.clone()
	after.model.Update, after.model.Rate = UpdateEuclidean, 1
	loss = after.train(t, 1)
	for i, w := range after.weights() {
		gradients = append(gradients, floats.SubTo(w.Data, f.weights()[i].Data, w.Data))
	}
	return loss, gradients
}
