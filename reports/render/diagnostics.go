package render

import (
	"slices"
	"strings"

	"repro/reports/internal/phrase"
	"repro/reports/render/internal/table"
	"repro/reports/results"
	"repro/runner/record"
)

// evidentSkips returns the gaps that the layout explains: a classifier is absent from the
// tables of clustering, and the reverse, while it has scores in its own.
func (r report) evidentSkips() map[results.Gap]bool {
	type side struct {
		row        string
		clustering bool
	}
	scored, evident := map[side]bool{}, map[results.Gap]bool{}
	for _, c := range r.Cells {
		scored[side{c.ModelLabel, clusters(c.Pairing.Data)}] = true
	}
	for _, p := range r.Pairings {
		if here := clusters(p.Data); strings.HasPrefix(p.Skipped, record.OtherTask) && !scored[side{p.Row, here}] && scored[side{p.Row, !here}] {
			evident[*p.Gap] = true
		}
	}
	return evident
}

// diagnostics returns the gaps and remarks for a reader, the gravest first.
func (r report) diagnostics() []table.Note {
	gaps := map[results.GapKind][]table.Remark{}
	evident := r.evidentSkips()
	for _, gap := range r.Gaps {
		if evident[gap] {
			continue
		}
		reason := gap.Reason
		if gap.Kind == results.Failed {
			reason = phrase.Gist(reason)
		}
		gaps[gap.Kind] = append(gaps[gap.Kind], table.Remark{Dataset: gap.DatasetLabel, Model: gap.ModelLabel, Text: reason})
	}
	var warnings, others, incomparable []table.Remark
	for _, note := range r.Notes {
		if remark := (table.Remark{Dataset: note.DatasetLabel, Model: note.ModelLabel, Text: note.Text}); note.Warning {
			warnings = append(warnings, remark)
		} else {
			others = append(others, remark)
		}
	}
	for _, c := range r.Cells {
		if differs := c.Pairing.Differs; differs != "" && (c.Published == nil || c.Published.Reason != differs) {
			others = append(others, table.Remark{Dataset: c.DatasetLabel, Model: c.ModelLabel, Text: differs})
		}
		switch {
		case c.Published == nil || c.Published.Verdict != results.NotComparable:
		case c.Foreign() != "":
			incomparable = append(incomparable, table.Remark{Dataset: c.DatasetLabel, Text: c.Published.Reason})
		default:
			incomparable = append(incomparable, table.Remark{Dataset: c.Column(), Model: c.ModelLabel, Text: c.Published.Reason})
		}
	}
	return slices.Concat(
		table.Merge("", gaps[results.Failed], table.Bad),
		table.Merge("", gaps[results.Unfinished], table.Warn),
		table.Merge("", warnings, table.Warn),
		table.Merge("No data for ", gaps[results.NoData], table.Warn),
		table.Merge("Not comparable with the paper, ", incomparable, table.Plain),
		table.Merge("Skipped ", gaps[results.Skipped], table.Plain),
		table.Merge("", others, table.Plain),
	)
}
