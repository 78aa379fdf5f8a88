package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"repro/reports/regression"
)

func (a *app) baselineCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "baseline EXPERIMENT -o FILE",
		Short:   "Run what is missing, and write the scores to a file to commit",
		Example: "  repro baseline mine.yaml -o mine.baseline.json",
		Args:    arguments(1, 1),
	}
	inv, out := a.newInvocation(command).choosing().executing(), a.newOutput(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		report, counts, err := inv.run(command.Context(), args[0])
		if err = errors.Join(err, failedTrials(counts)); err != nil {
			return err
		}
		baseline, err := regression.NewBaseline(report)
		if err != nil {
			return err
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
	inv, out := a.newInvocation(command).choosing().executing(), a.newOutput(command, regression.CheckFormats...)
	extras := []*output{
		a.outputFlag(command, "summary", "", "also write a Markdown summary to this `file`", "markdown"),
		a.outputFlag(command, "junit", "", "also write JUnit XML to this `file`", "junit"),
	}
	flags := command.Flags()
	path := flags.String("baseline", "", "the `file` that 'repro baseline' wrote")
	tolerance := flags.Float64("tolerance", regression.DefaultTolerance, "the largest mean drop that passes, in percentage `points`")
	cobra.CheckErr(command.MarkFlagRequired("baseline"))
	command.RunE = func(command *cobra.Command, args []string) error {
		if !(*tolerance >= 0) {
			return errors.New("--tolerance must be at least 0")
		}
		if err := a.protect(*path); err != nil {
			return err
		}
		baseline, err := readBaseline(*path)
		if err != nil {
			return err
		}
		report, counts, err := inv.run(command.Context(), args[0])
		if err != nil {
			return err
		}
		result := regression.Check(baseline, report, *tolerance)
		err = out.render(result, "")
		for _, extra := range extras {
			if extra.path != "" {
				err = errors.Join(err, extra.render(result, ""))
			}
		}
		if err == nil && !result.Passed() {
			return failure{errors.New("the check failed")}
		}
		return errors.Join(err, failedTrials(counts))
	}
	return command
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
	out := a.newOutput(command, regression.HistoryFormats...)
	command.RunE = func(_ *cobra.Command, args []string) error {
		name, _, err := a.storedRuns(args[0])
		if err != nil {
			return err
		}
		runs, err := a.store().Manifests(name)
		if len(runs) == 0 {
			return err
		}
		if err != nil {
			printf(a.stderr, "some runs are left out: %v\n", err)
		}
		timeline, err := regression.History(a.store(), runs)
		if err != nil {
			return err
		}
		return out.render(timeline, "")
	}
	return command
}

func (a *app) pruneCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "prune --keep N",
		Short:   "Delete all but each experiment's last runs, and the records that only the others use",
		Example: "  repro prune --keep 20 --dry-run",
		Args:    arguments(0, 0),
	}
	keep := command.Flags().Int("keep", 0, "the `number` of runs to keep of each experiment")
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
		printf(a.stdout, "%s %s and %s, %s\n", verb, count(pruning.Runs, "run"), count(pruning.Records, "record"), humanize.Bytes(uint64(pruning.Bytes)))
		return nil
	}
	return command
}
