// Package nntest checks that a layer keeps the contract of package nn. Every layer that ships passes it,
// and so should one of your own. Put it in a small network:
//
//	func TestMine(t *testing.T) { nntest.Run(t, &spd.BiMap{Size: 5}, &Mine{}, &spd.LogEig{}, &nn.Linear{}) }
package nntest

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/internal/strictyaml"
	"repro/models"
	"repro/nn"
)

// Run checks a network of the given layers, which must be registered, on random samples of the
// form that the first reads: subspaces of order 3 in 12 dimensions, 8×8 covariances, or 8 features.
//
// It compares gradients with finite differences, and the folded form with the literal one. It checks that a step lowers the
// loss and allocates nothing, and that neither the cores, nor a checkpoint, nor saving and loading change a bit.
// Run changes GOMAXPROCS for a while, so it does not belong in a parallel test.
func Run(t *testing.T, layers ...nn.Layer) {
	network := nn.New(layers...)
	network.Conditioning = nn.Conditioning{}
	data := Data{Rows: 8, Cols: 8, Views: 1}
	switch network.Layers.Reads() {
	case models.Subspace:
		data.Rows, data.Cols = 12, 3
	case models.Vector:
		data.Cols = 1
	}
	RunOn(t, network, data)
}

// Data is the size of the samples that a network is checked on.
type Data struct{ Rows, Cols, Views int }

const (
	sampleCount = 11
	classes     = 3
)

// RunOn is [Run] for a network with options of its own, and samples of another size. It sets the rate,
// the batch and the epochs itself, and reads each view as a channel.
func RunOn(t *testing.T, network *nn.Network, data Data) {
	s := subject{network: *network, labels: make([]int, sampleCount)}
	s.network.Rate, s.network.Batch, s.network.Epochs, s.network.View = 0.003, 8, 3, nn.AllViews
	s.samples = data.draw(network.Layers.Reads(), s.labels)
	options := strictyaml.Plain(network)
	t.Run("gradients", s.checkGradients)
	t.Run("folding", s.checkFolding)
	t.Run("steps", s.checkSteps)
	t.Run("repeatability", s.checkRepeatability)
	if after := strictyaml.Plain(network); !reflect.DeepEqual(options, after) {
		t.Errorf("the options changed from %v to %v", options, after)
	}
}

// draw returns samples, and fills in their labels.
func (d Data) draw(form models.Form, labels []int) models.Samples {
	rng, samples := seed.Rand(1), models.Samples{Form: form}
	for v := range d.Views {
		view := models.View{Name: string(rune('a' + v))}
		for i := range labels {
			labels[i] = i % classes
			x := seed.Normal(rng, d.Rows, d.Cols)
			switch form {
			case models.Subspace:
				x, _ = linalg.QR(x)
			case models.Covariance, models.Moment:
				x = linalg.Gram(seed.Normal(rng, 3*d.Rows, d.Rows))
				x.Scale(1/float64(3*d.Rows), x)
			}
			view.Items = append(view.Items, x)
		}
		samples.Views = append(samples.Views, view)
	}
	return samples
}

