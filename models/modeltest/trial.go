package modeltest

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
)

// trial is the input of one run. A clusterer sees only train.
type trial struct {
	train, test   models.Samples
	labels, truth []int
	classes       int
	// seed is added to the usual one.
	seed uint64
}

func newTrial(d Data) trial {
	in := trial{classes: d.Classes}
	in.train, in.labels = d.Draw(0)
	in.test, in.truth = d.Draw(1)
	return in
}

func (in trial) mapItems(change func(i int, item *mat.Dense) *mat.Dense) trial {
	in.train, in.test = mapItems(in.train, change), mapItems(in.test, change)
	return in
}

// answer is everything that a run gave.
type answer struct {
	labels                []int
	similarity, embedding *mat.Dense
	heard                 *Recorder
}

// subject is a model in one of its roles, on one form of sample.
type subject struct {
	model      models.Model
	form       models.Form
	clustering bool
}

// try runs a trial. An answer that breaks the contract fails the test; an error is returned.
func (s subject) try(ctx context.Context, t *testing.T, in trial, heard *Recorder) (out answer, err error) {
	t.Helper()
	out.heard = heard
	env := models.Env{Seed: 7 + in.seed, Observer: heard}
	n := in.train.Len()
	if s.clustering {
		out.labels, err = s.model.(models.Clusterer).Cluster(ctx, env, in.train, in.classes)
	} else {
		n = in.test.Len()
		err = s.classify(ctx, env, in, &out)
	}
	if err != nil {
		return out, err
	}
	outside := func(label int) bool { return label < 0 || !s.clustering && label >= in.classes }
	if len(out.labels) != n || slices.ContainsFunc(out.labels, outside) {
		t.Fatalf("the labels for %d samples in %d classes are %v", n, in.classes, out.labels)
	}
	for name, m := range map[string]*mat.Dense{"similarity": out.similarity, "embedding": out.embedding, "affinity": heard.Graph} {
		if m == nil {
			continue
		}
		if rows, cols := m.Dims(); rows != n || name != "embedding" && cols != n || !linalg.Finite(m) {
			t.Fatalf("the %s of %d samples is %d×%d; all finite: %t", name, n, rows, cols, linalg.Finite(m))
		}
	}
	return out, nil
}

func (s subject) classify(ctx context.Context, env models.Env, in trial, out *answer) error {
	predictor, err := s.model.(models.Classifier).Fit(ctx, env, in.train, in.labels, in.classes)
	if err != nil {
		return err
	}
	if out.labels, err = predictor.Predict(ctx, in.test); err != nil {
		return err
	}
	if embedder, ok := predictor.(models.Embedder); ok {
		if out.embedding, err = embedder.Embed(ctx, in.test); err != nil {
			return err
		}
	}
	if verifier, ok := s.model.(models.Verifier); ok && verifier.Verifies() {
		matcher, ok := predictor.(models.Matcher)
		if !ok {
			return fmt.Errorf("the model says that it verifies, but its predictor, a %T, is no Matcher", predictor)
		}
		out.similarity, err = matcher.Match(ctx, in.test)
	}
	return err
}

// must runs a trial that has to succeed.
func (s subject) must(ctx context.Context, t *testing.T, in trial) answer {
	t.Helper()
	out, err := s.try(ctx, t, in, new(Recorder))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// Recorder is an observer that keeps what it hears.
type Recorder struct {
	Notes      []string
	Stop       models.Stop
	Iterations int
	Losses     []float64
	Graph      *mat.Dense

	mu      sync.Mutex
	onEvent func()
}

func (r *Recorder) record(keep func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	keep()
	if r.onEvent != nil {
		r.onEvent()
	}
}

// Epoch keeps the loss.
func (r *Recorder) Epoch(_ context.Context, _, _ int, loss float64, _ models.Predictor) error {
	r.record(func() { r.Losses = append(r.Losses, loss) })
	return nil
}

// Stopped keeps the latest reason and count.
func (r *Recorder) Stopped(reason models.Stop, iterations int) {
	r.record(func() { r.Stop, r.Iterations = reason, iterations })
}

// Note keeps the text.
func (r *Recorder) Note(text string) { r.record(func() { r.Notes = append(r.Notes, text) }) }

// Affinity computes and keeps the graph.
func (r *Recorder) Affinity(graph func() *mat.Dense) { r.record(func() { r.Graph = graph() }) }
