package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"repro/runner"
)

// Polls start quick, for short jobs, and slow down to spare the controller.
const (
	firstPoll, slowestPoll = 500 * time.Millisecond, 20 * time.Second
	// diskDelay is how long a network disk may take to show a node's files; NFS caches folders for a minute.
	diskDelay = 70 * time.Second
)

// watch follows array tasks through the store and the queue.
type watch struct {
	plan     *runner.Plan
	progress runner.Progress
	tasks    []*task
}

type task struct {
	job   *job
	index int
	// open lists the trials that have no outcome yet.
	open    []*runner.Trial
	started bool
	ended   time.Time
}

func (t *task) id() taskID { return taskID{t.job.name(), t.index} }

// adopt watches the live tasks of earlier jobs that hold some of the trials, and returns the other trials.
func (w *watch) adopt(ctx context.Context, jobsDir string, trials []*runner.Trial) ([]*runner.Trial, error) {
	folders, _ := os.ReadDir(jobsDir)
	var names []string
	for _, folder := range folders {
		names = append(names, jobName(folder.Name()))
	}
	if len(names) == 0 {
		return trials, nil
	}
	states, err := queue(ctx, names)
	if err != nil {
		return nil, err
	}
	unclaimed := map[string]*runner.Trial{}
	for _, t := range trials {
		unclaimed[t.Key] = t
	}
	for _, folder := range folders {
		j, err := readJob(filepath.Join(jobsDir, folder.Name()))
		if err != nil {
			continue // not a job of ours, or one still being written
		}
		w.claim(j, states, unclaimed)
	}
	if adopted := len(trials) - len(unclaimed); adopted > 0 {
		w.progress.Log(fmt.Sprintf("%d trials are already with Slurm, in jobs that an interrupt will leave running", adopted))
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t *runner.Trial) bool { return unclaimed[t.Key] == nil }), nil
}

func (w *watch) claim(j *job, states map[taskID]state, unclaimed map[string]*runner.Trial) {
	for index, keys := range j.Tasks {
		t := &task{job: j, index: index}
		// A cancelled task lingers as COMPLETING, but will store nothing more.
		if s := states[t.id()]; s.ended() || s == "COMPLETING" {
			continue
		}
		for _, key := range keys {
			if trial := unclaimed[key]; trial != nil {
				t.open = append(t.open, trial)
				delete(unclaimed, key)
			}
		}
		if len(t.open) > 0 {
			w.tasks = append(w.tasks, t)
		}
	}
}

func (w *watch) untilDone(ctx context.Context) error {
	for pause := firstPoll; len(w.tasks) > 0; pause = min(pause*11/10, slowestPoll) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		var names []string
		for _, t := range w.tasks {
			names = append(names, t.job.name())
		}
		states, err := queue(ctx, slices.Compact(names))
		if err != nil {
			if ctx.Err() == nil {
				w.progress.Log(err.Error() + "; trying again") // a controller may be down for a while
			}
			continue
		}
		w.tasks = slices.DeleteFunc(w.tasks, func(t *task) bool {
			w.update(t, states[t.id()])
			return len(t.open) == 0
		})
	}
	return nil
}

// update reports the trials of a task that have ended, and fails the rest if the task has.
func (w *watch) update(t *task, s state) {
	if s == pending {
		return
	}
	if !t.started {
		t.started = true
		w.progress.Advance(t.open[0], 0)
	}
	failures := readFailures(t.job.failuresPath(t.index))
	t.open = slices.DeleteFunc(t.open, func(trial *runner.Trial) bool {
		rec := w.plan.Record(trial)
		switch message, failed := failures[trial.Key]; {
		case failed:
			w.progress.Finish(trial, runner.Outcome{Err: errors.New(message)})
		case rec != nil:
			w.progress.Finish(trial, runner.Outcome{Record: rec})
		default:
			return false
		}
		return true
	})

	switch {
	case !s.ended():
		t.ended = time.Time{} // it may have been requeued
	case t.ended.IsZero():
		t.ended = time.Now()
	case s != completed || time.Since(t.ended) > diskDelay:
		lost := fmt.Errorf("its Slurm task %d ended first, as %s; see %s", t.index, cmp.Or(s, "CANCELLED or lost"), t.job.logPath(t.index))
		for _, trial := range t.open {
			w.progress.Finish(trial, runner.Outcome{Err: lost})
		}
		t.open = nil
	}
}
