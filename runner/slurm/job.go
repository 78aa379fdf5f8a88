package slurm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"repro/experiments"
	"repro/internal/atomicfile"
	"repro/runner"
)

// job is a folder with all that the tasks need. It holds copies of the experiment and
// the program, so that editing or rebuilding them cannot change a job in the queue.
type job struct {
	dir string

	Source experiments.Source
	// Datasets labels those that have trials in the job.
	Datasets        []string
	DataDir         string
	KeepModels      bool
	CheckpointEvery time.Duration
	// Tasks holds the keys of each array task's trials.
	Tasks [][]string
}

const jobFile = "job.json"

// newJob deals the trials out in runs, since neighbours share stages.
func newJob(dir string, plan *runner.Plan, trials []*runner.Trial, tasks int) (*job, error) {
	j := &job{
		dir: dir, Source: plan.Experiment.Source, KeepModels: plan.Options.KeepModels, CheckpointEvery: plan.Options.CheckpointEvery,
		Tasks: make([][]string, min(len(trials), cmp.Or(tasks, defaultTasks))),
	}
	for i, t := range trials {
		task := i * len(j.Tasks) / len(trials)
		j.Tasks[task] = append(j.Tasks[task], t.Key)
		j.Datasets = append(j.Datasets, t.Dataset)
	}
	j.Datasets = slices.Compact(j.Datasets)
	var err error
	if plan.Options.DataDir != "" {
		j.DataDir, err = filepath.Abs(plan.Options.DataDir)
	}
	return j, err
}

func readJob(dir string) (*job, error) {
	text, err := os.ReadFile(filepath.Join(dir, jobFile))
	if err != nil {
		return nil, err
	}
	j := &job{dir: dir}
	return j, json.Unmarshal(text, j)
}

// name is unique, unlike a job number, which Slurm reuses.
func (j *job) name() string { return jobName(filepath.Base(j.dir)) }

func jobName(folder string) string { return "repro-" + folder }

func (j *job) program() string { return filepath.Join(j.dir, "repro") }

func (j *job) logPath(task int) string {
	return filepath.Join(j.dir, fmt.Sprintf("task-%d.log", task))
}

func (j *job) failuresPath(task int) string {
	return filepath.Join(j.dir, fmt.Sprintf("task-%d.failures.json", task))
}

// submit writes the job's folder and queues it. It returns Slurm's number for the job.
func (j *job) submit(ctx context.Context, request experiments.Slurm, taskArgs []string) (string, error) {
	description, err := json.Marshal(j)
	if err != nil {
		return "", err
	}
	script := filepath.Join(j.dir, "task.sh")
	command := shellescape.QuoteCommand(slices.Concat([]string{j.program()}, taskArgs, []string{j.dir}))
	// The shell opens the log, because Slurm would expand any % in the folder's name.
	command += " >>" + shellescape.Quote(j.dir) + `/task-"$SLURM_ARRAY_TASK_ID".log 2>&1`
	err = errors.Join(
		atomicfile.WriteBytes(filepath.Join(j.dir, jobFile), description),
		atomicfile.WriteBytes(script, []byte("#!/bin/sh\nexec "+command+"\n")),
		atomicfile.Write(j.program(), runner.CopyExecutable),
		os.Chmod(j.program(), 0o755))
	if err != nil {
		return "", err
	}

	args := slices.Clone(request.Options)
	for _, option := range []string{"--partition=" + request.Partition, "--time=" + request.Time, "--mem=" + request.Memory} {
		if !strings.HasSuffix(option, "=") {
			args = append(args, option)
		}
	}
	if request.CPUs > 0 {
		args = append(args, "--cpus-per-task="+strconv.Itoa(request.CPUs))
	}
	// Ours come last and so win.
	args = append(args, "--parsable", "--job-name="+j.name(), fmt.Sprintf("--array=0-%d", len(j.Tasks)-1),
		"--chdir="+j.dir, "--output=/dev/null", script)
	output, err := call(ctx, "sbatch", args...)
	id, _, _ := strings.Cut(strings.TrimSpace(output), ";")
	return id, err
}
