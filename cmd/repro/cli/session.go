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

	"repro/experiments"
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

// session carries one command from its flags through parsing, planning and running.
type session struct {
	*app
	command *cobra.Command
	source  experiments.Source
	options runner.Options

	memory, executor, shard string
	detach                  bool
	// shorthands are flags that stand for --set KEY=VALUE, by flag name.
	shorthands map[string]string
}

// newSession gives a command the flags that change an experiment.
func (a *app) newSession(command *cobra.Command) *session {
	s := &session{app: a, command: command, shorthands: map[string]string{}}
	command.ValidArgsFunction = completeExperiment
	command.Flags().StringArrayVar(&s.source.Set, "set", nil, "override a key of the file, as in models.GrNet.rate=0.1 or 'datasets.*.protocol.repeats=3' (`KEY=VALUE`, repeatable)")
	command.Flags().BoolVar(&s.options.Fetch, "fetch", false, "download missing datasets that have a public address")
	return s
}

// choosing adds the flags that pick rows, columns and records.
func (s *session) choosing() *session {
	flags := s.command.Flags()
	flags.StringArrayVarP(&s.source.Models, "model", "m", nil, "keep only the rows with this `name` or label; * matches anything (repeatable)")
	flags.StringArrayVarP(&s.source.Datasets, "dataset", "d", nil, "keep only the datasets with this `name` or label (repeatable)")
	flags.BoolVar(&s.options.AnyBuild, "any-build", false, "reuse records made by other builds of repro, which can hide a regression")
	return s
}

// executing adds the flags that say where and how trials run.
func (s *session) executing() *session {
	flags := s.command.Flags()
	flags.StringVar(&s.memory, "memory", "", "the budget for trials in flight, such as 8GB (`size`; default 3/4 of the machine's)")
	flags.DurationVar(&s.options.CheckpointEvery, "checkpoint-every", 0, "the time between saves of a long training (default 30s)")
	choiceFlag(s.command, &s.executor, "executor", "where trials run", []string{"local", "slurm"})
	for _, shorthand := range [][3]string{
		{"timeout", "timeout", "fail a trial after this `time`, such as 90m"},
		{"slurm-partition", "slurm.partition", "the partition's `name`"},
		{"slurm-time", "slurm.time", "each task's `limit`, such as 4:00:00"},
		{"slurm-cpus", "slurm.cpus", "each task's `number` of CPUs"},
		{"slurm-memory", "slurm.memory", "each task's memory (`size`), such as 8G"},
		{"slurm-tasks", "slurm.tasks", "the largest `number` of array tasks (default 100)"},
	} {
		flags.String(shorthand[0], "", shorthand[2])
		s.shorthands[shorthand[0]] = shorthand[1]
	}
	return s
}

func completeExperiment(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	names := slices.DeleteFunc(experiments.Shipped(), func(name string) bool { return !strings.HasPrefix(name, typed) })
	return names, cobra.ShellCompDirectiveDefault
}

func (s *session) parse(name string) (*experiments.Experiment, error) {
	source, err := experiments.Find(name)
	if err != nil {
		return nil, err
	}
	source.Set, source.Models, source.Datasets = s.source.Set, s.source.Models, s.source.Datasets
	for flag, key := range s.shorthands {
		if value := s.command.Flag(flag).Value.String(); value != "" {
			source.Set = append(source.Set, key+"="+value)
		}
	}
	e, err := source.Parse()
	if err != nil {
		return nil, err
	}
	return e, s.protectData(e)
}

// runnerOptions completes the options from the flags of all commands.
func (s *session) runnerOptions(progress runner.Progress) (runner.Options, error) {
	options := s.options
	options.Store, options.Workers, options.Progress = s.store(), s.workers, progress
	options.DataDir = s.dataFolder()
	options.Command = append([]string{"repro"}, s.args...)
	if s.memory != "" {
		bytes, err := humanize.ParseBytes(s.memory)
		if err != nil || bytes < 1<<20 {
			return options, fmt.Errorf("--memory: expected a size such as 500MB or 8GB, but found %q", s.memory)
		}
		options.Memory = int64(bytes)
	}
	return options, nil
}

// withPlan plans an experiment, and shows progress until use returns.
func (s *session) withPlan(ctx context.Context, name string, use func(*runner.Plan) error) error {
	e, err := s.parse(name)
	if err != nil {
		return err
	}
	progress := s.newProgress()
	defer progress.close()
	options, err := s.runnerOptions(progress)
	if err != nil {
		return err
	}
	plan, err := runner.NewPlan(ctx, e, options)
	if err != nil {
		return err
	}
	return use(plan)
}

// run executes the trials that have no record, and builds the report.
func (s *session) run(ctx context.Context, name string) (*reports.Report, record.Counts, error) {
	shard, err := parseShard(s.shard)
	if err != nil {
		return nil, record.Counts{}, err
	}
	if s.detach && s.executor != "slurm" {
		return nil, record.Counts{}, errors.New("--detach needs --executor slurm")
	}
	var run *record.Manifest
	err = s.withPlan(ctx, name, func(plan *runner.Plan) error {
		if err := plan.Runnable(); err != nil {
			return err
		}
		run = plan.Manifest
		if err := plan.Run(ctx, s.newExecutor(plan), shard); err != nil {
			return failure{err}
		}
		return nil
	})
	if err != nil {
		return nil, record.Counts{}, err
	}
	report, err := reports.Build(s.store(), run)
	return report, run.Counts, err
}

func (s *session) newExecutor(plan *runner.Plan) runner.Executor {
	if s.executor == "slurm" {
		return slurm.Executor{Request: plan.Experiment.Slurm, Detach: s.detach, TaskArgs: []string{slurmTask}}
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
	return failure{fmt.Errorf("%d of %s failed", counts.Failed, count(counts.Ran+counts.Reused+counts.Failed, "trial"))}
}
