package slurm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"repro/experiments"
	"repro/internal/atomicfile"
	"repro/runner"
	"repro/runner/record"
)

// Work runs one array task of the job in a folder. Slurm's environment says which,
// and how many cores and how much memory it has.
func Work(ctx context.Context, dir string, progress runner.Progress) error {
	j, err := readJob(dir)
	if err != nil {
		return err
	}
	index, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil || index < 0 || index >= len(j.Tasks) {
		return errors.New("this is not a task of the job: SLURM_ARRAY_TASK_ID is unset or out of range")
	}
	if cores, err := strconv.Atoi(os.Getenv("SLURM_CPUS_ON_NODE")); err == nil {
		runtime.GOMAXPROCS(min(cores, runtime.GOMAXPROCS(0)))
	}
	log := &failureLog{Progress: progress, path: j.failuresPath(index), messages: map[string]string{}}
	keys := j.Tasks[index]
	plan, err := j.plan(ctx, progress)
	if err != nil {
		if ctx.Err() == nil {
			log.add(err, keys...)
		}
		return err
	}
	var trials []*runner.Trial
	for _, key := range keys {
		if t := plan.Trial(key); t != nil {
			trials = append(trials, t)
		} else {
			log.add(errors.New("the node sees other data or scripts than those that were submitted; are they changed, or not on a shared disk?"), key)
		}
	}
	progress.Begin(trials, 0)
	return runner.Local{}.Execute(ctx, plan, trials, log)
}

func (j *job) plan(ctx context.Context, progress runner.Progress) (*runner.Plan, error) {
	e, err := j.Source.Parse()
	if err != nil {
		return nil, err
	}
	e.Datasets = slices.DeleteFunc(e.Datasets, func(d experiments.Dataset) bool { return !slices.Contains(j.Datasets, d.Label) })
	megabytes, _ := strconv.ParseInt(os.Getenv("SLURM_MEM_PER_NODE"), 10, 64)
	return runner.NewPlan(ctx, e, runner.Options{
		Store: record.Open(filepath.Dir(filepath.Dir(j.dir))), DataDir: j.DataDir, KeepModels: j.KeepModels,
		CheckpointEvery: j.CheckpointEvery, Memory: megabytes << 20 / 4 * 3, Progress: progress,
	})
}

// failureLog keeps a task's failures in a file, since they leave no record for the watcher to find.
type failureLog struct {
	runner.Progress
	path string

	mu       sync.Mutex
	messages map[string]string // by key
}

func (l *failureLog) Finish(t *runner.Trial, outcome runner.Outcome) {
	if outcome.Err != nil {
		l.add(outcome.Err, t.Key)
	}
	l.Progress.Finish(t, outcome)
}

func (l *failureLog) add(failure error, keys ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, key := range keys {
		l.messages[key] = failure.Error()
	}
	text, err := json.Marshal(l.messages)
	if err = errors.Join(err, atomicfile.WriteBytes(l.path, text)); err != nil {
		l.Log(fmt.Sprintf("could not note the failure %q: %v", failure, err))
	}
}

// readFailures returns nothing for a task that has no failures to show yet.
func readFailures(path string) (messages map[string]string) {
	if text, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(text, &messages) // written whole; if not, the task's end tells
	}
	return messages
}
