package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repro/reports/internal/table"
)

const (
	// notesShown bounds the notes of each kind under a table, and namesShown the names in one note.
	notesShown = 8
	namesShown = 4
	// iterationLimit is the Stop of a solver that was cut short.
	iterationLimit = "iteration limit"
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
		if dataset.Dropped > 0 {
			text := fmt.Sprintf("%s dropped by keep, leaving %d", table.Count(dataset.Dropped, "sample"), dataset.Samples)
			notes = append(notes, Note{DatasetLabel: dataset.Label, Text: text})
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
		var builds index[string, struct{}]
		for _, rec := range p.records {
			if rec != nil {
				builds.add(rec.Build.ID)
			}
		}
		switch {
		case len(builds.keys) > 1:
			notes = append(notes, Note{p.Dataset, p.Row, fmt.Sprintf("mixes the records of %d builds", len(builds.keys)), true})
		case len(builds.keys) == 1 && builds.keys[0] != r.Run.Build.ID:
			notes = append(notes, Note{p.Dataset, p.Row, "reuses the records of another build, " + table.Short(builds.keys[0]), true})
		}
	}
	return notes
}

func (p *pairing) remarks() []Note {
	var (
		said, tuned index[string, struct{}]
		cut, limit  int
		notes       []Note
	)
	for _, rec := range p.records {
		if rec == nil {
			continue
		}
		for _, text := range rec.Notes {
			said.add(text)
		}
		if choice := optionText(rec.Tuned); choice != "" {
			tuned.add(choice, struct{}{})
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
	if len(tuned.keys) > 0 {
		var choices []string
		slices.SortStableFunc(tuned.keys, func(a, b string) int { return len(tuned.lists[b]) - len(tuned.lists[a]) })
		for choice, splits := range tuned.all {
			choices = append(choices, fmt.Sprintf("%s (%s)", choice, table.Count(len(splits), "split")))
		}
		notes = append(notes, Note{p.Dataset, p.Row, "tune chose " + table.List(choices, namesShown), false})
	}
	for _, text := range said.keys {
		notes = append(notes, Note{p.Dataset, p.Row, text, false})
	}
	return notes
}

// footnotes returns the gaps and remarks for a reader, the gravest first.
func (r *Report) footnotes() []table.Note {
	gaps := map[GapKind][]Note{}
	for _, gap := range r.Gaps {
		reason := gap.Reason
		if gap.Kind == Failed {
			// What follows the first line is a stack or a program's output.
			reason, _, _ = strings.Cut(fmt.Sprintf("%.500s", reason), "\n")
		}
		gaps[gap.Kind] = append(gaps[gap.Kind], Note{DatasetLabel: gap.DatasetLabel, ModelLabel: gap.ModelLabel, Text: reason})
	}
	var warnings, others, incomparable []Note
	for _, note := range r.Notes {
		if note.Warning {
			warnings = append(warnings, note)
		} else {
			others = append(others, note)
		}
	}
	for _, c := range r.Cells {
		switch {
		case c.Published == nil || c.Published.Verdict != NotComparable:
		case c.foreign() != "":
			incomparable = append(incomparable, Note{DatasetLabel: c.DatasetLabel, Text: c.Published.Reason})
		default:
			incomparable = append(incomparable, Note{DatasetLabel: c.Column(), ModelLabel: c.ModelLabel, Text: c.Published.Reason})
		}
	}
	return slices.Concat(
		merged("", gaps[Failed], table.Bad),
		merged("", gaps[Unfinished], table.Warn),
		merged("", warnings, table.Warn),
		merged("No data for ", gaps[NoData], table.Warn),
		merged("Not comparable with the paper, ", incomparable, table.Plain),
		merged("Skipped ", gaps[Skipped], table.Plain),
		merged("", others, table.Plain),
	)
}

// merged writes notes that say the same thing as one, and says how many it leaves out.
// A row whose splits each have a remark of their own shows only the first few.
func merged(lead string, notes []Note, tone table.Tone) []table.Note {
	var byText index[string, Note]
	for _, note := range notes {
		byText.add(note.Text, note)
	}
	var lines []table.Note
	linesOf, hidden := map[string]int{}, 0
	for text, same := range byText.all {
		for _, subject := range subjects(same) {
			if linesOf[subject]++; len(lines) == notesShown || (same[0].ModelLabel != "" && linesOf[subject] > 2 && tone == table.Plain) {
				hidden++
				continue
			}
			lines = append(lines, table.Note{Text: lead + subject + ": " + sentence(text), Tone: tone})
		}
	}
	if hidden > 0 {
		lines = append(lines, table.Note{Text: fmt.Sprintf("%d more like these: see --format json.", hidden), Tone: tone})
	}
	return lines
}

// subjects names the rows and datasets of some notes, joining the datasets that have the same rows.
func subjects(notes []Note) []string {
	var rows, datasets index[string, string]
	seen := map[Note]bool{}
	for _, note := range notes {
		if !seen[note] {
			seen[note] = true
			rows.add(note.DatasetLabel, note.ModelLabel)
		}
	}
	for dataset, labels := range rows.all {
		datasets.add(table.List(labels, namesShown), dataset)
	}
	var names []string
	for who, where := range datasets.all {
		if who != "" {
			who += " on "
		}
		names = append(names, who+table.List(where, namesShown))
	}
	return names
}

func sentence(text string) string {
	return strings.TrimSuffix(cmp.Or(strings.TrimSpace(text), "no reason given"), ".") + "."
}
