package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"repro/runner/record"
)

// Shard selects part Index, counted from 1, of Count. The zero value selects everything.
type Shard struct {
	Index, Count int
}

// Run executes the shard's trials that have no record, and stores the manifest with
// their counts and failures. A trial that fails is not an error of the run.
func (p *Plan) Run(ctx context.Context, executor Executor, shard Shard) error {
	run := p.Manifest
	run.Started = time.Now().UTC()
	run.ID, run.Machine, run.Commit = record.NewRunID(run.Started), thisMachine(), gitCommit(ctx, p.Experiment.Source.Dir)

	// Shards divide all trials, not the pending ones, so they agree whenever each starts.
	var pending []*Trial
	for i, t := range p.Trials {
		switch {
		case shard.Count > 0 && i%shard.Count != shard.Index-1:
		case t.Stored:
			run.Counts.Reused++
		default:
			pending = append(pending, t)
		}
	}
	if err := p.Options.Store.PutManifest(run); err != nil {
		return fmt.Errorf("storing the run: %w", err)
	}
	p.Options.Progress.Begin(pending, run.Counts.Reused)
	if len(pending) == 0 {
		return nil
	}

	progress := newTally(p.Options.Progress, &run.Counts)
	err := executor.Execute(ctx, p, pending, progress)
	for i, cell := range run.Cells {
		run.Cells[i].Failures = progress.failuresOf(cell.Keys)
	}
	return errors.Join(err, p.Options.Store.PutManifest(run))
}

// tally counts outcomes on their way to the user.
type tally struct {
	Progress
	mu       sync.Mutex
	counts   *record.Counts
	failures map[string]string
}

func newTally(progress Progress, counts *record.Counts) *tally {
	return &tally{Progress: progress, counts: counts, failures: map[string]string{}}
}

func (t *tally) Finish(trial *Trial, outcome Outcome) {
	t.mu.Lock()
	if outcome.Count(t.counts); outcome.Err != nil {
		t.failures[trial.Key] = outcome.Err.Error()
	}
	t.mu.Unlock()
	t.Progress.Finish(trial, outcome)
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
