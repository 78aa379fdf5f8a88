package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"repro/experiments"
	"repro/internal/words"
	"repro/runner/record"
)

// Executor runs trials somewhere.
type Executor interface {
	// Execute stores a record for each trial that succeeds, and tells progress of each that
	// ends. Its error is for what stops the whole run, not for a trial that fails.
	Execute(ctx context.Context, plan *Plan, trials []*Trial, progress Progress) error
}

// Shard selects part Index, counted from 1, of Count. The zero value selects everything.
type Shard struct {
	Index, Count int
}

// Run executes the shard's trials that have no record, and stores the manifest with
// their counts and failures. A trial that fails is not an error of the run.
func (p *Plan) Run(ctx context.Context, executor Executor, shard Shard) error {
	run, store := p.Manifest, p.Options.Store
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	progress := newTally(p.Options.Progress, &run.Counts)
	if p.Options.FailFast {
		progress.onFailure = func() { stop(errFailedFast) }
	}

	run.Started = time.Now().UTC()
	run.ID = record.NewRunID(run.Started)

	// Shards divide all trials, not the pending ones, so they agree whenever each starts.
	var pending []*Trial
	for i, t := range p.Trials {
		switch {
		case shard.Count > 0 && i%shard.Count != shard.Index-1:
			if t.runsProgram() && !t.Stored {
				p.fileUnder(t, store.AwaitedKey(t.Key))
			}
		case t.Stored:
			run.Counts.Reused++
			progress.done = append(progress.done, t)
		default:
			if pending = append(pending, t); t.runsProgram() {
				p.fileUnder(t, record.KeyInRun(t.Key, run.ID))
			}
			store.ClearFailure(t.Key)
		}
	}
	if err := p.begin(ctx, len(pending) > 0); err != nil {
		return fmt.Errorf("storing the run: %w", err)
	}
	p.Options.Progress.Begin(pending, run.Counts.Reused)
	if len(pending) == 0 {
		return progress.lost(store)
	}

	go keepTouching(ctx, store, run.Experiment, run.ID)
	err := executor.Execute(ctx, p, pending, progress)
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), errFailedFast) {
		err = nil
	}
	p.updateKeys()
	store.Settle(run)
	for i, cell := range run.Cells {
		run.Cells[i].Failures = progress.failuresOf(cell.Keys)
	}
	run.Running = false
	return errors.Join(err, store.PutManifest(run), progress.lost(store))
}

var errFailedFast = errors.New("another trial failed")

// begin stores the manifest of a run that is about to start.
func (p *Plan) begin(ctx context.Context, hasWork bool) error {
	run, store := p.Manifest, p.Options.Store
	if err := os.MkdirAll(store.Dir(), 0o777); err != nil {
		return err
	}
	p.updateKeys()
	run.Running, run.Origin = hasWork, Origin(store, p.Experiment.Source)
	run.Machine = thisMachine()
	if !p.Options.Foreign {
		run.Commit, run.Modified = gitState(ctx, p.Experiment.Source)
	}
	return store.PutManifest(run)
}

// Origin says which project an experiment's runs belong to in a store. A shipped experiment belongs to none.
func Origin(store *record.Store, source experiments.Source) record.Origin {
	if shipped, err := experiments.FindShipped(source.File); err == nil && bytes.Equal(shipped.Text, source.Text) {
		return record.Origin{}
	}
	return store.OriginOf(source.Dir, source.File, source.Text)
}

func keepTouching(ctx context.Context, store *record.Store, experiment, id string) {
	for hourly := time.Tick(time.Hour); ; {
		select {
		case <-ctx.Done():
			return
		case <-hourly:
			store.Touch(experiment, id)
		}
	}
}

// tally counts outcomes on their way to the user.
type tally struct {
	Progress
	mu       sync.Mutex
	counts   *record.Counts
	failures map[string]string
	// done lists the trials that should have a record.
	done      []*Trial
	onFailure func()
}

func newTally(progress Progress, counts *record.Counts) *tally {
	return &tally{Progress: progress, counts: counts, failures: map[string]string{}, onFailure: func() {}}
}

func (t *tally) Finish(trial *Trial, outcome Outcome) {
	t.mu.Lock()
	if outcome.Count(t.counts); outcome.Err != nil {
		t.failures[trial.Key] = outcome.Err.Error()
		t.onFailure()
	} else {
		t.done = append(t.done, trial)
	}
	t.mu.Unlock()
	t.Progress.Finish(trial, outcome)
}

// lost returns an error if records have gone from the store while the run went on.
func (t *tally) lost(store *record.Store) error {
	gone := slices.DeleteFunc(t.done, func(trial *Trial) bool { return store.Has(trial.Key) })
	if len(gone) == 0 {
		return nil
	}
	return fmt.Errorf("%s went missing from %s during the run, such as that of %s; run again to redo them",
		words.Count(len(gone), "record"), store.Dir(), gone[0])
}

func (t *tally) failuresOf(keys []string) map[int]string {
	bySplit := map[int]string{}
	for split, key := range keys {
		if failure, ok := t.failures[key]; ok {
			bySplit[split] = failure
		}
	}
	return bySplit
}
