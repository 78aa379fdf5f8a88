package slurm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"repro/experiments"
	"repro/internal/atomicfile"
	"repro/models"
	"repro/runner"
)

// job is a folder with all that the tasks need. It holds copies of the experiment and
// the program, so that editing or rebuilding them cannot change a job in the queue.
type job struct {
	dir    string
	arrays []array

	Source experiments.Source
	// Datasets labels those that have trials in the job.
	Datasets           []string
	DataDir            string
	KeepModels, Strict bool
	CheckpointEvery    time.Duration
	// Tasks holds the keys of each array task's trials.
	Tasks [][]string
	// Clusters names those that took the job, which options may choose. The usual one has the empty name.
	Clusters []string
}

const jobFile = "job.json"

// array is a range of a job's tasks that ask for the same cores and cards.
type array struct {
	first, last int
	needs       models.Needs
}

// newJob deals the trials out in runs, since neighbours share stages. Those with other needs get tasks of their own.
func newJob(dir string, plan *runner.Plan, trials []*runner.Trial, tasks int) (*job, error) {
	j := &job{dir: dir, Source: plan.Experiment.Source, KeepModels: plan.Options.KeepModels, CheckpointEvery: plan.Options.CheckpointEvery, Strict: plan.Options.Strict}
	byNeeds := map[models.Needs][]string{}
	for _, t := range trials {
		needs := models.Needs{Cores: t.Needs().Cores, GPUs: t.Needs().GPUs}
		if byNeeds[needs] == nil {
			j.arrays = append(j.arrays, array{needs: needs})
		}
		byNeeds[needs] = append(byNeeds[needs], t.Key)
		j.Datasets = append(j.Datasets, t.Dataset)
	}
	j.Datasets = slices.Compact(j.Datasets)
	for a := range j.arrays {
		keys := byNeeds[j.arrays[a].needs]
		first, count := len(j.Tasks), min(len(keys), max(1, cmp.Or(tasks, defaultTasks)*len(keys)/len(trials)))
		for i := range count {
			j.Tasks = append(j.Tasks, keys[i*len(keys)/count:(i+1)*len(keys)/count])
		}
		j.arrays[a].first, j.arrays[a].last = first, first+count-1
	}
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
func (j *job) name() string { return "repro-" + filepath.Base(j.dir) }

func (j *job) program() string { return filepath.Join(j.dir, "repro") }

func (j *job) logPath(task int) string {
	return filepath.Join(j.dir, fmt.Sprintf("task-%d.log", task))
}

// givenUpPath names the file in which a task lists the trials that failed, or that it was stopped before.
func (j *job) givenUpPath(task int) string {
	return filepath.Join(j.dir, fmt.Sprintf("task-%d.given-up", task))
}

func (j *job) givenUp(task int) []string {
	list, _ := os.ReadFile(j.givenUpPath(task)) // Most tasks have none.
	return strings.Fields(string(list))
}

func (j *job) script() string { return filepath.Join(j.dir, "task.sh") }

func (j *job) save() error {
	description, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(j.dir, jobFile), description)
}

// write fills the job's folder.
func (j *job) write(taskArgs []string) error {
	command := shellescape.QuoteCommand(slices.Concat([]string{j.program()}, taskArgs, []string{j.dir}))
	command += " >>" + shellescape.Quote(j.dir) + `/task-"$SLURM_ARRAY_TASK_ID".log 2>&1`
	return errors.Join(
		j.save(),
		atomicfile.WriteBytes(j.script(), []byte("#!/bin/sh\nexec "+command+"\n")),
		atomicfile.Write(j.program(), runner.CopyExecutable),
		os.Chmod(j.program(), 0o755))
}
