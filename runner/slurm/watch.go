package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"repro/runner"
	"repro/runner/record"
)

// Polls start quick, for short jobs, and slow down to spare the controller.
const firstPoll, slowestPoll = 500 * time.Millisecond, 20 * time.Second

// diskDelay is how long a network disk may take to show a node's files; NFS caches folders for a minute.
var diskDelay = 70 * time.Second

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
	// ended is when the task was first seen to have ended, and last how, while Slurm remembered.
	ended time.Time
	last  state
}

func (t *task) id() taskID { return taskID{t.job.name(), t.index} }

// adopt watches the live tasks of earlier jobs that hold some of the trials, and returns the other trials.
func (w *watch) adopt(ctx context.Context, jobsDir string, trials []*runner.Trial) ([]*runner.Trial, error) {
	unclaimed := map[string]*runner.Trial{}
	for _, t := range trials {
		unclaimed[record.BareKey(t.Key)] = t
	}
	folders, _ := os.ReadDir(jobsDir)
	var jobs []*job
	for _, folder := range folders {
		j, err := readJob(filepath.Join(jobsDir, folder.Name()))
		if err == nil && slices.ContainsFunc(slices.Concat(j.Tasks...), func(key string) bool { return unclaimed[record.BareKey(key)] != nil }) {
			jobs = append(jobs, j)
		}
	}
	states, err := queue(ctx, jobs)
	if err != nil {
		return nil, err
	}
	for _, j := range jobs {
		w.claim(j, states, unclaimed)
	}
	if adopted := len(trials) - len(unclaimed); adopted > 0 {
		w.progress.Log(fmt.Sprintf("%d trials are already with Slurm, in jobs that an interrupt will leave running", adopted))
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t *runner.Trial) bool { return unclaimed[record.BareKey(t.Key)] == nil }), nil
}

func (w *watch) claim(j *job, states map[taskID]state, unclaimed map[string]*runner.Trial) {
	for index, keys := range j.Tasks {
		t := &task{job: j, index: index}
		// A cancelled task lingers as COMPLETING, but will store nothing more.
		if s := states[t.id()]; s.ended() || s == "COMPLETING" {
			continue
		}
		givenUp := j.givenUp(index)
		for _, key := range keys {
			// A program's record that the plan passed over is out of date.
			outdated := record.RunOf(key) != "" && w.plan.Options.Store.Has(key)
			if unclaimed[record.BareKey(key)] != nil && !outdated && !slices.Contains(givenUp, key) {
				t.open = append(t.open, w.plan.TakeOver(key))
				delete(unclaimed, record.BareKey(key))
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
		var jobs []*job
		for _, t := range w.tasks {
			jobs = append(jobs, t.job)
		}
		states, err := queue(ctx, jobs)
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
	t.open = slices.DeleteFunc(t.open, func(trial *runner.Trial) bool {
		if rec := w.plan.Record(trial); rec != nil {
			w.progress.Finish(trial, runner.Outcome{Record: rec, Err: w.plan.Admit(rec)})
			return true
		}
		message := w.plan.Options.Store.Failure(trial.Key)
		if message != "" {
			w.progress.Finish(trial, runner.Outcome{Err: errors.New(message)})
		}
		return message != ""
	})
	if !s.ended() {
		t.ended, t.last = time.Time{}, "" // it may have been requeued
		return
	}
	if t.last = cmp.Or(s, t.last); t.ended.IsZero() {
		t.ended = time.Now()
	}
	// However a task ended, its records may still be on their way, unless it says itself that it gave them up.
	givenUp, cause := t.job.givenUp(t.index), sync.OnceValue(t.whyEnded)
	t.open = slices.DeleteFunc(t.open, func(trial *runner.Trial) bool {
		lost := time.Since(t.ended) > diskDelay || slices.Contains(givenUp, trial.Key)
		if lost {
			w.progress.Finish(trial, runner.Outcome{Err: cause()})
		}
		return lost
	})
}

// killMessage matches the lines in which Slurm tells a task's log of its time limit, its memory or a cancellation.
var killMessage = regexp.MustCompile(`(?m)^.*error: (\*\*\* JOB .*|.*oom.kill.*|.*[Ee]xceeded .*memory.*)$`)

func (t *task) whyEnded() error {
	path := t.job.logPath(t.index)
	why := string(cmp.Or(t.last, "CANCELLED or lost"))
	log, _ := os.ReadFile(path) // A task that never started has none.
	if found := killMessage.FindAllSubmatch(log, -1); found != nil {
		why += fmt.Sprintf(" (%s)", strings.Trim(string(found[len(found)-1][1]), "* "))
	}
	return fmt.Errorf("its Slurm task %d ended first, as %s; see %s", t.index, why, path)
}
