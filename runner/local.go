package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"repro/runner/record"
)

// stageShare is the part of the memory budget, as one in so many, that shared stages may fill.
const stageShare = 4

// Local runs trials in this process, several at a time.
type Local struct{}

// Execute implements [Executor]. It stops the run if a record cannot be stored, since more work would be lost too.
func (Local) Execute(ctx context.Context, plan *Plan, trials []*Trial, progress Progress) error {
	group, working := errgroup.WithContext(plan.stages.Attach(ctx))
	group.SetLimit(plan.Options.Workers)
	memory := newBudget(plan.Options.Memory - plan.Options.Memory/stageShare)
	for _, t := range trials {
		if working.Err() != nil {
			break
		}
		group.Go(func() error {
			a := &attempt{Trial: t, plan: plan, progress: progress, memory: memory, sides: map[record.Side]any{}}
			return a.runAndStore(working)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (a *attempt) runAndStore(ctx context.Context) error {
	store := a.plan.Options.Store
	if rec := a.plan.Record(a.Trial); rec != nil {
		a.progress.Finish(a.Trial, Outcome{Record: rec, Reused: true})
		return nil
	}
	a.progress.Advance(a.Trial, 0)
	err := a.supervise(ctx)
	if err != nil && ctx.Err() != nil {
		return nil
	}
	if err == nil {
		if err := a.store(ctx); err != nil {
			return fmt.Errorf("storing the result of %s: %w", a.Trial, err)
		}
	}
	// After a time-out the checkpoint stays, so that the next run goes on from there.
	if !errors.Is(err, errTimeout) {
		_ = os.Remove(store.CheckpointPath(a.Key)) // most trials have none
	}
	outcome := Outcome{Err: err}
	if err == nil {
		outcome.Record = &a.record
	}
	a.progress.Finish(a.Trial, outcome)
	return nil
}

var errTimeout = errors.New("timed out")

// patience is how long a cancelled model may take to return before it is left behind.
const patience = 3 * time.Second

// supervise runs the trial so that neither a panic nor a model that ignores its context harms other trials.
func (a *attempt) supervise(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a.expire = cancel
	ended := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				ended <- panicError(cause)
			}
		}()
		ended <- a.run(ctx)
	}()
	select {
	case err := <-ended:
		if err == nil || ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		select {
		case <-ended:
		case <-time.After(patience):
		}
	}
	return context.Cause(ctx)
}

// budget admits work while its estimated memory fits.
type budget struct {
	total int64
	free  *semaphore.Weighted
}

func newBudget(bytes int64) budget {
	return budget{bytes, semaphore.NewWeighted(bytes)}
}

// reserve waits for memory. Work that needs more than the whole budget runs alone.
func (b budget) reserve(ctx context.Context, bytes int64) (release func(), err error) {
	bytes = min(max(bytes, 0), b.total)
	if err := b.free.Acquire(ctx, bytes); err != nil {
		return nil, err
	}
	return sync.OnceFunc(func() { b.free.Release(bytes) }), nil
}
