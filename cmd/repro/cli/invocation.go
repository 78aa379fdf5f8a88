package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"repro/datasets"
	"repro/experiments"
	"repro/internal/words"
	"repro/reports"
	"repro/runner"
	"repro/runner/record"
	"repro/runner/slurm"
)

func (a *app) limitCores() error {
	if a.workers < 0 {
		return errors.New("--workers must be at least 1")
	}
	if a.workers > 0 && a.workers < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(a.workers)
	}
	return nil
}

func (a *app) store() *record.Store {
	return record.Open(cmp.Or(a.storeDir, os.Getenv("REPRO_STORE"), ".repro"))
}

func (a *app) dataFolder() string {
	return cmp.Or(a.dataDir, os.Getenv("REPRO_DATA"))
}

// invocation carries one command from its flags through parsing, planning and running.
type invocation struct {
	*app
	command *cobra.Command
	source  experiments.Source
	options runner.Options

	memory, executor, shard string
	detach                  bool
	// shorthands are flags that stand for --set KEY=VALUE, by flag name.
	shorthands map[string]string
}

// newInvocation gives a command the flags that change an experiment.
func (a *app) newInvocation(command *cobra.Command) *invocation {
	inv := &invocation{app: a, command: command, shorthands: map[string]string{}}
	command.ValidArgsFunction = completeExperiment
	command.Flags().StringArrayVar(&inv.source.Set, "set", nil, "override a key of the file, as in models.GrNet.rate=0.1 or 'datasets.*.protocol.repeats=3' (`KEY=VALUE`, repeatable)")
	return inv.fetching()
}

func (inv *invocation) fetching() *invocation {
	inv.command.Flags().BoolVar(&inv.options.Fetch, "fetch", false, "download missing datasets that have a public address")
	return inv
}

func (inv *invocation) budgeting() *invocation {
	inv.command.Flags().StringVar(&inv.memory, "memory", "", "the budget for trials in flight, such as 8GB (`size`; default 3/4 of the machine's)")
	return inv
}

// choosing adds the flags that pick rows, columns and records.
func (inv *invocation) choosing() *invocation {
	choosingFlags(inv.command, &inv.source)
	inv.command.Flags().BoolVar(&inv.options.AnyBuild, "any-build", false, "reuse records although the code that made them has changed, which can hide a regression")
	return inv
}

func choosingFlags(command *cobra.Command, source *experiments.Source) {
	flags := command.Flags()
	flags.StringArrayVarP(&source.Models, "model", "m", nil, "keep only the rows with this `name` or label; * matches anything (repeatable)")
	flags.StringArrayVarP(&source.Datasets, "dataset", "d", nil, "keep only the datasets with this `name` or label (repeatable)")
}

// executing adds the flags that say where and how trials run.
func (inv *invocation) executing() *invocation {
	flags := inv.budgeting().command.Flags()
	flags.DurationVar(&inv.options.CheckpointEvery, "checkpoint-every", 0, "the time between saves of a long training (default 30s)")
	flags.BoolVar(&inv.options.FailFast, "fail-fast", false, "stop at the first trial that fails")
	enumFlag(inv.command, &inv.executor, "executor", "where trials run", []string{"local", "slurm"})
	for _, shorthand := range [][3]string{
		{"timeout", "timeout", "fail a trial after this `time`, such as 90m"},
		{"slurm-partition", "slurm.partition", "the partition's `name`"},
		{"slurm-time", "slurm.time", "each task's `limit`, such as 4:00:00"},
		{"slurm-cpus", "slurm.cpus", "each task's `number` of CPUs"},
		{"slurm-memory", "slurm.memory", "each task's memory (`size`), such as 8G"},
		{"slurm-tasks", "slurm.tasks", "the largest `number` of array tasks (default 100)"},
	} {
		flags.String(shorthand[0], "", shorthand[2])
		inv.shorthands[shorthand[0]] = shorthand[1]
	}
	return inv
}

func completeExperiment(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	names := slices.DeleteFunc(experiments.Shipped(), func(name string) bool { return !strings.HasPrefix(name, typed) })
	return names, cobra.ShellCompDirectiveDefault
}

