// Package render writes results for people and for programs. It decides nothing about them.
//
// Layouts (scores.go, claims.go, ablations.go and others) fill the one table model of internal/table,
// which has a writer for each kind of text. Figures go through internal/figure, and HTML through internal/page.
package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"repro/experiments"
	"repro/reports/render/internal/table"
	"repro/reports/results"
)

// Formats lists the formats that [Write] knows.
var Formats = []string{"table", "markdown", "latex", "csv", "json", "html", "scores", "predictions", "curves"}

// Options adjusts how a report is written. The zero value gives plain text in the experiment's own orientation.
type Options struct {
	// Orientation, if set, overrides the experiment's.
	Orientation experiments.Orientation
	// Color lets the table format use a terminal's colours and bold type.
	Color bool
	// Width is the terminal's width in columns, or 0 if it is unknown.
	Width int
}

// report is a report on its way into one medium.
type report struct {
	*results.Report
	table.Digits
	orientation experiments.Orientation
	// starred says that a star stands for bold type.
	starred bool
	// inPaper says that each table will float on its own, with no notes but those that explain its marks.
	inPaper bool
}

func newReport(of *results.Report, opts Options) report {
	return report{Report: of, Digits: table.Usual, orientation: cmp.Or(opts.Orientation, of.Presentation.Orientation)}
}

// Write renders a report in one of [Formats].
func Write(w io.Writer, of *results.Report, format string, opts Options) error {
	r := newReport(of, opts)
	switch format {
	case "table":
		r.starred = !opts.Color
		return r.document().Terminal(w, opts.Color, opts.Width)
	case "markdown":
		return r.document().Markdown(w)
	case "latex":
		return r.latex(w)
	case "csv":
		return r.flat().CSV(w)
	case "html":
		return r.page().Write(w)
	case "json":
		return JSON(w, of)
	case "scores":
		return r.scoreLines(w)
	case "predictions":
		return r.predictionLines(w)
	case "curves":
		return r.curveLines(w)
	}
	return unknownFormat(format, Formats)
}

// Diagnostics writes the notes that LaTeX leaves out, for a terminal.
func Diagnostics(w io.Writer, of *results.Report, opts Options) error {
	return table.Document{Notes: newReport(of, opts).diagnostics()}.Terminal(w, opts.Color, opts.Width)
}

// document lays the report out for a reader.
func (r report) document() table.Document {
	doc := table.Document{Title: r.Title, Tables: slices.Concat(r.scoreTables(), r.findingTables()), Notes: r.diagnostics()}
	if r.Presentation.Description != "" {
		doc.Lead = []string{r.Presentation.Description}
	}
	return doc
}

// findingTables returns the tables that follow the scores.
func (r report) findingTables() []table.Table {
	tables := slices.Concat([]table.Table{r.claimsTable()}, r.ablationTables(), []table.Table{r.optimisticTable()})
	return slices.DeleteFunc(tables, func(t table.Table) bool { return len(t.Rows) == 0 })
}

// JSON writes a value indented, as every command does.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func unknownFormat(format string, known []string) error {
	return fmt.Errorf("unknown format %q: choose from %s", format, strings.Join(known, ", "))
}
