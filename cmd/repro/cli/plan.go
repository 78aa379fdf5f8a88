package cli

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"repro/internal/words"
	"repro/reports/render"
	"repro/runner"
	"repro/runner/record"
)

// planKind knows a plan's JSON as the manifest of a run that has not started.
var planKind = outputKind{"plan", byStart(regexp.MustCompile(`^\{\s*"version": 0,\s*"id": "",\s*"experiment": `).Match)}

func (a *app) planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "plan EXPERIMENT",
		Short:   "Check an experiment and its data, and list the trials without training",
		Example: "  repro plan grnet/table1 --data ~/data",
		Args:    arguments(1, 1),
	}
	inv, out := a.newInvocation(command).choosing(), a.newOutput(command, planKind, "table", "json")
	command.RunE = func(command *cobra.Command, args []string) error {
		e, err := inv.parse(args[0])
		if err != nil {
			return err
		}
		var plan *runner.Plan
		if err := inv.withPlan(command.Context(), e, func(p *runner.Plan) error { plan = p; return nil }); err != nil {
			return err
		}
		return out.write(func(w io.Writer) error {
			if out.chosenFormat() == "json" {
				return render.JSON(w, plan.Manifest)
			}
			return writePlan(w, plan)
		})
	}
	return command
}

func newColumns(w io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
}

func writePlan(w io.Writer, plan *runner.Plan) error {
	columns := newColumns(w)
	cells := plan.Manifest.Cells
	for _, d := range plan.Manifest.Datasets {
		if d.Missing != "" {
			printf(columns, "%s: %s, no data\n  %s\n\n", d.Label, d.Task, strings.ReplaceAll(d.Missing, "\n", "\n  "))
			continue
		}
		printf(columns, "%s: %s\n", d.Label, describeDataset(d))
		for _, note := range d.Notes {
			printf(columns, "  Note: %s\n", note)
		}
		for _, cell := range cells[:len(plan.Manifest.Rows)] {
			printf(columns, "  %s\t%s\n", cell.Row, describeCell(plan, cell))
		}
		writeDescriptions(columns, plan, cells[:len(plan.Manifest.Rows)])
		cells = cells[len(plan.Manifest.Rows):]
		fmt.Fprintln(columns)
	}
	stored := 0
	for _, t := range plan.Trials {
		if t.Stored {
			stored++
		}
	}
	printf(columns, "%s is valid: %s, %s; %d to run, %d stored.\n", plan.Experiment.Name,
		words.Count(len(plan.Manifest.Rows), "row"), words.Count(len(plan.Trials), "trial"), len(plan.Trials)-stored, stored)
	return columns.Flush()
}

// writeDescriptions prints what the models say of themselves. Rows that say the same, as in a sweep of rates, share that.
func writeDescriptions(w io.Writer, plan *runner.Plan, cells []record.Cell) {
	var texts []string
	rows := map[string][]string{}
	for _, cell := range cells {
		if cell.Skipped != "" {
			continue
		}
		if text := strings.Join(plan.Trial(cell.Keys[0]).Describe(), "\n    "); text != "" {
			if rows[text] == nil {
				texts = append(texts, text)
			}
			rows[text] = append(rows[text], cell.Row)
		}
	}
	for _, text := range texts {
		others := ""
		if n := len(rows[text]) - 1; n > 0 {
			others = " and " + words.Count(n, "more row")
		}
		printf(w, "\n  %s%s:\n", rows[text][0], others)
		fmt.Fprintf(w, "    %s\n", text)
	}
}

func describeDataset(d record.Dataset) string {
	samples := words.Count(d.Samples, "sample")
	if d.Synthetic {
		samples = words.Count(d.Samples, "synthetic sample")
	}
	if d.Dropped > 0 {
		samples += fmt.Sprintf(" (%d dropped)", d.Dropped)
	}
	return fmt.Sprintf("%s of %s in %s, %s", d.Task, samples, words.Count(len(d.Classes), "class"), words.Count(len(d.Splits), "split"))
}

func describeCell(plan *runner.Plan, cell record.Cell) string {
	if cell.Skipped != "" {
		return cell.Model.Type + "\tskipped: " + cell.Skipped
	}
	stored := 0
	for _, key := range cell.Keys {
		if plan.Trial(key).Stored {
			stored++
		}
	}
	return fmt.Sprintf("%s\t%d to run, %d stored", cell.Model.Type, len(cell.Keys)-stored, stored)
}
