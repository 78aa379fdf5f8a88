// Package reports turns a stored run into tables, verdicts and figures. It needs neither the
// data nor the experiment file, and never trains. docs/reports.md states its rules.
//
// This package only joins two others, which a program may also use on their own: package results
// works out the statistics and formats nothing, and package render formats them and decides nothing.
package reports

import (
	"io"
	"path/filepath"

	"repro/internal/atomicfile"
	"repro/reports/render"
	"repro/reports/results"
	"repro/runner/record"
)

// Report is everything that can be said about one run. Its fields are those of [results.Report].
type Report struct{ *results.Report }

// Build reads a run's records and works out its statistics. Records that are absent or damaged
// leave their cells partial.
func Build(store *record.Store, run *record.Manifest) (*Report, error) {
	report, err := results.Build(store, run)
	if err != nil {
		return nil, err
	}
	return &Report{report}, nil
}

// Formats lists the formats that [Report.Write] knows.
var Formats = render.Formats

// Options adjusts how a report is written.
type Options = render.Options

// Write renders the report in one of [Formats].
func (r *Report) Write(w io.Writer, format string, opts Options) error {
	return render.Write(w, r.Report, format, opts)
}

// SaveFigures writes each figure of the HTML page into a folder, as SVG and as PDF, and returns the
// paths. A file is named after its figure's title, in lower-case ASCII, and replaces any of that name.
func (r *Report) SaveFigures(dir string) ([]string, error) {
	var paths []string
	for _, file := range render.Figures(r.Report) {
		path := filepath.Join(dir, file.Name)
		if err := atomicfile.Write(path, file.Write); err != nil {
			return paths, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// CSVText prepares text for a CSV field as reports do. See [render.CSVText].
func CSVText(text string) string { return render.CSVText(text) }

// Gain turns a change in a metric into one that is positive if it is for the better.
func Gain(metric string, change float64) float64 { return results.Gain(metric, change) }

// The parts of a report, which package results describes.
//
//nolint:revive // one comment says it for all
type (
	Place        = results.Place
	Cell         = results.Cell
	Gap          = results.Gap
	GapKind      = results.GapKind
	Comparison   = results.Comparison
	Verdict      = results.Verdict
	Claim        = results.Claim
	ClaimVerdict = results.ClaimVerdict
	Ablation     = results.Ablation
	Significance = results.Significance
	Optimistic   = results.Optimistic
	Note         = results.Note
)

// The kinds of gap, the verdicts on a published number, and those on a claim.
const (
	NoData     = results.NoData
	Skipped    = results.Skipped
	Failed     = results.Failed
	Unfinished = results.Unfinished

	Reproduced    = results.Reproduced
	Above         = results.Above
	Below         = results.Below
	NotComparable = results.NotComparable

	Supported    = results.Supported
	InOrder      = results.InOrder
	NotInOrder   = results.NotInOrder
	Contradicted = results.Contradicted
	NotJudged    = results.NotJudged
)
