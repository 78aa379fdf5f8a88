// Package runner turns an experiment into trials, runs those that have no record yet,
// and scores them. It owns the splits and the test labels, so no model marks its own work.
package runner

import (
	"context"
	"runtime"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"repro/datasets"
	"repro/experiments"
	"repro/runner/record"
)

// Options says where and how trials run. None of it changes a score.
type Options struct {
	// Store keeps the records. It must be set.
	Store *record.Store
	// DataDir is searched for data before the experiment's own folder.
	DataDir string
	// Fetch allows missing datasets to be downloaded.
	Fetch bool
	// AnyBuild reuses records that another build of the program made.
	AnyBuild bool
	// KeepModels stores each trained model, if its type can be saved, beside its record.
	KeepModels bool
	// Workers is the most trials in flight. Default: GOMAXPROCS.
	Workers int
	// Memory is the budget, in bytes, for the trials in flight and the stages that they share.
	// Default: three quarters of the machine's or its container's.
	Memory int64
	// CheckpointEvery is the least time between two saves of a training. Default: 30 seconds.
	CheckpointEvery time.Duration
	// Command is the command line to note in the manifest.
	Command []string
	// Progress hears how the run goes. Default: nothing does.
	Progress Progress
}

func (o Options) withDefaults() Options {
	if o.Workers <= 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	if o.Memory <= 0 {
		o.Memory = machineMemory() / 4 * 3
	}
	if o.CheckpointEvery <= 0 {
		o.CheckpointEvery = 30 * time.Second
	}
	if o.Progress == nil {
		o.Progress = Silent{}
	}
	return o
}

func machineMemory() int64 {
	bytes, err := memlimit.FromSystem()
	if err != nil {
		bytes = 8 << 30
	}
	if contained, err := memlimit.FromCgroup(); err == nil {
		bytes = min(bytes, contained)
	}
	return int64(bytes)
}

// dataEnv says where an experiment's datasets are found and cached.
func (o Options) dataEnv(e *experiments.Experiment) (datasets.Env, error) {
	build, err := ThisBuild()
	return datasets.Env{DataDir: o.DataDir, BaseDir: e.Source.Dir, CacheDir: o.Store.CacheDir(), Build: build.ID}, err
}

// Executor runs trials somewhere.
type Executor interface {
	// Execute stores a record for each trial that succeeds, and tells progress of each that
	// ends. Its error is for what stops the whole run, not for a trial that fails.
	Execute(ctx context.Context, plan *Plan, trials []*Trial, progress Progress) error
}
