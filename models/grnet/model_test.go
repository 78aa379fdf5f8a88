package grnet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/must"
	"repro/internal/seed"
	"repro/internal/strictyaml"
	"repro/models"
	"repro/models/modeltest"
	"repro/nn"
)

// variants change a small two-block network in every way that takes another path.
var variants = map[string]func(*Model){
	"psd":              func(*Model) {},
	"0block":           func(m *Model) { m.Dims = []int{} },
	"stiefel momentum": func(m *Model) { m.Update, m.Optimizer = UpdateStiefel, nn.Momentum },
	"euclidean adam":   func(m *Model) { m.Update, m.Optimizer = UpdateEuclidean, nn.Adam },
	"frozen":           func(m *Model) { m.Update = UpdateFrozen },
	"across":           func(m *Model) { m.Pooling, m.Filters = PoolAcross, 16 },
	"no projmap":       func(m *Model) { m.ProjMap = false },
	"no normalisation": func(m *Model) { m.ReOrth, m.OrthMap = false, false },
	"layers":           func(m *Model) { m.Form, m.Optimizer = FormLayers, nn.Adam },
}

func small() *Model {
	m := New()
	m.Dims, m.Filters, m.Epochs, m.Batch = []int{20, 8}, 4, 3, 9
	return m
}

func eachVariant(t *testing.T, test func(*testing.T, *Model)) {
	for name, change := range variants {
		m := small()
		change(m)
		t.Run(name, func(t *testing.T) { test(t, m) })
	}
}

func smallData() (models.Samples, []int) {
	bases, labels := clusters(1, 15, 25, 3, 3)
	return models.Subspaces(bases), labels
}

func trained(t *testing.T, m *Model, env models.Env) *Network {
	t.Helper()
	samples, labels := smallData()
	network, err := m.Train(t.Context(), env, samples, labels, 3)
	must.Succeed(t, err)
	return network
}

func saved(t *testing.T, n *Network) []byte {
	t.Helper()
	var file bytes.Buffer
	must.Succeed(t, n.Save(&file))
	return file.Bytes()
}

func TestConformance(t *testing.T) {
	m := New()
	m.Pooling, m.Filters, m.Epochs, m.Rate = PoolAcross, 4, 20, 0.3
	modeltest.Run(t, m)
}

// witness embeds samples after each epoch, and keeps every checkpoint.
type witness struct {
	models.Unobserved
	embeddings *mat.Dense
	resume     []byte
	states     [][]byte
	epochs     int
}

func (w *witness) Epoch(ctx context.Context, _, _ int, _ float64, now models.Predictor) (err error) {
	samples, _ := smallData()
	w.epochs++
	w.embeddings, err = now.(models.Embedder).Embed(ctx, samples)
	return err
}

func (w *witness) Restore(read func(io.Reader) error) (bool, error) {
	if w.resume == nil {
		return false, nil
	}
	return true, read(bytes.NewReader(w.resume))
}

func (w *witness) Offer(write func(io.Writer) error) error {
	state := new(bytes.Buffer)
	err := write(state)
	w.states = append(w.states, state.Bytes())
	return err
}

func TestObservingAndResumingChangeNoBit(t *testing.T) {
	eachVariant(t, func(t *testing.T, m *Model) {
		want, w := trained(t, m, models.Env{}), new(witness)
		if !bytes.Equal(saved(t, trained(t, m, models.Env{Observer: w, Checkpoints: w})), saved(t, want)) {
			t.Error("the observer changed the weights")
		}
		samples, _ := smallData()
		final, err := want.Embed(t.Context(), samples)
		must.Succeed(t, err)
		near(t, "what the last epoch showed", w.embeddings.RawMatrix().Data, final.RawMatrix().Data, 1e-11)
		// A training that starts again at a lower rate has more epochs than m.Epochs.
		if len(w.states) != w.epochs || w.epochs < m.Epochs {
			t.Fatalf("%d checkpoints after %d epochs", len(w.states), w.epochs)
		}
		for i, state := range w.states {
			if !bytes.Equal(saved(t, trained(t, m, models.Env{Checkpoints: &witness{resume: state}})), saved(t, want)) {
				t.Errorf("resuming after epoch %d changed the weights", i+1)
			}
		}
	})
}

func TestAnyNumberOfCoresGivesTheSameBits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	eachVariant(t, func(t *testing.T, m *Model) {
		runtime.GOMAXPROCS(1)
		want := saved(t, trained(t, m, models.Env{}))
		runtime.GOMAXPROCS(7)
		if !bytes.Equal(saved(t, trained(t, m, models.Env{})), want) {
			t.Error("7 cores give other weights than 1")
		}
	})
}

func TestAHugeRateDiverges(t *testing.T) {
	eachVariant(t, func(t *testing.T, m *Model) {
		samples, labels := smallData()
		var heard modeltest.Recorder
		m.Rate = 1e300
		if _, err := m.Fit(t.Context(), models.Env{Observer: &heard}, samples, labels, 3); !errors.Is(err, models.ErrDiverged) || len(heard.Losses) > 0 {
			t.Errorf("error %v after the losses %v", err, heard.Losses)
		}
	})
}

func TestTheChoiceOfBasisDoesNotMatter(t *testing.T) {
	eachVariant(t, func(t *testing.T, m *Model) {
		network, rng := trained(t, m, models.Env{}), seed.Rand(3)
		samples, _ := smallData()
		want, err := network.Embed(t.Context(), samples)
		must.Succeed(t, err)
		for i, x := range samples.Views[0].Items {
			samples.Views[0].Items[i] = linalg.Mul(x, linalg.RandomOrthonormal(rng, 3, 3))
		}
		got, err := network.Embed(t.Context(), samples)
		must.Succeed(t, err)
		near(t, "embeddings", got.RawMatrix().Data, want.RawMatrix().Data, 1e-10)
	})
}

