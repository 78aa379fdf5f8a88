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

// document lays the report out for a reader. The words say how the renderer shows a bold cell.
func (r *Report) document(orientation experiments.Orientation, bold string) table.Document {
	doc := table.Document{Title: r.Title, Tables: r.scoreTables(orientation), Notes: r.footnotes()}
	if r.presentation.Description != "" {
		doc.Lead = []string{r.presentation.Description}
	}
	if last := len(doc.Tables) - 1; last >= 0 {
		doc.Tables[last].Notes = r.legend(doc.Tables, bold)
	}
	doc.Tables = slices.Concat(doc.Tables, []table.Table{r.claimsTable()}, r.ablationTables(), []table.Table{r.optimisticTable()})
	doc.Tables = slices.DeleteFunc(doc.Tables, func(t table.Table) bool { return len(t.Rows) == 0 })
	return doc
}

// legend explains what the tables of scores use, and nothing else.
func (r *Report) legend(tables []table.Table, bold string) []table.Note {
	marks, compared := map[string]bool{}, false
	for _, t := range tables {
		for _, row := range t.Rows {
			compared = compared || row.Minor
			for _, cell := range row.Cells {
				marks[cell.Mark] = true
			}
		}
	}
	var notes []table.Note
	if text := r.scoreLegend(bold); text != "" {
		notes = append(notes, table.Note{Text: text})
	}
	source := cmp.Or(r.presentation.Published.Source, "the paper")
	if compared {
		notes = append(notes, table.Note{Text: "Published: quoted from " + sentence(source) + r.verdictLegend()})
	}
	if marks[quotedMark] {
		notes = append(notes, table.Note{Mark: quotedMark, Text: "Not measured here: quoted from " + sentence(source)})
	}
	if marks[optimisticMark] {
		notes = append(notes, table.Note{Mark: optimisticMark, Text: "Optimistic: the best of a sweep is picked with the test labels."})
	}
	return notes
}

// scoreLegend says what the deviations are over, and which way is better where that is unusual.
func (r *Report) scoreLegend(bold string) string {
	var (
		spreads index[string, string]
		lower   index[string, struct{}]
		seen    = map[string]bool{}
		best    bool
	)
	for _, c := range r.Cells {
		best = best || c.Best
		if Gain(c.Metric, 1) < 0 {
			lower.add(metricTitle(c.Metric))
		}
		spread := table.Count(c.Planned, "seed")
		if c.pairing.dataset.Resampled {
			spread = table.Count(c.Planned, "split")
		}
		if c.Planned > 1 && !seen[c.Dataset+"\n"+spread] {
			seen[c.Dataset+"\n"+spread] = true
			spreads.add(spread, c.Dataset)
		}
	}
	var over, sentences []string
	for spread, datasets := range spreads.all {
		if len(spreads.keys) > 1 {
			spread += " (" + table.List(datasets, namesShown) + ")"
		}
		over = append(over, spread)
	}
	if len(over) > 0 {
		sentences = append(sentences, "Mean ± sample deviation over "+strings.Join(over, " or ")+".")
	}
	if best {
		sentences = append(sentences, bold+" marks the best measured score.")
	}
	for _, metric := range lower.keys {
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
