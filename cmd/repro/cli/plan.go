package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"repro/runner"
	"repro/runner/record"
)

func (a *app) planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "plan EXPERIMENT",
		Short:   "Check an experiment and its data, and list the trials without training",
		Example: "  repro plan grnet/table1 --data ~/data",
		Args:    arguments(1, 1),
	}
	inv, out := a.newInvocation(command).choosing(), a.newOutput(command, "table", "json")
	command.RunE = func(command *cobra.Command, args []string) error {
		var plan *runner.Plan
		if err := inv.withPlan(command.Context(), args[0], func(p *runner.Plan) error { plan = p; return nil }); err != nil {
			return err
		}
		return out.write(func(w io.Writer) error {
			if out.chosenFormat() == "json" {
				return writeJSON(w, plan.Manifest)
			}
			return writePlan(w, plan)
		})
	}
	return command
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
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
		count(len(plan.Manifest.Rows), "row"), count(len(plan.Trials), "trial"), len(plan.Trials)-stored, stored)
	return columns.Flush()
}

func describeDataset(d record.Dataset) string {
	samples := count(d.Samples, "sample")
	if d.Synthetic {
		samples = count(d.Samples, "synthetic sample")
	}
	if d.Dropped > 0 {
		samples += fmt.Sprintf(" (%d dropped)", d.Dropped)
	}
	return fmt.Sprintf("%s of %s in %s, %s", d.Task, samples, count(len(d.Classes), "class"), count(len(d.Splits), "split"))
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