func (inv *invocation) parse(name string) (*experiments.Experiment, error) {
	source, err := experiments.Find(name)
	if err != nil {
		return nil, err
	}
	source.Set, source.Models, source.Datasets = inv.source.Set, inv.source.Models, inv.source.Datasets
	for flag, key := range inv.shorthands {
		if value := inv.command.Flag(flag).Value.String(); value != "" {
			source.Set = append(source.Set, key+"="+value)
		}
	}
	return source.Parse()
}

// withOptions completes the runner's options from the flags of all commands, and shows progress until use returns.
func (inv *invocation) withOptions(use func(runner.Options) error) error {
	options := inv.options
	if inv.memory != "" {
		bytes, err := humanize.ParseBytes(inv.memory)
		if err != nil || bytes < 1<<20 {
			return fmt.Errorf("--memory: expected a size such as 500MB or 8GB, but found %q", inv.memory)
		}
		options.Memory = int64(bytes)
	}
	progress := inv.newProgress()
	defer progress.close()
	options.Store, options.DataDir, options.Workers, options.Progress = inv.store(), inv.dataFolder(), inv.workers, progress
	options.Command = append([]string{"repro"}, inv.args...)
	return use(options)
}

// withPlan plans an experiment, and shows progress until use returns.
func (inv *invocation) withPlan(ctx context.Context, e *experiments.Experiment, use func(*runner.Plan) error) error {
	return inv.withOptions(func(options runner.Options) error {
		plan, err := runner.NewPlan(ctx, e, options)
		if err != nil {
			return err
		}
		return use(plan)
	})
}

// execute runs the trials that have no record.
func (inv *invocation) execute(ctx context.Context, e *experiments.Experiment) (done *runner.Plan, err error) {
	shard, err := parseShard(inv.shard)
	if err != nil {
		return nil, err
	}
	if inv.detach && inv.executor != "slurm" {
		return nil, errors.New("--detach needs --executor slurm")
	}
	if inv.executor != "slurm" { // A job's tasks read the cache as soon as they start.
		var wait func()
		ctx, wait = datasets.CacheInBackground(ctx)
		defer wait()
	}
	err = inv.withPlan(ctx, e, func(plan *runner.Plan) error {
		if err := plan.Runnable(); err != nil {
			return err
		}
		if err := plan.Run(ctx, inv.newExecutor(plan), shard); err != nil {
			return failure{err}
		}
		done = plan
		return nil
	})
	return done, err
}

// report is execute, followed by the report of the run.
func (inv *invocation) report(ctx context.Context, e *experiments.Experiment) (*reports.Report, error) {
	plan, err := inv.execute(ctx, e)
	if err != nil {
		return nil, err
	}
	inv.store().AddFailures(plan.Manifest)
	return reports.Build(inv.store(), plan.Manifest)
}

// run is report for an experiment as the command line names it.
func (inv *invocation) run(ctx context.Context, name string) (*reports.Report, error) {
	e, err := inv.parse(name)
	if err != nil {
		return nil, err
	}
	return inv.report(ctx, e)
}

func (inv *invocation) newExecutor(plan *runner.Plan) runner.Executor {
	if inv.executor == "slurm" {
		return slurm.Executor{Request: plan.Experiment.Slurm, Detach: inv.detach, TaskArgs: []string{slurmTask}}
	}
	return runner.Local{}
}

func parseShard(text string) (runner.Shard, error) {
	if text == "" {
		return runner.Shard{}, nil
	}
	index, count, _ := strings.Cut(text, "/")
	var shard runner.Shard
	shard.Index, _ = strconv.Atoi(index)
	shard.Count, _ = strconv.Atoi(count)
	if shard.Index < 1 || shard.Index > shard.Count {
		return shard, fmt.Errorf("--shard: expected I/N with I from 1 to N, such as 2/3, but found %q", text)
	}
	return shard, nil
}

func failedTrials(counts record.Counts) error {
	if counts.Failed == 0 {
		return nil
	}
	return failure{fmt.Errorf("%d of %s failed", counts.Failed, words.Count(counts.Ran+counts.Reused+counts.Failed, "trial"))}
}