type subject struct {
	network nn.Network
	samples models.Samples
	labels  []int
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (s subject) start(t *testing.T) *nn.Trained {
	return must(s.network.Start(t.Context(), models.Env{}, s.samples.Shape(classes)))(t)
}

func (s subject) train(t *testing.T, env models.Env) *nn.Trained {
	return must(s.network.Train(t.Context(), env, s.samples, s.labels, classes))(t)
}

// checkGradients looks at the start, where eigenvalues often tie, and after some steps. Differences
// would see a gradient through batch statistics that a layer may have stopped, so a network with
// states is checked as it predicts.
func (s subject) checkGradients(t *testing.T) {
	for _, trained := range []*nn.Trained{s.start(t), s.train(t, models.Env{})} {
		weights := trained.Weights()
		training := !slices.ContainsFunc(weights, func(w *nn.Weight) bool { return w.On == nil })
		probe := func() nn.Probe { return must(trained.Probe(t.Context(), s.samples, s.labels, training))(t) }
		at, rng := probe(), seed.Rand(2)
		compare := func(name string, data, gradient, direction []float64) {
			const h = 1e-6
			start := slices.Clone(data)
			lossAt := func(h float64) float64 {
				defer copy(data, start)
				floats.AddScaled(data, h/floats.Norm(direction, 2), direction)
				return probe().Loss
			}
			got, want := floats.Dot(gradient, direction)/floats.Norm(direction, 2), (lossAt(h)-lossAt(-h))/(2*h)
			if !(math.Abs(got-want) <= 1e-8+1e-5*math.Abs(want)) {
				t.Errorf("%s: the slope is %g, but differences give %g", name, got, want)
			}
		}
		for _, w := range weights {
			if w.On == nil || w.On == nn.Frozen {
				continue
			}
			if at.Gradients[w.Name] == nil {
				t.Errorf("%s gets no gradient", w.Name)
				continue
			}
			compare(w.Name, w.Data, at.Gradients[w.Name], tangent(rng, w))
		}
		x := s.samples.Views[0].Items[0]
		compare("the input", x.RawMatrix().Data, at.InputGradient.RawRowView(0)[:len(x.RawMatrix().Data)], inputTangent(rng, s.samples.Form, x))
	}
}

// tangent returns a random direction in which a weight can move.
func tangent(rng *rand.Rand, w *nn.Weight) (direction []float64) {
	for c := range w.Shape.Channels {
		part := seed.Normal(rng, w.Shape.Rows, w.Shape.Cols).RawMatrix()
		if w.On != nn.PSD { // whose directions vanish for a square matrix, and which is free in any case
			w.On.Project(w.Channel(c), part, new(nn.Workspace))
		}
		direction = append(direction, part.Data...)
	}
	return direction
}

func inputTangent(rng *rand.Rand, form models.Form, x *mat.Dense) []float64 {
	rows, cols := x.Dims()
	direction := seed.Normal(rng, rows, cols)
	switch form {
	case models.Subspace:
		direction.Sub(direction, linalg.Mul(x, linalg.Mul(x.T(), direction)))
	case models.Covariance, models.Moment:
		linalg.Symmetrize(direction)
	}
	return direction.RawMatrix().Data
}

func (s subject) checkFolding(t *testing.T) {
	s.network.Fold = true
	folded := s.train(t, models.Env{})
	s.network.Fold = false
	literal := s.train(t, models.Env{})
	compare := func(name string, a, b []float64) {
		if gap := floats.Distance(a, b, math.Inf(1)); !(gap <= 1e-8) {
			t.Errorf("after training, %s of the two forms differ by %g", name, gap)
		}
	}
	for i, w := range folded.Weights() {
		compare("the weights "+w.Name, w.Data, literal.Weights()[i].Data)
	}
	logits := func(of *nn.Trained) []float64 { return must(of.Logits(t.Context(), s.samples))(t).RawMatrix().Data }
	compare("the logits", logits(folded), logits(literal))
}

func (s subject) checkSteps(t *testing.T) {
	trained := s.start(t)
	trainer, all := must(trained.Trainer(t.Context(), s.samples, s.labels))(t), seed.Rand(0).Perm(sampleCount)
	slices.Sort(all)
	loss := func() float64 { return must(trained.Probe(t.Context(), s.samples, s.labels, true))(t).Loss }
	before := loss()
	must(trainer.Step(all))(t)
	if after := loss(); !(after < before) {
		t.Errorf("a small step took the loss from %g to %g", before, after)
	}
	// The count covers the whole process, so it takes several runs to tell a step from the runtime at work.
	if allocations := testing.AllocsPerRun(20, func() {
		for _, batch := range [][]int{all, all[:3]} {
			if _, err := trainer.Step(batch); err != nil {
				t.Fatal(err)
			}
		}
	}); allocations > 0 {
		t.Errorf("two steps allocate %v times", allocations)
	}
}

// checkpoints keeps the first checkpoint that it is offered, and restores it.
type checkpoints struct{ first bytes.Buffer }

func (c *checkpoints) Restore(read func(io.Reader) error) (bool, error) {
	if c.first.Len() == 0 {
		return false, nil
	}
	return true, read(bytes.NewReader(c.first.Bytes()))
}

func (c *checkpoints) Offer(write func(io.Writer) error) error {
	if c.first.Len() > 0 {
		return nil
	}
	return write(&c.first)
}

func (s subject) checkRepeatability(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	saved := func(trained *nn.Trained) []byte {
		var file bytes.Buffer
		must(0, trained.Save(&file))(t)
		return file.Bytes()
	}
	env := models.Env{Checkpoints: new(checkpoints)}
	trained := s.train(t, env)
	want := saved(trained)
	if !bytes.Equal(saved(s.train(t, env)), want) {
		t.Error("resuming from a checkpoint changed the weights")
	}
	runtime.GOMAXPROCS(5)
	if !bytes.Equal(saved(s.train(t, models.Env{})), want) {
		t.Error("5 cores give other weights than 1")
	}
	loaded := must(nn.Load(bytes.NewReader(want)))(t)
	if !mat.Equal(must(loaded.Logits(t.Context(), s.samples))(t), must(trained.Logits(t.Context(), s.samples))(t)) {
		t.Error("saving and loading changed the logits")
	}
}
