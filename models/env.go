package models

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"repro/internal/memo"
	"repro/internal/seed"
)

// ErrDiverged is returned, wrapped, by a model whose numbers have stopped being finite.
var ErrDiverged = errors.New("diverged")

// Env is what a trial lends to a model. The zero value works: seed 0, nothing observed or kept.
type Env struct {
	// Seed is the only source of randomness. All models on one split get the same one.
	Seed uint64
	// Observer, if not nil, hears how the work goes.
	Observer Observer
	// Checkpoints, if not nil, keeps the state of a long training.
	Checkpoints Checkpoints
	// Log, if not nil, takes the output of a [Program], and keeps it beside the record.
	Log io.Writer
	// Origins describes the training samples. It is nil unless the model is [Curious].
	Origins *Origins
}

// Observer hears from a model at work.
type Observer interface {
	// Epoch is called after each epoch, counted from 1, with the mean training loss.
	// The predictor shows the present weights and is valid until Epoch returns. It is nil if the model has none to show.
	Epoch(ctx context.Context, epoch, epochs int, loss float64, now Predictor) error
	// Stopped is called when an iterative solver ends.
	Stopped(reason Stop, iterations int)
	// Note records a fact that should travel with the score, such as a value chosen from the data.
	Note(text string)
	// Affinity offers the n×n graph behind a clustering. The matrix is only computed if wanted.
	Affinity(graph func() *mat.Dense)
}

// Sceptic is an Observer that also hears when a score will mean nothing. See [Env.Meaningless].
type Sceptic interface {
	Meaningless(reason string)
}

// Checkpoints stores the latest state of one trial's training.
type Checkpoints interface {
	// Restore passes the stored state to read, and reports false if there is no intact one.
	Restore(read func(io.Reader) error) (bool, error)
	// Offer is called whenever the state could be saved. It calls write only if a save is due.
	Offer(write func(io.Writer) error) error
}

// Stop says why an iteration ended.
type Stop string

// The reasons for stopping.
const (
	Converged      Stop = "converged"
	IterationLimit Stop = "iteration limit"
	Stalled        Stop = "no further progress"
)

// Rand returns the random stream for a purpose, such as "initialisation" or "shuffling".
// Indices, such as an epoch, select independent streams.
func (e Env) Rand(purpose string, indices ...int) *rand.Rand {
	return seed.Rand(seed.Derive(e.Seed, purpose, indices...))
}

// Watch returns the observer, or one that ignores everything.
func (e Env) Watch() Observer {
	if e.Observer == nil {
		return Unobserved{}
	}
	return e.Observer
}

// Meaningless says that the trial's scores will tell nothing about the method, as when a training
// stopped far from done. Reports mark such a cell, and let it win no bold and decide no claim.
// The reason is printed under the table, so keep it to a few words, and free of numbers that
// differ from split to split. An observer that is no [Sceptic] gets it as a note.
func (e Env) Meaningless(reason string) {
	if sceptic, ok := e.Observer.(Sceptic); ok {
		sceptic.Meaningless(reason)
	} else {
		e.Watch().Note(reason)
	}
}

// Unobserved is an Observer that ignores everything. Embed it to hear only some events.
type Unobserved struct{}

// Epoch does nothing.
func (Unobserved) Epoch(context.Context, int, int, float64, Predictor) error { return nil }

// Stopped does nothing.
func (Unobserved) Stopped(Stop, int) {}

// Note does nothing.
func (Unobserved) Note(string) {}

// Affinity does nothing.
func (Unobserved) Affinity(func() *mat.Dense) {}

// Share computes a stage once for all the trials of a run that need it. The data key is a
// [View.Key] or [Samples.Key]; stage names the computation and every option that affects it.
// With an empty data key, or outside a run, it just computes. The result must not be changed.
//
// Only one trial runs compute, so it must not use that trial's seed or observer.
// The least recently used results are dropped when their sizes, in bytes, exceed the run's budget.
func Share[T any](ctx context.Context, dataKey, stage string, compute func() (value T, bytes int64, err error)) (T, error) {
	if dataKey == "" {
		value, _, err := compute()
		return value, err
	}
	return memo.Do(ctx, dataKey+"/"+stage, compute)
}
