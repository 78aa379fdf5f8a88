// Package slurm runs trials as Slurm job arrays. The store, which must be on a disk that
// the nodes share, carries everything: the program, the experiment, and the results.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"repro/experiments"
	"repro/runner"
)

// defaultTasks stays well below Slurm's default MaxArraySize of 1001.
const defaultTasks = 100

// Executor is a [runner.Executor] that submits trials to Slurm. Trials that an earlier,
// still queued or running job holds are watched rather than submitted again.
type Executor struct {
	Request experiments.Slurm
	// Detach returns once the job is submitted.
	Detach bool
	// TaskArgs are the arguments that make this program call [Work]. The job's folder is appended.
	TaskArgs []string
}

// Execute implements [runner.Executor]. If ctx ends, it cancels the job that it submitted.
func (x Executor) Execute(ctx context.Context, plan *runner.Plan, trials []*runner.Trial, progress runner.Progress) error {
	dir, err := filepath.Abs(plan.Options.Store.JobDir(plan.Manifest.ID))
	if err != nil {
		return err
	}
	w := &watch{plan: plan, progress: progress}
	if trials, err = w.adopt(ctx, filepath.Dir(dir), trials); err != nil {
		return err
	}
	if len(trials) == 0 {
		return x.await(ctx, w)
	}

	j, err := newJob(dir, plan, trials, x.Request.Tasks)
	if err != nil {
		return err
	}
	var id string
	if err = j.write(x.TaskArgs); err == nil {
		// An interrupt must not leave it unknown whether the job was submitted.
		id, err = j.submit(context.WithoutCancel(ctx), x.Request)
	}
	if err != nil {
		return errors.Join(err, j.cancel(ctx), os.RemoveAll(j.dir))
	}
	progress.Log(fmt.Sprintf("submitted Slurm job %s: %d trials in %d tasks, with logs in %s", id, len(trials), len(j.Tasks), j.dir))
	for index, keys := range j.Tasks {
		t := &task{job: j, index: index}
		for _, key := range keys {
			t.open = append(t.open, plan.Trial(key))
		}
		w.tasks = append(w.tasks, t)
	}
	err = x.await(ctx, w)
	if ctx.Err() == nil || x.Detach {
		return err
	}
	if err := j.cancel(ctx); err != nil {
		return fmt.Errorf("job %s may still be running: %w", id, err)
	}
	progress.Log("cancelled Slurm job " + id)
	return err
}

func (x Executor) await(ctx context.Context, w *watch) error {
	if x.Detach {
		return nil
	}
	return w.untilDone(ctx)
}
