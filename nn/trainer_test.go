package nn

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
	"repro/models/modeltest"
)

const classes = 3

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// vectors draws samples around one centre for each class, at the given distance and in the given units.
func vectors(draw uint64, n, features int, distance, unit float64) (models.Samples, []int) {
	rng, view, labels := seed.Rand(draw), models.View{Key: string(rune('a' + draw))}, make([]int, n)
	for i := range labels {
		labels[i] = i % classes
		x := mat.NewDense(features, 1, nil)
		x.Apply(func(int, int, float64) float64 { return unit * rng.NormFloat64() }, x)
		x.Set(labels[i], 0, x.At(labels[i], 0)+unit*distance)
		view.Items = append(view.Items, x)
	}
	return models.Samples{Form: models.Vector, Views: []models.View{view}}, labels
}

func trainerOf(t *testing.T, n *Network, samples models.Samples, labels []int) *Trainer {
	t.Helper()
	trained, err := n.Start(t.Context(), models.Env{}, samples.Shape(classes))
	check(t, err)
	trainer, err := trained.Trainer(t.Context(), samples, labels)
	check(t, err)
	return trainer
}

func TestOptimizersMatchPyTorch(t *testing.T) {
	for name, want := range map[string]float64{SGD: 0.55, Momentum: 0.253, Adam: 0.7798487394007877} {
		w, o := []float64{1}, optimizers[name]
		m := newMemory(o.slots, 1)
		for i, gradient := range []float64{2, -0.5, 3} {
			(&step{optimizer: o, number: i + 1, rate: 0.1}).descend(w, []float64{gradient}, m)
		}
		if math.Abs(w[0]-want) > 1e-15 {
			t.Errorf("%s: %v, want %v", name, w[0], want)
		}
	}
}

func TestSchedulesDecayAndClipping(t *testing.T) {
	samples, labels := vectors(1, 6, 4, 1, 1)
	for name, c := range map[string]struct {
		set  func(*Training)
		step func(number int, w, gradient []float64) (rate float64)
	}{
		"cosine": {func(o *Training) { o.Schedule = "cosine" }, func(i int, _, _ []float64) float64 { return (1 + math.Cos(math.Pi*float64(i)/4)) / 2 }},
		"step":   {func(o *Training) { o.Schedule = "step" }, func(i int, _, _ []float64) float64 { return []float64{1, 1, 0.1, 0.01}[i] }},
		"decay":  {func(o *Training) { o.Decay = 0.3 }, func(_ int, w, g []float64) float64 { floats.AddScaled(g, 0.3, w); return 1 }},
		"norm":   {func(o *Training) { o.ClipNorm = 0.01 }, func(_ int, _, g []float64) float64 { return 0.01 / (floats.Norm(g, 2) + 1e-6) }},
		"value": {func(o *Training) { o.ClipValue = 0.1 }, func(_ int, _, g []float64) float64 {
			for i := range g {
				g[i] = min(max(g[i], -0.1), 0.1)
			}
			return 1
		}},
	} {
		n := New(&Linear{})
		n.Rate, n.Epochs = 1, 4
		c.set(&n.Training)
		trainer := trainerOf(t, n, samples, labels)
		for i := range n.Epochs {
			probe, err := trainer.trained.Probe(t.Context(), samples, labels, true)
			check(t, err)
			want, gradient := slices.Clone(trainer.trained.weights[0].Data), probe.Gradients["linear1.weight"]
			floats.AddScaled(want, -c.step(i, want, gradient), gradient)
			_, err = trainer.Step(indices(0, 6))
			check(t, err)
			if got := trainer.trained.Weights()[0].Data; !floats.EqualApprox(got, want, 1e-13) {
				t.Errorf("%s, step %d: %v, want %v", name, i+1, got, want)
			}
		}
	}
}

// spy is a learner that keeps the batches that it is asked for.
type spy struct {
	learner
	batches [][]int
}

func (s *spy) forward(batch []int) []float64 {
	s.batches = append(s.batches, slices.Clone(batch))
	return s.learner.forward(batch)
}

func spiedRun(ctx context.Context, t *testing.T, options Training, env models.Env) (batches [][]int, err error) {
	samples, labels := vectors(1, 11, 5, 3, 1)
	n := New(&Linear{})
	n.Training = options
	trainer := trainerOf(t, n, samples, labels)
	s := &spy{learner: trainer.learner}
	trainer.learner = s
	err = trainer.Run(ctx, env, trainer.trained)
	return s.batches, err
}

