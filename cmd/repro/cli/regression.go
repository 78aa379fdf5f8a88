package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"repro/internal/words"
	"repro/reports"
	"repro/reports/regression"
	"repro/reports/render"
)

func (a *app) baselineCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "baseline EXPERIMENT -o FILE",
		Short:   "Run what is missing, and write the scores to a file to commit",
		Example: "  repro baseline mine.yaml -o mine.baseline.json",
		Args:    arguments(1, 1),
	}
	inv, out := a.newInvocation(command).choosing().executing(), a.newOutput(command, baselineKind)
	command.RunE = func(command *cobra.Command, args []string) error {
		inv.options.Strict = true
		report, err := inv.run(command.Context(), args[0])
		if err != nil {
			return err
		}
		if err := failedTrials(report.Run.Counts); err != nil {
			return err
		}
		baseline, err := regression.NewBaseline(report.Report)
		if err != nil {
			return err
		}
		if info, err := os.Stat(out.path); err == nil && info.Mode().IsRegular() && inv.narrowed() && baselineKind.shows(out.path) {
			old, err := readBaseline(out.path)
			if err != nil {
				return err
			}
			if baseline, err = old.Update(baseline, inv.choice(report)); err != nil {
				return fmt.Errorf("%s: %w; write it again without --model and --dataset, or name another file", out.path, err)
			}
		}
		return out.write(baseline.Write)
	}
	return command
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "check EXPERIMENT --baseline FILE",
		Short:   "Run what is missing, and exit with 1 if a score is worse than its baseline",
		Example: "  repro check mine.yaml --baseline mine.baseline.json --junit results.xml",
		Args:    arguments(1, 1),
	}
	inv, gate := a.newInvocation(command).choosing().executing(), a.newGate(command, regression.DefaultTolerance, "the largest mean drop that passes")
	path := command.Flags().String("baseline", "", "the `file` that 'repro baseline' wrote")
	cobra.CheckErr(command.MarkFlagRequired("baseline"))
	command.RunE = func(command *cobra.Command, args []string) error {
		baseline, err := readBaseline(*path)
		if err != nil {
			return err
		}
		inv.options.Strict = true
		report, err := inv.run(command.Context(), args[0])
		if err != nil {
			return err
		}
		if err := gate.decide(regression.Check(baseline.Only(inv.choice(report)), report.Report, gate.tolerance)); err != nil {
			return err
		}
		return failedTrials(report.Run.Counts)
	}
	return command
}

// gate holds the flags of a command that compares scores.
type gate struct {
	tolerance float64
	// outputs starts with the main one. The others are written only if they have a path.
	outputs []*output
}

func (a *app) newGate(command *cobra.Command, tolerance float64, meaning string) *gate {
	g := &gate{outputs: []*output{
		a.newOutput(command, checkKind, render.CheckFormats...),
		a.outputFlag(command, checkKind, "summary", "", "also write a Markdown summary to this `file`", "markdown"),
		a.outputFlag(command, checkKind, "junit", "", "also write JUnit XML to this `file`", "junit"),
	}}
	command.Flags().Float64Var(&g.tolerance, "tolerance", tolerance, meaning+", in percentage `points`")
	command.PreRunE = func(*cobra.Command, []string) error {
		if !(g.tolerance >= 0) {
			return errors.New("--tolerance must be at least 0")
		}
		return nil
	}
	return g
}

// decide writes a result, and returns a failure if it did not pass.
func (g *gate) decide(result *regression.Result) (err error) {
	for i, out := range g.outputs {
		if i == 0 || out.path != "" {
			err = errors.Join(err, out.render(render.Check{Result: result}, ""))
		}
	}
	if err == nil && !result.Passed() {
		return failure{errors.New("the check failed")}
	}
	return err
}

func (inv *invocation) narrowed() bool { return len(inv.source.Models)+len(inv.source.Datasets) > 0 }

// choice says which cells of a baseline --model and --dataset speak of, given the report of the run that they narrowed.
func (inv *invocation) choice(report *reports.Report) regression.Choice {
	var choice regression.Choice
	if len(inv.source.Models) > 0 {
		for _, row := range report.Run.Rows {
			choice.Models = append(choice.Models, row.Label)
		}
	}
	if len(inv.source.Datasets) > 0 {
		for _, dataset := range report.Run.Datasets {
			choice.Datasets = append(choice.Datasets, dataset.Label)
		}
	}
	return choice
}

func readBaseline(path string) (*regression.Baseline, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; 'repro baseline' writes one", err)
	}
	defer file.Close()
	baseline, err := regression.ReadBaseline(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return baseline, nil
}

func (a *app) historyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "history EXPERIMENT",
		Short:   "Show each cell over the stored runs, and where a score stepped",
		Example: "  repro history demo\n  repro history demo -o history.html",
		Args:    arguments(1, 1), ValidArgsFunction: completeExperiment,
	}
	out := a.newOutput(command, historyKind, render.HistoryFormats...)
	command.RunE = func(_ *cobra.Command, args []string) error {
		runs, err := a.storedRuns(args[0], "")
		if err != nil {
			return err
		}
		timeline, err := regression.History(a.store(), runs)
		if err != nil {
			return err
		}
		return out.render(render.History{Timeline: timeline}, "")
	}
	return command
}

func (a *app) pruneCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "prune --keep N",
		Short:   "Delete older runs, and the records that only they use",
		Example: "  repro prune --keep 20 --dry-run",
		Args:    arguments(0, 0),
	}
	keep := command.Flags().Int("keep", 0, "the `number` of runs to keep of each experiment, and of results to keep of each row")
	dryRun := command.Flags().Bool("dry-run", false, "only say what would be deleted")
	cobra.CheckErr(command.MarkFlagRequired("keep"))
	command.RunE = func(*cobra.Command, []string) error {
		if *keep < 1 {
			return errors.New("--keep must be at least 1; to delete everything, remove the store's folder")
		}
		if _, err := os.Stat(a.store().Dir()); err != nil {
			return fmt.Errorf("there is no store to prune: %w", err)
		}
		pruning, err := a.store().PlanPruning(*keep)
		if err != nil {
			return err
		}
		verb := "would delete"
		if !*dryRun {
			if verb, err = "deleted", pruning.Apply(); err != nil {
				return failure{err}
			}
		}
		printf(a.stdout, "%s %s and %s, %s\n", verb, words.Count(pruning.Runs, "run"), words.Count(pruning.Records, "record"), humanize.Bytes(uint64(pruning.Bytes)))
		return nil
	}
	return command
}
