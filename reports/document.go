package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repro/experiments"
	"repro/reports/internal/stats"
	"repro/reports/internal/table"
)

// medium says what a renderer needs of the layout.
type medium struct {
	// starred says that a star stands for bold type.
	starred bool
	// floating says that the tables go into a paper, each on its own: so each needs its legend,
	// the notes stay with the scores, and how to get missing data is of no interest.
	floating bool
}

// document lays the report out for a reader.
func (r *Report) document(orientation experiments.Orientation, m medium) table.Document {
	doc := table.Document{Title: r.Title, Tables: r.scoreTables(orientation), Notes: r.footnotes(m)}
	if r.presentation.Description != "" {
		doc.Lead = []string{r.presentation.Description}
	}
	scores, verdicts := r.scoreLegend(m.starred), r.verdictLegend()
	for i := range doc.Tables {
		if m.floating {
			doc.Tables[i].Notes = r.legend(doc.Tables[i:i+1], scores, verdicts)
		} else if i == len(doc.Tables)-1 {
			doc.Tables[i].Notes = r.legend(doc.Tables, scores, verdicts)
		}
	}
	if last := len(doc.Tables) - 1; m.floating && last >= 0 {
		doc.Tables[last].Notes, doc.Notes = append(doc.Tables[last].Notes, doc.Notes...), nil
	}
	doc.Tables = slices.Concat(doc.Tables, []table.Table{r.claimsTable()}, r.ablationTables(), []table.Table{r.optimisticTable()})
	doc.Tables = slices.DeleteFunc(doc.Tables, func(t table.Table) bool { return len(t.Rows) == 0 })
	return doc
}

// legend explains what the tables of scores use, and nothing else.
func (r *Report) legend(tables []table.Table, scores, verdicts string) []table.Note {
	marks, compared, measured := map[string]bool{}, false, false
	for _, t := range tables {
		for _, row := range t.Rows {
			compared = compared || row.Minor
			for _, cell := range row.Cells {
				for _, mark := range cell.Mark {
					marks[string(mark)] = true
				}
				measured = measured || (cell.Number != "" && cell.Tone != table.Quoted)
			}
		}
	}
	var notes []table.Note
	if scores != "" && measured {
		notes = append(notes, table.Note{Text: scores})
	}
	source := cmp.Or(r.presentation.Published.Source, "the paper")
	if compared {
		notes = append(notes, table.Note{Text: "Published: quoted from " + table.Sentence(source) + verdicts})
	}
	if marks[quotedMark] {
		notes = append(notes, table.Note{Mark: quotedMark, Text: "Not measured here: quoted from " + table.Sentence(source)})
	}
	if marks[optimisticMark] {
		notes = append(notes, table.Note{Mark: optimisticMark, Text: "Optimistic: the best of a sweep is picked with the test labels."})
	}
	if marks[formMark] {
		var names []string
		for form := range r.hosts {
			names = append(names, form.Label)
		}
		slices.Sort(names)
		notes = append(notes, table.Note{Mark: formMark, Text: "On another form of the data: " + strings.Join(names, ", ") + "."})
	}
	return notes
}

// scoreLegend says what the deviations are over, and which way is better where that is unusual.
func (r *Report) scoreLegend(starred bool) string {
	var (
		spreads table.Index[string, string]
		lower   table.Index[string, struct{}]
		best    bool
	)
	for _, c := range r.Cells {
		best = best || c.Best
		if Gain(c.Metric, 1) < 0 {
			lower.Add(table.Metric(c.Metric))
		}
		spread := table.Count(c.Planned, "seed")
		if c.pairing.dataset.Resampled {
			spread = table.Count(c.Planned, "split")
		}
		if c.Planned > 1 {
			spreads.Add(spread, c.Dataset)
		}
	}
	var over, sentences []string
	for spread, datasets := range spreads.All {
		if len(spreads.Keys) > 1 {
			spread += " (" + table.List(table.Distinct(datasets), table.NamesShown) + ")"
		}
		over = append(over, spread)
	}
	if len(over) > 0 {
		sentences = append(sentences, "Mean ± sample deviation over "+strings.Join(over, " or ")+".")
	}
	if best && starred {
		sentences = append(sentences, "* marks the best measured score.")
	} else if best {
		sentences = append(sentences, "Bold marks the best measured score.")
	}
	for _, metric := range lower.Keys {
		sentences = append(sentences, metric+": lower is better.")
	}
	return strings.Join(sentences, " ")
}

func (r *Report) verdictLegend() string {
	if r.presentation.Published.UnknownSettings {
		return " It omits its settings, so its numbers get no verdict."
	}
	var margins []float64
	for _, c := range r.Cells {
		if c.Published != nil && c.Published.Verdict != NotComparable {
			margins = append(margins, c.Published.Margin)
		}
	}
	if len(margins) == 0 {
		return ""
	}
	span := table.Percent(slices.Min(margins))
	if widest := table.Percent(slices.Max(margins)); widest != span {
		span += " to " + widest
	}
	return fmt.Sprintf(" Reproduced: the difference is within what chance explains at the %g%% level (here %s points).", 100*stats.Level, span)
}