func shapeOf(dim, order int) models.Shape {
	return models.Shape{Form: models.Subspace, Samples: 1747, Classes: 7, Views: []models.ViewShape{{Rows: dim, Cols: order}}}
}

func TestDefaultDimsFitAnyData(t *testing.T) {
	m := New()
	for _, m.Pooling = range []string{PoolAcross, PoolNone, PoolWithin} {
		for dim := 1; dim < 130; dim++ {
			for order := 1; order <= dim; order++ {
				_, err := m.architecture(shapeOf(dim, order))
				if must.Succeed(t, err); dim < 12 {
					must.Succeed(t, m.Check(shapeOf(dim, order)))
				}
			}
		}
	}
	for dim, want := range map[int][]int{400: {100}, 93: {62}, 23: {22}, 21: {}} {
		if a, _ := m.architecture(shapeOf(dim, 10)); !slices.Equal(a.Dims, want) {
			t.Errorf("dimension %d: dims %v, want %v", dim, a.Dims, want)
		}
	}
}

func TestBadInputIsExplained(t *testing.T) {
	type call struct {
		*Model
		bases  []*mat.Dense
		labels []int
	}
	for want, spoil := range map[string]func(c *call){
		"block 1 gets 25 dimensions":     func(c *call) { c.Dims = []int{26} },
		"block 2 gets 10 dimensions":     func(c *call) { c.Dims = []int{20, 12} },
		"9 must be even":                 func(c *call) { c.Dims = []int{20, 9} },
		"subspaces of order 3":           func(c *call) { c.Dims = []int{20, 6} },
		"4 filters do not suit 2 blocks": func(c *call) { c.Pooling = PoolAcross },
		"1 filters do not suit 1 blocks": func(c *call) { c.Pooling, c.Dims, c.Filters = PoolAcross, nil, 1 },
		"needs OrthMap":                  func(c *call) { c.Pooling, c.OrthMap = PoolAcross, false },
		"dims":                           func(c *call) { c.Dims = []int{-2} },
		"update":                         func(c *call) { c.Update = "newton" },
		"pooling":                        func(c *call) { c.Pooling = "max" },
		"optimizer":                      func(c *call) { c.Optimizer = "" },
		"batch":                          func(c *call) { c.Batch = 0 },
		"rate:":                          func(c *call) { c.Rate = math.NaN() },
		"must be at least 1":             func(c *call) { *c.Model = Model{} },
		`no view "left"`:                 func(c *call) { c.View = "left" },
		"label 3":                        func(c *call) { c.labels[4] = 3 },
		"14 labels":                      func(c *call) { c.labels = c.labels[1:] },
		"NaN":                            func(c *call) { c.bases[2].Set(1, 1, math.NaN()) },
		"24×3":                           func(c *call) { c.bases[2] = mat.NewDense(24, 3, nil) },
		"sample 3 are not orthonormal":   func(c *call) { c.bases[2].Scale(2, c.bases[2]) },
		"dimension × order":              func(c *call) { copy(c.bases, slices.Repeat([]*mat.Dense{linalg.Transposed(c.bases[0])}, 15)) },
	} {
		samples, labels := smallData()
		c := call{small(), samples.Views[0].Items, labels}
		spoil(&c)
		if p, err := c.Fit(t.Context(), models.Env{}, samples, c.labels, 3); p != nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
	if err := New().Check(shapeOf(1e6, 10)); !errors.Is(err, models.ErrUnsuitable) {
		t.Errorf("a million dimensions: %v", err)
	}
}

func TestMemoryCoversWhatTrainingAllocates(t *testing.T) {
	bases, labels := clusters(1, 30, 93, 10, 7)
	bases, labels = slices.Repeat(bases, 10), slices.Repeat(labels, 10)
	m, samples := New(), models.Subspaces(bases)
	m.Epochs, m.Dims = 1, []int{80, 30}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := m.Train(t.Context(), models.Env{}, samples, labels, 7)
	must.Succeed(t, err)
	runtime.ReadMemStats(&after)
	if used, estimate := int64(after.TotalAlloc-before.TotalAlloc), m.Memory(samples.Shape(7)); used > 2*estimate || estimate > 4*used {
		t.Errorf("allocated %d bytes, estimated %d", used, estimate)
	}
}

func TestThePresetIsItsLayers(t *testing.T) {
	layered := nn.New()
	must.Succeed(t, strictyaml.Unmarshal([]byte("{epochs: 3, batch: 9, layers: [{frmap: {rows: 20, channels: 4}}, reorth, projmap, projpool, orthmap, "+
		"{frmap: {rows: 8}}, reorth, projmap, projpool, orthmap, projmap, linear]}"), layered))
	samples, labels := smallData()
	env := models.Env{Seed: 5}
	got, err := layered.Train(t.Context(), env, samples, labels, 3)
	must.Succeed(t, err)
	for i, want := range trained(t, small(), env).weights {
		if !slices.Equal(got.Weights()[i].Data, want.Data) {
			t.Errorf("%s differs", want.Name)
		}
	}
}

// The losses are those of the first release, whose stored scores come from the same random streams.
func TestTheSeedGivesTheReleasedTraining(t *testing.T) {
	m, heard := small(), new(modeltest.Recorder)
	m.Rate = 0.01
	trained(t, m, models.Env{Seed: 5, Observer: heard})
	near(t, "losses", heard.Losses, []float64{1.0956432109429852, 1.0903061391335527, 1.084751359277626}, 1e-12)
}
