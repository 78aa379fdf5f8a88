package sgd

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
	"repro/models/modeltest"
)

// table serves fixed features, a row for each sample, and keeps the batches that were asked for.
type table struct {
	rows    *mat.Dense
	batches [][]int
}

func (t *table) Encode(batch []int) Matrix {
	t.batches = append(t.batches, slices.Clone(batch))
	features := Resize(new(Matrix), t.rows.RawMatrix().Cols, len(batch))
	for s, index := range batch {
		Dense(features).SetCol(s, t.rows.RawRowView(index))
	}
	return features
}

const classes = 3

// problem has more features than one slab.
func problem(n int) (data *table, head Matrix, labels []int) {
	const features = slab + 9
	rng := seed.Rand(1)
	data = &table{rows: mat.NewDense(n, features, nil)}
	data.rows.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, data.rows)
	for i := range n {
		labels = append(labels, i%classes)
	}
	return data, NewHead(models.Env{}, features, classes), labels
}

func run(ctx context.Context, options Options, env models.Env) (*table, Matrix, error) {
	data, head, labels := problem(11)
	return data, head, NewTrainer(options, data, head, labels).Run(ctx, env, nil)
}

func TestHeadGradientMatchesFiniteDifferences(t *testing.T) {
	data, head, labels := problem(5)
	stepFrom := func(w []float64) float64 {
		sum, err := NewTrainer(Options{Rate: 1}, data, Shaped(w, head.Rows, head.Cols), labels).Step([]int{4, 0, 2})
		if err != nil {
			t.Fatal(err)
		}
		return sum / 3
	}
	after := slices.Clone(head.Data)
	stepFrom(after)
	for _, i := range []int{0, 1, 400, len(after) - 1} {
		const h = 1e-6
		up, down := slices.Clone(head.Data), slices.Clone(head.Data)
		up[i], down[i] = up[i]+h, down[i]-h
		if got, want := head.Data[i]-after[i], (stepFrom(up)-stepFrom(down))/(2*h); !(math.Abs(got-want) < 1e-8) {
			t.Errorf("weight %d: gradient %g, but differences give %g", i, got, want)
		}
	}
}

func TestOptimizersMatchPyTorch(t *testing.T) {
	for name, want := range map[string]float64{Plain: 0.55, Momentum: 0.253, Adam: 0.7798487394007877} {
		w := Options{Optimizer: name}.Track(Shaped([]float64{1}, 1, 1))
		for i, gradient := range []float64{4, -1, 6} {
			Step{Rate: 0.1, Number: i + 1}.Descend(w, 0.5, []float64{gradient})
		}
		if math.Abs(w.Data[0]-want) > 1e-15 {
			t.Errorf("%s: %v, want %v", name, w.Data[0], want)
		}
	}
}

func TestEveryEpochVisitsEverySampleInANewOrder(t *testing.T) {
	var heard modeltest.Recorder
	data, _, err := run(t.Context(), Options{Rate: 0.1, Batch: 4, Epochs: 2}, models.Env{Observer: &heard})
	if err != nil || len(data.batches) != 6 || len(data.batches[2]) != 3 {
		t.Fatalf("batches %v, error %v", data.batches, err)
	}
	first, second := slices.Concat(data.batches[:3]...), slices.Concat(data.batches[3:]...)
	if slices.Equal(first, second) || !slices.Equal(slices.Sorted(slices.Values(second)), indices(0, 11)) {
		t.Errorf("orders %v and %v", first, second)
	}
	if len(heard.Losses) != 2 || heard.Losses[1] >= heard.Losses[0] {
		t.Errorf("losses %v", heard.Losses)
	}
}

