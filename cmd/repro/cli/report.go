package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"repro/experiments"
	"repro/internal/words"
	"repro/reports"
	"repro/reports/render"
	"repro/runner"
	"repro/runner/record"
)

// reportOutput holds the flags that shape a report.
type reportOutput struct {
	*output
	orientation, figures string
}

func (a *app) newReportOutput(command *cobra.Command) *reportOutput {
	o := &reportOutput{output: a.newOutput(command, reportKind, reports.Formats...)}
	enumFlag(command, &o.orientation, "orientation", "which way the table runs", []string{string(experiments.ModelsDown), string(experiments.ModelsAcross)})
	command.Flags().StringVar(&o.figures, "figures", "", "also save the figures, as SVG and PDF, in this `folder`")
	return o
}

func (a *app) present(report *reports.Report, o *reportOutput) error {
	if err := o.render(report, o.orientation); err != nil {
		return err
	}
	if o.chosenFormat() == "latex" && !a.quiet {
		if err := render.Diagnostics(a.stderr, report.Report, render.Options{}); err != nil {
			return err
		}
	}
	if o.figures == "" {
		return nil
	}
	files := render.Figures(report.Report)
	for _, file := range files {
		figure := &output{app: a, kind: outputKind{name: "figure"}, path: filepath.Join(o.figures, file.Name)}
		if err := figure.write(file.Write); err != nil {
			return err
		}
	}
	printf(a.stderr, "saved %s in %s\n", words.Count(len(files), "file"), o.figures)
	return nil
}

func (a *app) reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report EXPERIMENT|BUNDLE.zip",
		Short: "Render the stored results of an experiment as it is now, without the data",
		Example: `  repro report demo -o table.tex
  repro report demo --format scores -o scores.csv
  repro report demo -o report.html --figures figures`,
		Args: arguments(1, 1), ValidArgsFunction: completeExperiment,
	}
	out, changes := a.newReportOutput(command), experiments.Source{}
	flags := command.Flags()
	chosen := flags.String("run", "", "show one run as it was, by its `ID`, or the start of that, from 'repro history'")
	flags.StringArrayVar(&changes.Set, "set", nil, "override a key of the file, as for 'repro run' (`KEY=VALUE`, repeatable)")
	choosingFlags(command, &changes)
	for _, flag := range []string{"set", "model", "dataset"} {
		command.MarkFlagsMutuallyExclusive("run", flag)
	}
	command.RunE = func(_ *cobra.Command, args []string) error {
		if strings.EqualFold(filepath.Ext(args[0]), ".zip") {
			if *chosen != "" || len(changes.Set)+len(changes.Models)+len(changes.Datasets) > 0 {
				return errors.New("a bundle is shown as it was made, so it takes no --run, --set, --model or --dataset")
			}
			return a.presentBundle(args[0], out)
		}
		run, err := a.shownRun(args[0], *chosen, changes)
		if err != nil {
			return err
		}
		report, err := reports.Build(a.store(), run)
		if err != nil {
			return err
		}
		return a.present(report, out)
	}
	return command
}

// shownRun returns the manifest that an experiment's file, with the changes of a command line, now has in the store.
// With an ID, or if the file is gone, it is one run as it was.
func (a *app) shownRun(argument, id string, changes experiments.Source) (*record.Manifest, error) {
	runs, err := a.storedRuns(argument, id)
	if err != nil {
		return nil, err
	}
	run, used := runs[len(runs)-1], runs[len(runs)-1:]
	if source, err := experiments.Find(argument); err == nil && id == "" {
		source.Set, source.Models, source.Datasets = changes.Set, changes.Models, changes.Datasets
		if run, used, err = gather(source, runs); err != nil {
			return nil, err
		}
	}
	a.store().AddFailures(run)
	if a.quiet {
		return run, nil
	}
	for _, shown := range used {
		printf(a.stderr, "showing run %s: %s\n", shown.ID, shellescape.QuoteCommand(shown.Command))
	}
	if last := runs[len(runs)-1]; !slices.Contains(used, last) {
		printf(a.stderr, "the last run had other options; --run %s shows it\n", last.ID)
	}
	return run, nil
}

// gather is [runner.Gather]. If the file has never run as it stands, it takes over the last run's --set.
func gather(source experiments.Source, runs []*record.Manifest) (run *record.Manifest, used []*record.Manifest, err error) {
	last := runs[len(runs)-1]
	e, err := source.Parse()
	if err == nil {
		run, used, err = runner.Gather(e, runs)
	}
	if assignments := runner.Assignments(last); len(used) == 0 && len(source.Set) == 0 && len(assignments) > 0 {
		source.Set = assignments
		return gather(source, runs)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w\n--run %s shows the last run without the file", err, last.ID)
	}
	return run, used, nil
}
