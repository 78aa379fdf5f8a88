package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"repro/models"
	"repro/runner/record"
)

// stageShare is the part of the memory budget, as one in so many, that shared stages may fill.
const stageShare = 4

// Local runs trials in this process, several at a time.
type Local struct{}

// Execute implements [Executor]. It stops the run if a record cannot be stored, since more work would be lost too.
func (Local) Execute(ctx context.Context, plan *Plan, trials []*Trial, progress Progress) error {
	memory := newBudget(plan.Options.Memory - plan.Options.Memory/stageShare)
	err := schedule(plan.stages.Attach(ctx), trials, plan.Options.Workers, func(ctx context.Context, t *Trial, leave func()) error {
		a := &attempt{Trial: t, plan: plan, progress: progress, memory: memory, sides: map[record.Side]any{}}
		a.log = &trialLog{path: plan.Options.Store.LogPath(t.Key)}
		return a.runAndStore(ctx, leave)
	})
	return cmp.Or(err, ctx.Err())
}

func (a *attempt) runAndStore(ctx context.Context, leaveWorker func()) error {
	if ctx.Err() != nil {
		return nil // the run ended while this trial waited for a worker
	}
	store := a.plan.Options.Store
	// Another run may have stored the record meanwhile. That of a program only counts under this run's own key,
	// since any other may be one that the plan found out of date.
	if rec := a.plan.Record(a.Trial); rec != nil && (!a.runsProgram() || record.RunOf(a.Key) != "") {
		a.progress.Finish(a.Trial, Outcome{Record: rec, Reused: true})
		return nil
	}
	a.progress.Advance(a.Trial, 0)
	err := a.log.close(a.supervise(ctx))
	if err != nil && ctx.Err() != nil {
		return nil
	}
	if err == nil {
		leaveWorker()
		if err := a.store(ctx); err != nil {
			return fmt.Errorf("storing the result of %s: %w", a.Trial, err)
		}
	}
	// After a time-out the checkpoint stays, so that the next run goes on from there.
	if !errors.Is(err, errTimeout) && !errors.Is(err, models.ErrCutShort) {
		_ = os.Remove(store.CheckpointPath(a.Key)) // most trials have none
	}
	outcome := Outcome{Err: err}
	if err == nil {
		outcome.Record = &a.record
	} else if err := store.PutFailure(a.Key, err); err != nil {
		a.progress.Log(fmt.Sprintf("could not note the failure of %s: %v", a.Trial, err))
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
