package runner

import (
	"runtime"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"repro/datasets"
	"repro/experiments"
	"repro/runner/internal/code"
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
	// AnyBuild reuses records that other code made, which can hide a regression.
	AnyBuild bool
	// Strict runs a program again unless every file that it read is known, as a regression check must.
	Strict bool
	// Delegated says that the run which handed out the trials has just prepared the data, so that even a strict one may take it from the cache.
	Delegated bool
	// Foreign says that the experiment's folder is a stranger's, so Git, which runs what its settings there name, is kept out of it.
	Foreign bool
	// FailFast stops the run at the first trial that fails.
	FailFast bool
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

// dataEnv says where one of an experiment's datasets is found and cached.
func (o Options) dataEnv(e *experiments.Experiment, d experiments.Dataset) (datasets.Env, error) {
	program, err := thisProgram()
	readers := program.Digest(code.Packages(datasets.Env{}, d.Spec)...)
	env := datasets.Env{DataDir: o.DataDir, BaseDir: e.Source.Dir, CacheDir: o.Store.CacheDir(), Build: readers, Strict: o.Strict && !o.Delegated}
	if progress, ok := o.Progress.(ExtractionProgress); ok {
		env.Extracting = func(now datasets.Extraction) { progress.Extract(d.Label, now) }
	}
	return env, err
}
