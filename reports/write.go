package reports

import (
	"io"

	"repro/experiments"
	"repro/reports/internal/table"
)

// Formats lists the formats that [Report.Write] knows.
var Formats = []string{"table", "markdown", "latex", "csv", "json", "html"}

// Options adjusts how a report is written. The zero value gives plain text in the experiment's own orientation.
type Options struct {
	// Orientation, if set, overrides the experiment's.
	Orientation experiments.Orientation
	// Color lets the table format use a terminal's colours and bold type.
	Color bool
	// Width is the terminal's width in columns, or 0 if it is unknown.
	Width int
}

// Write renders the report in one of [Formats].
func (r *Report) Write(w io.Writer, format string, opts Options) error {
	switch format {
	case "table":
		return r.document(opts.Orientation, medium{starred: !opts.Color}).Terminal(w, opts.Color, opts.Width)
	case "markdown":
		return r.document(opts.Orientation, medium{}).Markdown(w)
	case "latex":
		return r.document(opts.Orientation, medium{floating: true}).LaTeX(w)
	case "csv":
		return r.flat().CSV(w)
	case "html":
		return r.page(opts.Orientation).Write(w)
	case "json":
		return table.JSON(w, r)
	}
	return table.UnknownFormat(format, Formats)
}
