package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"repro/experiments"
	"repro/reports"
	"repro/reports/regression"
	"repro/runner"
	"repro/runner/bundle"
)

// bundledTables gives the format of each rendering that a bundle holds, for a reviewer who has no repro.
var bundledTables = map[string]string{"tables/report.html": "html", "tables/report.md": "markdown", "tables/report.tex": "latex", "tables/scores.csv": "scores"}

func (a *app) bundleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "bundle EXPERIMENT -o FILE.zip",
		Short:   "Run what is missing, and pack the experiment, its methods and its results for a reviewer",
		Example: "  repro bundle mine.yaml -o for-review.zip",
		Args:    arguments(1, 1),
	}
	inv, out := a.newInvocation(command).choosing().executing(), a.newBinaryOutput(command, outputKind{"bundle", bundle.Is})
	command.RunE = func(command *cobra.Command, args []string) error {
		e, err := inv.parse(args[0])
		if err != nil {
			return err
		}
		plan, err := inv.execute(command.Context(), e)
		if err != nil {
			return err
		}
		if err := failedTrials(plan.Manifest.Counts); err != nil {
			return err
		}
		b, err := bundle.New(plan)
		if err != nil {
			return diskFailure(err)
		}
		defer b.Close()
		report, err := reports.Build(b.Store, b.Manifest)
		for name, format := range bundledTables {
			if err == nil {
				err = b.Add(name, func(w io.Writer) error { return report.Write(w, format, reports.Options{}) })
			}
		}
		if err != nil {
			return diskFailure(err)
		}
		if err := out.write(b.Write); err != nil {
			return err
		}
		printf(a.stderr, "wrote %s, with the results and %s\n", out.path, strings.Join(b.Sources(), ", "))
		for _, caveat := range b.Caveats {
			printf(a.stderr, "%s\n", caveat)
		}
		return nil
	}
	return command
}

func (a *app) verifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "verify FILE.zip",
		Short:   "Run a bundle again in a fresh store, and exit with 1 if a score differs",
		Example: "  repro verify for-review.zip --data ~/data\n  repro verify for-review.zip --data ~/data --trust --model Mine",
		Args:    arguments(1, 1),
	}
	inv, gate := &invocation{app: a, command: command}, a.newGate(command, 0, "the largest mean difference that passes")
	choosingFlags(command, &inv.source)
	inv.fetching().budgeting()
	trust := command.Flags().Bool("trust", false, "run the bundle's own programs, which can do all that you can")
	command.RunE = func(command *cobra.Command, args []string) error {
		b, err := bundle.Open(args[0])
		if err != nil {
			return err
		}
		defer b.Close()
		stored, err := reports.Build(b.Store, b.Manifest)
		if err != nil {
			return err
		}
		again, err := inv.runAgain(command.Context(), b, *trust)
		if err != nil {
			return err
		}
		result := regression.Verify(stored.Report, again.Report, inv.choice(again), gate.tolerance)
		if !result.Passed() && gate.tolerance == 0 && b.Manifest.Machine.CPU != again.Run.Machine.CPU {
			printf(a.stderr, "the bundle is from another processor (%s); if that explains a small difference, allow it with --tolerance\n", b.Manifest.Machine.CPU)
		}
		return errors.Join(gate.decide(result), alterations(b, stored))
	}
	return command
}

// runAgain runs a bundle's experiment in a fresh store, on those datasets that the author had.
func (inv *invocation) runAgain(ctx context.Context, b *bundle.Bundle, trust bool) (*reports.Report, error) {
	// The app itself keeps the user's store, which has the receipts of outputs.
	fresh := *inv.app
	inv.app, inv.options.Foreign = &fresh, true
	inv.dataDir = cmp.Or(inv.dataFolder(), ".")
	problems, err := b.Supply(inv.dataDir)
	if err != nil {
		return nil, err
	}
	for _, problem := range problems {
		printf(inv.stderr, "%s\n", problem)
	}
	source, err := b.Source(inv.source.Models, inv.source.Datasets)
	if err != nil {
		return nil, err
	}
	e, err := source.Parse()
	if err != nil {
		return nil, err
	}
	e.Datasets = slices.DeleteFunc(e.Datasets, func(d experiments.Dataset) bool { return b.Data[d.Label] == "" })
	programs := runner.Programs(e)
	for _, program := range programs {
		printf(inv.stderr, "the bundle runs a program of its own: %s\n", shellescape.QuoteCommand(program))
	}
	if len(programs) > 0 && !trust {
		return nil, errors.New("nothing was run; read the bundle's project folder and give --trust, or choose the other rows with --model")
	}
	if inv.storeDir, err = os.MkdirTemp("", "repro-verify-"); err != nil {
		return nil, diskFailure(err)
	}
	defer os.RemoveAll(inv.storeDir)
	return inv.report(ctx, e)
}

// alterations returns a failure for each file that is not as it was packed. Of a table, it quotes a line that the records do not give.
func alterations(b *bundle.Bundle, stored *reports.Report) error {
	var failures []error
	for _, name := range b.Altered {
		problem := name + " was changed after the bundle was made"
		text, _ := b.ReadFile(name)
		var drawn bytes.Buffer
		if format := bundledTables[name]; format != "" && stored.Write(&drawn, format, reports.Options{}) == nil {
			honest := map[string]bool{}
			for line := range strings.Lines(drawn.String()) {
				honest[line] = true
			}
			lines := slices.Collect(strings.Lines(string(text)))
			if i := slices.IndexFunc(lines, func(line string) bool { return !honest[line] }); i >= 0 {
				problem += fmt.Sprintf("; the records do not give its line %d: %.200s", i+1, strings.TrimSpace(lines[i]))
			}
		}
		failures = append(failures, failure{errors.New(problem)})
	}
	return errors.Join(failures...)
}

// presentBundle is the report command on a bundle.
func (a *app) presentBundle(path string, out *reportOutput) error {
	b, err := bundle.Open(path)
	if err != nil {
		return err
	}
	defer b.Close()
	report, err := reports.Build(b.Store, b.Manifest)
	if err != nil {
		return err
	}
	return errors.Join(a.present(report, out), alterations(b, report))
}