func TestDivergenceEndsAtOnce(t *testing.T) {
	for _, batch := range []int{2, 11} {
		data, _, err := run(t.Context(), Options{Rate: 1e300, Batch: batch, Epochs: 9}, models.Env{})
		if !errors.Is(err, models.ErrDiverged) || len(slices.Concat(data.batches...)) > max(4, batch) {
			t.Errorf("error %v after the batches %v", err, data.batches)
		}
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

func TestResumingGivesTheSameBits(t *testing.T) {
	for _, optimizer := range []string{Plain, Momentum, Adam} {
		options, first := Options{Rate: 0.01, Batch: 4, Epochs: 3, Optimizer: optimizer}, new(store)
		_, want, err := run(t.Context(), options, models.Env{Checkpoints: first})
		if err != nil || len(first.saved) != 3 {
			t.Fatalf("%d checkpoints, error %v", len(first.saved), err)
		}
		for i, state := range first.saved {
			data, got, err := run(t.Context(), options, models.Env{Checkpoints: &store{resume: state}})
			if err != nil || !slices.Equal(got.Data, want.Data) || len(data.batches) != 3*(2-i) {
				t.Errorf("%s from epoch %d: %d batches, error %v", optimizer, i+1, len(data.batches), err)
			}
		}
		options.Epochs = 2
		for what, state := range map[string][]byte{"short": first.saved[0][:100], "late": first.saved[2]} {
			if _, _, err := run(t.Context(), options, models.Env{Checkpoints: &store{resume: state}}); err == nil {
				t.Errorf("%s resumed from a %s checkpoint", optimizer, what)
			}
		}
	}
}

func TestCancellationStopsBeforeTheNextBatch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if data, _, err := run(ctx, Defaults(), models.Env{}); !errors.Is(err, context.Canceled) || len(data.batches) > 0 {
		t.Errorf("error %v after %d batches", err, len(data.batches))
	}
}

func TestStiefelStepIsTheQRRetraction(t *testing.T) {
	const rows, cols = 2*panel + 3, 70
	rng := seed.Rand(2)
	for _, rate := range []float64{0.01, 1e6} {
		w := linalg.Transposed(linalg.RandomOrthonormal(rng, cols, rows))
		gradient := linalg.Mul(linalg.RandomOrthonormal(rng, rows, 2), linalg.RandomOrthonormal(rng, cols, 2).T())
		overlap := linalg.Mul(gradient, w.T())
		linalg.Symmetrize(overlap)
		moved := linalg.Mul(overlap, w)
		moved.Apply(func(i, j int, normal float64) float64 { return w.At(i, j) - rate*(gradient.At(i, j)-normal) }, moved)
		want, _ := linalg.QR(linalg.Transposed(moved))
		new(Stiefel).Descend(Step{Rate: rate}, Weights{Matrix: w.RawMatrix()}, gradient.RawMatrix())
		if !mat.EqualApprox(w, want.T(), 1e-8) || !mat.EqualApprox(linalg.Gram(w.T()), linalg.Identity(rows), 1e-14) {
			t.Errorf("rate %g: not the orthonormal factor", rate)
		}
	}
}

func TestPredictorInBlocks(t *testing.T) {
	const n = 2*Chunk + 5
	data, head, _ := problem(n)
	clear(data.rows.RawRowView(3))
	p := Predictor{head, func(context.Context, models.Samples) (Encoder, func(), error) { return data, func() {}, nil }}
	samples := models.Subspaces(make([]*mat.Dense, n))
	labels, err1 := p.Predict(t.Context(), samples)
	rows, err2 := p.Embed(t.Context(), samples)
	cosines, err3 := p.match(t.Context(), samples, Chunk)
	if err := errors.Join(err1, err2, err3); err != nil || !mat.Equal(rows, data.rows) {
		t.Fatalf("wrong embeddings, or error %v", err)
	}
	logits, products := linalg.Mul(rows, Dense(head)), linalg.Gram(rows.T())
	for i, label := range labels {
		if want := floats.MaxIdx(logits.RawRowView(i)); label != want {
			t.Errorf("sample %d: class %d, want %d", i, label, want)
		}
		for j := range n {
			want := products.At(i, j) / max(1e-300, math.Sqrt(products.At(i, i)*products.At(j, j)))
			if got := cosines.At(i, j); !(math.Abs(got-want) < 1e-14) {
				t.Fatalf("cosine (%d, %d) is %g, want %g", i, j, got, want)
			}
		}
	}
}
