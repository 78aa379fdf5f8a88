// Package modeltest checks that a model keeps the contract of package models.
// Every type that ships passes it, and so should one of your own:
//
//	func TestConformance(t *testing.T) { modeltest.Run(t, &MyModel{}) }
package modeltest

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/memo"
	"repro/internal/metrics"
	"repro/internal/seed"
	"repro/internal/simd"
	"repro/internal/strictyaml"
	"repro/models"
)

// Run checks the model as a classifier and as a clusterer, whichever it is, on every form that it
// accepts. Its options must suit the [Easy] data. Run changes GOMAXPROCS and the kernels for a while, so it
// does not belong in a parallel test.
func Run(t *testing.T, model models.Model) { forEachRole(t, model, subject.check) }

// RunRefusals checks that the model returns an error for input that an experiment never
// gives it, but a Go caller might: NaN, mismatched sizes, labels out of range.
func RunRefusals(t *testing.T, model models.Model) { forEachRole(t, model, subject.checkRefusals) }

func forEachRole(t *testing.T, model models.Model, check func(subject, *testing.T)) {
	_, classifies := model.(models.Classifier)
	_, clusters := model.(models.Clusterer)
	if !classifies && !clusters || len(model.Accepts()) == 0 {
		t.Fatalf("%T must be a Classifier or a Clusterer, and accept some form", model)
	}
	for _, form := range model.Accepts() {
		if classifies {
			t.Run("classifying "+string(form), func(t *testing.T) { check(subject{model, form, false}, t) })
		}
		if clusters {
			t.Run("clustering "+string(form), func(t *testing.T) { check(subject{model, form, true}, t) })
		}
	}
}

func (s subject) check(t *testing.T) {
	in := newTrial(Easy(s.form))
	options := strictyaml.Plain(s.model)
	polls := cancelAtPoll(t, math.MaxInt64)
	first := s.must(polls, t, in)

	t.Run("accuracy", func(t *testing.T) { s.checkAccuracy(t, in, first) })
	t.Run("determinism", func(t *testing.T) { s.checkDeterminism(t, in, first) })
	if seedless, ok := s.model.(models.Seedless); ok && seedless.Deterministic() {
		t.Run("another seed", func(t *testing.T) {
			reseeded := in
			reseeded.seed++
			if !reflect.DeepEqual(s.must(t.Context(), t, reseeded), first) {
				t.Error("the model says that it is deterministic, but another seed changed its answer")
			}
		})
	}
	if simd.Wide {
		t.Run("kernel sets", func(t *testing.T) { s.checkKernelSets(t, in, first) })
	}
	if s.form == models.Subspace {
		t.Run("choice of basis", func(t *testing.T) { s.checkInvariance(t, in, first) })
	}
	t.Run("cancellation", func(t *testing.T) { s.checkCancellation(t, in, polls.count.Load()) })
	t.Run("degenerate input", s.checkDegenerate)
	t.Run("input unchanged", func(t *testing.T) {
		if !reflect.DeepEqual(in, newTrial(Easy(s.form))) {
			t.Error("the model changed its samples or labels")
		}
		if after := strictyaml.Plain(s.model); !reflect.DeepEqual(options, after) {
			t.Errorf("the options changed from %v to %v", options, after)
		}
	})
}

func (s subject) checkAccuracy(t *testing.T, in trial, out answer) {
	score, truth := metrics.Classification, in.truth
	if s.clustering {
		score, truth = metrics.Clustering, in.labels
	}
	if accuracy := score(truth, out.labels)[metrics.Accuracy]; accuracy < 0.9 {
		t.Errorf("the accuracy on easy data is %.2f", accuracy)
	}
	if out.similarity != nil {
		right := 0
		for i, label := range truth {
			others := mat.Row(nil, i, out.similarity)
			others[i] = math.Inf(-1)
			if truth[slices.Index(others, slices.Max(others))] == label {
				right++
			}
		}
		if right < len(truth)*9/10 {
			t.Errorf("only %d of %d samples match one of their own class best", right, len(truth))
		}
	}
	if sizer, ok := s.model.(models.Sizer); ok && sizer.Memory(in.train.Shape(in.classes)) <= 0 {
		t.Error("the estimate of memory is not positive")
	}
}

// checkDeterminism runs twice within one memo, so that the second run takes every shared
// stage from the first, and must still tell its observer the same.
func (s subject) checkDeterminism(t *testing.T, in trial, first answer) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	ctx := memo.With(t.Context(), 1<<30)
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		again := s.must(ctx, t, in)
		if !reflect.DeepEqual(again, first) {
			t.Errorf("with %d cores and shared stages, the answer or what the observer heard is not bit for bit the same:\n%v %q\n%v %q",
				cores, first.labels, first.heard.Notes, again.labels, again.heard.Notes)
		}
		clear(again.labels) // which must not reach a shared stage
	}
}

// checkKernelSets runs the AVX2 kernels on a machine whose first answer came from those for AVX-512.
func (s subject) checkKernelSets(t *testing.T, in trial, first answer) {
	simd.Wide = false
	defer func() { simd.Wide = true }()
	if !reflect.DeepEqual(s.must(t.Context(), t, in), first) {
		t.Error("the answer or what the observer heard is not bit for bit the same without AVX-512")
	}
}

func (s subject) checkInvariance(t *testing.T, in trial, first answer) {
	rng := seed.Rand(2)
	rotated := s.must(t.Context(), t, in.mapItems(func(_ int, basis *mat.Dense) *mat.Dense {
		_, q := basis.Dims()
		return linalg.Mul(basis, linalg.RandomOrthonormal(rng, q, q))
	}))
	if s.clustering && metrics.Clustering(first.labels, rotated.labels)[metrics.Accuracy] != 1 ||
		!s.clustering && !slices.Equal(first.labels, rotated.labels) {
		t.Errorf("other bases of the same subspaces changed the labels:\n%v\n%v", first.labels, rotated.labels)
	}
	if first.similarity != nil && !mat.EqualApprox(first.similarity, rotated.similarity, 1e-5) {
		t.Error("other bases of the same subspaces changed the similarities")
	}
}

// pollCounter is a context that is cancelled when its Err has been called often enough.
// That lands a cancellation in the middle of a computation without a clock.
type pollCounter struct {
	context.Context
	cancel context.CancelFunc
	limit  int64
	count  atomic.Int64
}

func cancelAtPoll(t *testing.T, limit int64) *pollCounter {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return &pollCounter{Context: ctx, cancel: cancel, limit: limit}
}

func (c *pollCounter) Err() error {
	if c.count.Add(1) >= c.limit {
		c.cancel()
	}
	return c.Context.Err()
}

func (s subject) checkCancellation(t *testing.T, in trial, polls int64) {
	for _, limit := range []int64{0, polls / 10, polls / 2} {
		ctx := cancelAtPoll(t, limit)
		if limit == 0 {
			ctx.cancel()
		}
		if _, err := s.try(ctx, t, in, new(Recorder)); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled at look %d of %d at the context, the model returned the error %v", limit, polls, err)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	heard := &Recorder{onEvent: cancel}
	_, err := s.try(ctx, t, in, heard)
	// A clusterer may have finished by the time that it reports. A classifier has yet to predict.
	mayFinish := s.clustering || ctx.Err() == nil
	if !errors.Is(err, context.Canceled) && (err != nil || !mayFinish) || len(heard.Losses) > 1 {
		t.Errorf("cancelled by its observer, the model ran %d epochs and returned the error %v", len(heard.Losses), err)
	}
}
