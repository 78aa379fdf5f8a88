package slurm

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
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
	if cores := number("SLURM_CPUS_ON_NODE"); cores > 0 {
		runtime.GOMAXPROCS(min(int(cores), runtime.GOMAXPROCS(0)))
	}
	store, keys := j.store(), j.Tasks[index]
	list := &givenUp{Progress: progress, path: j.givenUpPath(index)}
	_ = os.Remove(list.path) // There is one only if the task was requeued.
	if err = j.work(ctx, keys, list); err == nil {
		return nil
	}
	unfinished := slices.DeleteFunc(keys, func(key string) bool { return store.Has(key) || store.Failure(key) != "" })
	if list.add(unfinished...); ctx.Err() != nil {
		return err
	}
	for _, key := range unfinished {
		if problem := store.PutFailure(key, err); problem != nil {
			return errors.Join(err, problem)
		}
	}
	return err
}

// givenUp lists the trials for which a task will store no record, so that no run waits for one.
type givenUp struct {
	runner.Progress
	path string

	mu   sync.Mutex
	keys []string
}

func (g *givenUp) Finish(t *runner.Trial, outcome runner.Outcome) {
	if outcome.Err != nil {
		g.add(t.Key)
	}
	g.Progress.Finish(t, outcome)
}

func (g *givenUp) add(keys ...string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.keys = append(g.keys, keys...)
	_ = atomicfile.WriteBytes(g.path, []byte(strings.Join(g.keys, "\n"))) // Without it, a run only waits longer.
}

func (j *job) work(ctx context.Context, keys []string, progress runner.Progress) error {
	plan, err := j.plan(ctx, progress)
	if err != nil {
		return err
	}
	var trials []*runner.Trial
	for _, key := range keys {
		if t := plan.TakeOver(key); t != nil {
			trials = append(trials, t)
		} else if err := j.store().PutFailure(key, errOtherInput); err != nil {
			return err
		}
	}
	progress.Begin(trials, 0)
	return runner.Local{}.Execute(ctx, plan, trials, progress)
}

var errOtherInput = errors.New("the node sees other data or scripts than those that were submitted; are they changed, or not on a shared disk?")

func (j *job) store() *record.Store { return record.Open(filepath.Dir(filepath.Dir(j.dir))) }

func (j *job) plan(ctx context.Context, progress runner.Progress) (*runner.Plan, error) {
	e, err := j.Source.Parse()
	if err != nil {
		return nil, err
	}
	e.Datasets = slices.DeleteFunc(e.Datasets, func(d experiments.Dataset) bool { return !slices.Contains(j.Datasets, d.Label) })
	return runner.NewPlan(ctx, e, runner.Options{
		Store: j.store(), DataDir: j.DataDir, KeepModels: j.KeepModels, Strict: j.Strict, Delegated: true,
		CheckpointEvery: j.CheckpointEvery, Memory: grantedMemory() / 4 * 3, Progress: progress,
	})
}

// grantedMemory returns the bytes that Slurm allows the task, or 0 if it sets no limit.
func grantedMemory() int64 {
	return cmp.Or(number("SLURM_MEM_PER_NODE"), number("SLURM_MEM_PER_CPU")*max(1, number("SLURM_CPUS_ON_NODE"))) << 20
}

// number returns an environment variable's value, or 0 if it is unset.
func number(variable string) int64 {
	value, _ := strconv.ParseInt(os.Getenv(variable), 10, 64)
	return value
}
