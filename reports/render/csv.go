package render

import (
	"strings"

	"repro/experiments"
	"repro/reports/internal/phrase"
	"repro/reports/render/internal/table"
	"repro/reports/results"
)

var csvColumns = []string{
	"dataset", "test", "model", "metric", "kind", "mean", "std", "splits", "planned",
	"published", "published_std", "difference", "verdict", "synthetic", "note",
}

// The values of the CSV's kind column.
const (
	measuredKind = "measured"
	quotedKind   = "quoted"
)

// CSVText prepares text for a CSV field as reports do: on one line, and after an apostrophe if a
// spreadsheet would run it as a formula. Quoting is left to encoding/csv.
func CSVText(text string) string { return table.Inert(text) }

// flat returns a row for each score, for programs: fractions, every digit, and nothing merged.
func (r report) flat() table.Table {
	t := table.Table{Columns: table.Names(csvColumns...)}
	add := func(fields map[string]table.Cell) {
		cells := make([]table.Cell, len(t.Columns))
		for j, column := range t.Columns {
			cells[j] = fields[column.Name]
		}
		t.Add(cells...)
	}
	for _, c := range r.Cells {
		add(fields(c))
	}
	for _, quote := range r.Quoted {
		dataset, test := r.splitColumn(quote.Column)
		add(map[string]table.Cell{
			"dataset": table.Text(dataset), "test": table.Text(test), "model": table.Text(quote.Row), "metric": table.Text(quote.Metric),
			"kind": table.Text(quotedKind), "published": table.Exact(quote.Mean), "published_std": optional(quote.Std),
			"verdict": table.Text(quotedKind), "note": table.Text(r.Presentation.Published.Source),
		})
	}
	for _, gap := range r.Gaps {
		add(map[string]table.Cell{
			"dataset": table.Text(gap.DatasetLabel), "model": table.Text(gap.ModelLabel),
			"kind": table.Text(string(gap.Kind)), "note": table.Text(gap.Reason),
		})
	}
	return t
}

func fields(c *results.Cell) map[string]table.Cell {
	fields := map[string]table.Cell{
		"dataset": table.Text(c.DatasetLabel), "test": table.Text(c.Test), "model": table.Text(c.ModelLabel), "metric": table.Text(c.Metric),
		"kind": table.Text(measuredKind), "mean": table.Exact(c.Mean),
		"splits": table.Exact(float64(len(c.Values))), "planned": table.Exact(float64(c.Planned)),
		"synthetic": table.Text(phrase.Value(c.Synthetic)),
	}
	if varies(c) {
		fields["std"] = table.Exact(c.Std)
	}
	note := c.Meaningless
	if p := c.Published; p != nil {
		fields["published"], fields["published_std"] = table.Exact(p.Mean), optional(p.Std)
		fields["difference"], fields["verdict"] = table.Exact(p.Difference), table.Text(string(p.Verdict))
		note = strings.Trim(note+"; "+p.Reason, "; ")
	}
	fields["note"] = table.Text(note)
	return fields
}

func optional(value *float64) table.Cell {
	if value == nil {
		return table.Cell{}
	}
	return table.Exact(*value)
}

// splitColumn undoes [experiments.ColumnName].
func (r report) splitColumn(column string) (dataset, test string) {
	for _, d := range r.Run.Datasets {
		for _, test := range d.Tests {
			if experiments.ColumnName(d.Label, test) == column {
				return d.Label, test
			}
		}
	}
	return column, ""
}
