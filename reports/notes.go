package reports

import (
	"fmt"
	"slices"
	"strings"

	"repro/reports/internal/table"
)

const (
	// iterationLimit is the Stop of a solver that was cut short.
	iterationLimit = "iteration limit"
	// otherTask starts the reason for skipping a model that is for another task.
	otherTask = "not a method for"
)

// Note is a remark about a row on a dataset. An empty label stands for all.
type Note struct {
	DatasetLabel string `json:"dataset_label,omitempty"`
	ModelLabel   string `json:"model_label,omitempty"`
	Text         string `json:"text"`
	// Warning says that the remark bears on how far the numbers can be trusted.
	Warning bool `json:"warning,omitempty"`
}

func (r *Report) remarks() []Note {
	notes := append([]Note{}, r.buildRemarks()...)
	for _, dataset := range r.Run.Datasets {
		if dataset.Synthetic {
			notes = append(notes, Note{dataset.Label, "", "synthetic data, which says nothing about any real dataset", true})
		}
		for _, text := range dataset.Notes {
			notes = append(notes, Note{DatasetLabel: dataset.Label, Text: text})
		}
	}
	for _, p := range r.pairings {
		notes = append(notes, p.remarks()...)
	}
	return notes
}

// buildRemarks flags scores that this run's program did not compute.
func (r *Report) buildRemarks() []Note {
	var notes []Note
	for _, p := range r.pairings {
		var builds table.Index[string, struct{}]
		for _, rec := range p.records {
			if rec != nil {
				builds.Add(rec.Build.ID)
			}
		}
		switch {
		case len(builds.Keys) > 1:
			notes = append(notes, Note{p.Dataset, p.Row, fmt.Sprintf("mixes the records of %d builds", len(builds.Keys)), true})
		case len(builds.Keys) == 1 && builds.Keys[0] != r.Run.Build.ID:
			notes = append(notes, Note{p.Dataset, p.Row, "reuses the records of another build, " + table.Short(builds.Keys[0]), true})
		}
	}
	return notes
}

func (p *pairing) remarks() []Note {
	var (
		said, tuned table.Index[string, struct{}]
		cut, limit  int
		notes       []Note
	)
	for _, rec := range p.records {
		if rec == nil {
			continue
		}
		for _, text := range rec.Notes {
			said.Add(text)
		}
		if choice := optionText(rec.Tuned); choice != "" {
			tuned.Add(choice, struct{}{})
		}
		if rec.Stop == iterationLimit {
			cut, limit = cut+1, rec.Iterations
		}
	}
	if cut > 0 {
		text := fmt.Sprintf("the solver stopped at its limit of %s, unconverged, on %d of %s",
			table.Count(limit, "iteration"), cut, table.Count(len(p.records), "split"))
		notes = append(notes, Note{p.Dataset, p.Row, text, true})
	}
	if len(tuned.Keys) > 0 {
		var choices []string
		slices.SortStableFunc(tuned.Keys, func(a, b string) int { return len(tuned.Lists[b]) - len(tuned.Lists[a]) })
		for choice, splits := range tuned.All {
			choices = append(choices, fmt.Sprintf("%s (%s)", choice, table.Count(len(splits), "split")))
		}
		notes = append(notes, Note{p.Dataset, p.Row, "tune chose " + table.List(choices, table.NamesShown), false})
	}
	for _, text := range said.Keys {
		notes = append(notes, Note{p.Dataset, p.Row, text, false})
	}
	return notes
}

// evidentSkips returns the gaps that the layout explains: a classifier is absent from the
// tables of clustering, and the reverse, while it has scores in its own.
func (r *Report) evidentSkips() map[Gap]bool {
	type side struct {
		row        string
		clustering bool
	}
	scored, evident := map[side]bool{}, map[Gap]bool{}
	for _, c := range r.Cells {
		scored[side{c.ModelLabel, clusters(c.pairing.dataset)}] = true
	}
	for _, p := range r.pairings {
		if here := clusters(p.dataset); strings.HasPrefix(p.Skipped, otherTask) && !scored[side{p.Row, here}] && scored[side{p.Row, !here}] {
			evident[*p.gap] = true
		}
	}
	return evident
}

// footnotes returns the gaps and remarks for a reader, the gravest first.
func (r *Report) footnotes(m medium) []table.Note {
	gaps := map[GapKind][]table.Remark{}
	evident := r.evidentSkips()
	for _, gap := range r.Gaps {
		if evident[gap] {
			continue
		}
		reason := gap.Reason
		if gap.Kind == Failed {
			reason = table.Gist(reason)
		} else if gap.Kind == NoData && m.floating {
			reason = "nothing was measured"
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
		switch {
		case c.Published == nil || c.Published.Verdict != NotComparable:
		case c.foreign() != "":
			incomparable = append(incomparable, table.Remark{Dataset: c.DatasetLabel, Text: c.Published.Reason})
		default:
			incomparable = append(incomparable, table.Remark{Dataset: c.Column(), Model: c.ModelLabel, Text: c.Published.Reason})
		}
	}
	return slices.Concat(
		table.Merge("", gaps[Failed], table.Bad),
		table.Merge("", gaps[Unfinished], table.Warn),
		table.Merge("", warnings, table.Warn),
		table.Merge("No data for ", gaps[NoData], table.Warn),
		table.Merge("Not comparable with the paper, ", incomparable, table.Plain),
		table.Merge("Skipped ", gaps[Skipped], table.Plain),
		table.Merge("", others, table.Plain),
	)
}