func TestEveryEpochVisitsEverySampleInANewOrder(t *testing.T) {
	var heard modeltest.Recorder
	batches, err := spiedRun(t.Context(), t, Training{Rate: 0.1, Batch: 4, Epochs: 2, Optimizer: SGD}, models.Env{Observer: &heard})
	if err != nil || len(batches) != 6 || len(batches[2]) != 3 {
		t.Fatalf("batches %v, error %v", batches, err)
	}
	first, second := slices.Concat(batches[:3]...), slices.Concat(batches[3:]...)
	if slices.Equal(first, second) || !slices.Equal(slices.Sorted(slices.Values(second)), indices(0, 11)) {
		t.Errorf("orders %v and %v", first, second)
	}
	if len(heard.Losses) != 2 || heard.Losses[1] >= heard.Losses[0] {
		t.Errorf("losses %v", heard.Losses)
	}
}

func TestDivergenceAndCancellationEndAtOnce(t *testing.T) {
	for _, batch := range []int{2, 11} {
		batches, err := spiedRun(t.Context(), t, Training{Rate: 1e300, Batch: batch, Epochs: 9, Optimizer: SGD}, models.Env{})
		if !errors.Is(err, models.ErrDiverged) || len(slices.Concat(batches...)) > max(4, batch) {
			t.Errorf("error %v after the batches %v", err, batches)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if batches, err := spiedRun(ctx, t, DefaultTraining(), models.Env{}); !errors.Is(err, context.Canceled) || len(batches) > 0 {
		t.Errorf("error %v after %d batches", err, len(batches))
	}
}

// store keeps every checkpoint, and restores the one that it is given.
type store struct {
	resume []byte
	saved  [][]byte
}

func (s *store) Restore(read func(io.Reader) error) (bool, error) {
	if s.resume == nil {
		return false, nil
	}
	return true, read(bytes.NewReader(s.resume))
}

func (s *store) Offer(write func(io.Writer) error) error {
	var state bytes.Buffer
	err := write(&state)
	s.saved = append(s.saved, state.Bytes())
	return err
}

func TestResumingRepeatsNoWorkAndSaysTheSame(t *testing.T) {
	options, first := Training{Batch: 4, Epochs: 3, Optimizer: Adam}, new(store)
	var want modeltest.Recorder
	_, err := spiedRun(t.Context(), t, options, models.Env{Checkpoints: first, Observer: &want})
	check(t, err)
	for i, state := range first.saved {
		var got modeltest.Recorder
		batches, err := spiedRun(t.Context(), t, options, models.Env{Checkpoints: &store{resume: state}, Observer: &got})
		if err != nil || len(batches) != 3*(2-i) || !slices.Equal(got.Losses, want.Losses[i+1:]) || !slices.Equal(got.Notes, want.Notes) {
			t.Errorf("from epoch %d: %d batches, losses %v, notes %q, error %v", i+1, len(batches), got.Losses, got.Notes, err)
		}
	}
	options.Epochs = 2
	for what, state := range map[string][]byte{"short": first.saved[0][:100], "late": first.saved[2]} {
		if _, err := spiedRun(t.Context(), t, options, models.Env{Checkpoints: &store{resume: state}}); err == nil {
			t.Errorf("it resumed from a %s checkpoint", what)
		}
	}
}

// curve keeps the logits and cosines of some samples after each epoch.
type curve struct {
	models.Unobserved
	samples models.Samples
	logits  []float64
}

func (c *curve) Epoch(ctx context.Context, _, _ int, _ float64, now models.Predictor) error {
	logits, err := now.(*Trained).Logits(ctx, c.samples)
	if err != nil {
		return err
	}
	cosines, err := now.(*Trained).Match(ctx, c.samples)
	if err == nil {
		c.logits = slices.Concat(c.logits, logits.RawMatrix().Data, cosines.RawMatrix().Data)
		cosines.Zero() // which must not reach the next epoch
	}
	return err
}

func TestFixedFeaturesTrainAlikeOnTheirInnerProducts(t *testing.T) {
	samples, labels := vectors(1, 2*chunk+5, 300, 3, 0.1)
	others, _ := vectors(2, chunk+1, 300, 3, 0.1)
	for _, key := range []string{"known", ""} {
		others.Views[0].Key = key
		n := New(&ReLU{}, &Linear{Bias: true})
		n.Rate, n.Epochs, n.Decay, n.Schedule = 0.5, 5, 0.01, "cosine"
		run := func(wantsDual bool) []float64 {
			trainer, seen := trainerOf(t, n, samples, labels), &curve{samples: others}
			if _, isDual := trainer.learner.(*dual); isDual != wantsDual {
				t.Fatalf("the learner is %T", trainer.learner)
			}
			check(t, trainer.Run(t.Context(), models.Env{Observer: seen}, trainer.trained))
			return slices.Concat(seen.logits, trainer.trained.weights[0].Data, trainer.trained.weights[1].Data)
		}
		got := run(true)
		n.ClipValue = 1e9
		if want := run(false); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("the curve or the weights are off by %g", floats.Distance(got, want, 2))
		}
	}
	for _, layers := range []Layers{{&Dropout{Rate: 0.1}, &Linear{}}, {&Linear{Size: 200}, &Linear{}}} {
		if _, isDual := trainerOf(t, New(layers...), samples, labels).learner.(*dual); isDual {
			t.Errorf("the features after %T are taken for fixed", layers[0])
		}
	}
}

func TestInnerProductsInBlocks(t *testing.T) {
	samples, labels := vectors(1, 2*chunk+5, 9, 1, 1)
	samples.Views[0].Items[3].Zero()
	trained := trainerOf(t, New(&Linear{}), samples, labels).trained
	rows, err1 := trained.Embed(t.Context(), samples)
	cosines, err2 := trained.Match(t.Context(), samples)
	in, err3 := trained.read(t.Context(), samples)
	e, err4 := trained.open(t.Context(), in, true)
	check(t, errors.Join(err1, err2, err3, err4))
	got, err := e.innerProducts(t.Context(), e, 1)
	want := linalg.Gram(rows.T())
	if err != nil || !mat.EqualApprox(got, want, 1e-13) {
		t.Errorf("wrong inner products, or error %v", err)
	}
	got.Apply(func(i, j int, x float64) float64 { return x / max(1e-300, math.Sqrt(want.At(i, i)*want.At(j, j))) }, got)
	if !mat.EqualApprox(cosines, got, 1e-14) {
		t.Error("wrong cosines")
	}
}

func TestTheChosenRateFollowsTheUnitsAndFinishes(t *testing.T) {
	var chosen []float64
	for _, unit := range []float64{0.1, 1, 10} {
		samples, labels := vectors(1, 90, 20, 4, unit)
		trainer, heard := trainerOf(t, New(&Linear{}), samples, labels), new(modeltest.Recorder)
		check(t, trainer.Run(t.Context(), models.Env{Observer: heard}, trainer.trained))
		if last := heard.Losses[len(heard.Losses)-1]; last > 0.05 || len(heard.Losses) != 100 || len(heard.Notes) != 1 || !strings.HasPrefix(heard.Notes[0], "rate: ") {
			t.Errorf("unit %g: the loss ends at %g, with the notes %q", unit, last, heard.Notes)
		}
		chosen = append(chosen, trainer.peakRate)

		spelled := New(&Linear{})
		spelled.Rate = trainer.peakRate
		again, err := spelled.Train(t.Context(), models.Env{}, samples, labels, classes)
		if err != nil || !slices.Equal(again.weights[0].Data, trainer.trained.weights[0].Data) {
			t.Errorf("unit %g: the noted rate gives other weights, or error %v", unit, err)
		}
	}
	if !(chosen[0] > chosen[1] && chosen[1] > chosen[2]) {
		t.Errorf("the rates are %v", chosen)
	}
}

func TestATrainingFarFromDoneSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		distance, rate float64
		epochs         int
		schedule       string
		far            bool
	}{
		"finished":               {4, 0.3, 100, "", false},
		"levelled off on noise":  {0.5, 0.1, 100, "", false},
		"a rate that is too low": {4, 1e-6, 100, "", true},
		"the same, fading":       {4, 1e-6, 100, "cosine", true},
		"too few epochs":         {2, 0.01, 2, "", true},
	} {
		samples, labels := vectors(1, 90, 10, c.distance, 1)
		n, heard := New(&Linear{}), new(modeltest.Recorder)
		n.Rate, n.Epochs, n.Schedule = c.rate, c.epochs, c.schedule
		_, err := n.Train(t.Context(), models.Env{Observer: heard}, samples, labels, classes)
		if check(t, err); slices.Contains(heard.Notes, "the training stopped far from done") != c.far {
			t.Errorf("%s: the notes are %q", name, heard.Notes)
		}
	}
}
