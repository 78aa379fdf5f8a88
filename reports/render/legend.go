package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repro/internal/words"
	"repro/reports/internal/group"
	"repro/reports/internal/phrase"
	"repro/reports/render/internal/table"
	"repro/reports/results"
)

// legend explains what some tables of scores use, and nothing else.
func (r report) legend(tables ...scoreTable) []table.Note {
	var (
		forms    group.Index[string, struct{}]
		doubts   group.Index[string, string]
		cells    []*results.Cell
		compared bool
	)
	for _, t := range tables {
		for _, s := range t.slots {
			e := r.entry(s)
			if compared = compared || e.compared(); e.due && r.SharesColumn(s.dataset) {
				forms.Add(s.dataset.Label)
			}
			if c := r.Cell(s.address()); c != nil {
				if cells = append(cells, c); c.Meaningless != "" {
					doubts.Add(c.Meaningless, c.ModelLabel)
				}
			}
		}
	}
	var notes []table.Note
	if text := r.scoreLegend(cells); text != "" {
		notes = append(notes, table.Note{Text: text})
	}
	source := phrase.Sentence(cmp.Or(r.Presentation.Published.Source, "the paper"))
	if compared {
		notes = append(notes, table.Note{Text: "Published: quoted from " + source + r.verdictLegend(cells)})
	}
	for _, note := range []table.Note{
		{Mark: quotedMark, Text: "Not measured here: quoted from " + source},
		{Mark: optimisticMark, Text: "Optimistic: the best of a sweep is picked with the test labels."},
		{Mark: formMark, Text: "On another form of the data: " + strings.Join(forms.Keys, ", ") + "."},
		{Mark: meaninglessMark, Text: doubtLegend(doubts), Tone: table.Warn},
		{Mark: settingsMark, Text: "The paper omits this method's settings, so ours may differ."},
	} {
		if slices.ContainsFunc(tables, func(t scoreTable) bool { return t.HasMark(note.Mark) }) {
			notes = append(notes, note)
		}
	}
	return notes
}

// doubtLegend gives the reasons why scores mean nothing, with their rows if there are several.
func doubtLegend(doubts group.Index[string, string]) string {
	var reasons []string
	for reason, rows := range doubts.All {
		if len(reasons) == 2*phrase.NamesShown {
			reasons = append(reasons, "and more")
			break
		}
		if len(doubts.Keys) > 1 {
			reason += " for " + phrase.Names(group.Distinct(rows))
		}
		reasons = append(reasons, reason)
	}
	return "Says nothing about the method: " + phrase.Sentence(strings.Join(reasons, "; "))
}

// scoreLegend says what the deviations are over, and which way is better where that is unusual.
func (r report) scoreLegend(cells []*results.Cell) string {
	var (
		spreads       group.Index[string, string]
		pooled, lower []string
		best, once    bool
	)
	for _, c := range cells {
		best, once = best || c.Best, once || c.Deterministic && c.Planned > 1
		if results.Gain(c.Metric, 1) < 0 {
			lower = append(lower, table.Metric(c.Metric)+": lower is better.")
		}
		if c.Pooled > 0 {
			pooled = append(pooled, fmt.Sprintf("%s: one score for the answers of all %d folds.", c.Dataset, c.Pooled))
		}
		if c.Planned > 1 && c.Resampled() {
			spreads.Add(words.Count(c.Planned, "split"), c.Dataset)
		} else if c.Planned > 1 && !c.Deterministic {
			spreads.Add(words.Count(c.Planned, "seed"), c.Dataset)
		}
	}
	var over, sentences []string
	for spread, datasets := range spreads.All {
		if len(spreads.Keys) > 1 {
			spread += " (" + phrase.Names(group.Distinct(datasets)) + ")"
		}
		over = append(over, spread)
	}
	if len(over) > 0 {
		sentences = append(sentences, "Mean ± sample deviation over "+strings.Join(over, " or ")+".")
	}
	if once {
		sentences = append(sentences, "Deterministic methods ran once.")
	}
	if best && r.starred {
		sentences = append(sentences, "* marks the best measured score.")
	} else if best {
		sentences = append(sentences, "Bold marks the best measured score.")
	}
	return strings.Join(group.Distinct(slices.Concat(pooled, sentences, lower)), " ")
}

func (r report) verdictLegend(cells []*results.Cell) (text string) {
	if r.Presentation.Published.UnknownSettings {
		return " It omits its settings, so its numbers get no verdict."
	}
	var (
		margins      []float64
		incomparable bool
	)
	for _, c := range cells {
		if c.Published != nil && c.Published.Verdict == results.NotComparable {
			incomparable = true
		} else if c.Published != nil {
			margins = append(margins, c.Published.Margin)
		}
	}
	if len(margins) > 0 {
		span := group.Distinct([]string{r.Percent(slices.Min(margins)), r.Percent(slices.Max(margins))})
		text = " Reproduced: the difference is within what chance explains (here " + strings.Join(span, " to ") + " points)."
	}
	// Elsewhere, the diagnostics give the very reason.
	if incomparable && r.inPaper {
		text += " Not comparable: other data or another protocol, or too few runs to tell."
	}
	return text
}
