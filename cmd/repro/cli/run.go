package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"repro/experiments"
	"repro/internal/strictyaml"
	"repro/reports"
	"repro/runner/slurm"
)

// reportOutput holds the flags that shape a report.
type reportOutput struct {
	*output
	orientation, figures string
}

func (a *app) newReportOutput(command *cobra.Command) *reportOutput {
	o := &reportOutput{output: a.newOutput(command, reports.Formats...)}
	choiceFlag(command, &o.orientation, "orientation", "which way the table runs", []string{string(experiments.ModelsDown), string(experiments.ModelsAcross)})
	command.Flags().StringVar(&o.figures, "figures", "", "also save the figures, as SVG and PDF, in this `folder`")
	return o
}

func (a *app) present(report *reports.Report, o *reportOutput) error {
	if err := o.render(report, o.orientation); err != nil || o.figures == "" {
		return err
	}
	files, err := report.SaveFigures(o.figures)
	if err == nil {
		printf(a.stderr, "saved %s in %s\n", count(len(files), "file"), o.figures)
	}
	return err
}

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run EXPERIMENT",
		Short: "Run the trials that have no result yet, and print the table",
		Example: `  repro run demo
  repro run demo --model 'GrNet*' --set 'models.*.epochs=20'
  repro run mine.yaml -o report.html
  repro run mine.yaml --executor slurm --slurm-time 4:00:00`,
		Args: arguments(1, 1),
	}
	inv, out := a.newInvocation(command).choosing().executing(), a.newReportOutput(command)
	command.Flags().StringVar(&inv.shard, "shard", "", "run only part I of N of the trials (`I/N`), for any scheduler")
	command.Flags().BoolVar(&inv.detach, "detach", false, "with --executor slurm, return once the job is submitted")
	command.Flags().BoolVar(&inv.options.KeepModels, "keep-models", false, "store each trained network, so that 'repro model save' need not train it again")
	command.RunE = func(command *cobra.Command, args []string) error {
		report, counts, err := inv.run(command.Context(), args[0])
		if err != nil {
			return err
		}
		if err := a.present(report, out); err != nil {
			return err
		}
		return failedTrials(counts)
	}
	return command
}

func (a *app) reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report EXPERIMENT",
		Short: "Render stored results, partial ones too, without the data",
		Example: `  repro report demo -o table.tex
  repro report demo -o report.html --figures figures`,
		Args: arguments(1, 1), ValidArgsFunction: completeExperiment,
	}
	out := a.newReportOutput(command)
	chosen := command.Flags().String("run", "", "the run's `ID`, or its start, from 'repro history' (default the latest)")
	command.RunE = func(_ *cobra.Command, args []string) error {
		name, ids, err := a.storedRuns(args[0])
		if err != nil {
			return err
		}
		matches := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, *chosen) })
		if len(matches) == 0 {
			return strictyaml.Unknown("run", *chosen, ids)
		}
		run, err := a.store().Manifest(name, matches[len(matches)-1])
		if err != nil {
			return err
		}
		if !a.quiet {
			// The latest run may have had other flags, or come from a copy of the file with the same name.
			printf(a.stderr, "showing run %s: %s\n", run.ID, shellescape.QuoteCommand(run.Command))
		}
		report, err := reports.Build(a.store(), run)
		if err != nil {
			return err
		}
		return a.present(report, out)
	}
	return command
}

// storedRuns returns the name and runs of an experiment, given by its file, or by its name if that is gone.
func (a *app) storedRuns(argument string) (name string, ids []string, err error) {
	source, err := experiments.Find(argument)
	if errors.Is(err, fs.ErrNotExist) {
		name, err = experiments.Source{File: argument}.DefaultName(), nil
		if byName, _ := a.store().Runs(argument); len(byName) > 0 {
			name = argument
		}
	} else if err == nil {
		name, err = source.Name()
	}
	if err != nil {
		return "", nil, err
	}
	if ids, err = a.store().Runs(name); err == nil && len(ids) == 0 {
		err = fmt.Errorf("the store %s has no run of %q; use 'repro run', or point --store at another", a.store().Dir(), name)
	}
	return name, ids, err
}

const slurmTask = "slurm-task"

func (a *app) slurmTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use: slurmTask + " JOB-FOLDER", Hidden: true, Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			progress := a.newProgress()
			defer progress.close()
			return slurm.Work(command.Context(), args[0], progress)
		},
	}
}
