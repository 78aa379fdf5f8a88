package render

import (
	"fmt"
	"math"

	"repro/internal/words"
	"repro/reports/internal/group"
	"repro/reports/internal/stats"
	"repro/reports/render/internal/table"
	"repro/reports/results"
)

// ablationGroups returns the ablations of each base, on the first metric of each test set.
func (r report) ablationGroups() [][]results.Ablation {
	var groups group.Index[[2]string, results.Ablation]
	for _, a := range r.Ablations {
		if a.Cell.Leading() {
			groups.Add([2]string{a.Base, a.Column()}, a)
		}
	}
	var lists [][]results.Ablation
	for _, ablations := range groups.All {
		lists = append(lists, ablations)
	}
	return lists
}

func ablationTitle(a results.Ablation) string {
	return fmt.Sprintf("Ablations of %s on %s: %s", a.Base, table.Flagged(a.Column(), a.Cell.Synthetic), table.Metric(a.Metric))
}

// finding puts a test's result in words, and returns the rules that explain them.
func (r report) finding(a results.Ablation) (cell table.Cell, rules []string) {
	test := a.Significance
	if test == nil {
		return table.Cell{Text: "untested", Tone: table.Muted}, []string{r.untestedRule(a.Untested)}
	}
	if rules = []string{pairedRule}; test.OneSeed {
		rules = append(rules, oneSeedRule)
	}
	switch {
	case a.Meaningless:
		cell = table.Cell{Text: string(results.NotJudged), Tone: table.Muted}
		rules = append(rules, "Not judged: its score or the base's says nothing about the method.")
	case test.Significant && results.Gain(a.Metric, a.Difference) > 0:
		cell = table.Cell{Text: "better", Tone: table.Good}
	case test.Significant:
		cell = table.Cell{Text: "worse", Tone: table.Bad}
	case test.Detectable > 0:
		cell, rules = table.Text("unclear: within ±"+r.Percent(test.Detectable)), append(rules, unclearRule)
	case math.Abs(a.Difference) < stats.Noise:
		return table.Text("no difference"), rules
	default:
		cell = table.Text("unclear")
	}
	if test.SplitsNeeded > 0 && !a.Meaningless && !r.inPaper {
		more := "seed"
		if a.Cell.Resampled() {
			more = "split"
		}
		cell.Text += "; needs about " + words.Count(test.SplitsNeeded, more)
	}
	return cell, rules
}

// ablationTables returns a table for each group. On a screen they share one legend, under the last.
func (r report) ablationTables() []table.Table {
	var (
		tables []table.Table
		rules  []string
	)
	groups := r.ablationGroups()
	for i, ablations := range groups {
		t := table.Table{
			Title: ablationTitle(ablations[0]) + " (%)", Stubs: 1,
			Columns: table.Names("Ablation", "Difference", "95% interval", "p", "Finding"),
		}
		t.Columns[0].Prose, t.Columns[4].Prose = true, true
		for _, a := range ablations {
			difference, interval, p := table.Cell{Number: r.Signed(a.Difference)}, table.Blank, table.Blank
			if a.Pairs < a.Cell.Planned {
				difference.Text, difference.Tone = table.Partial(a.Pairs, a.Cell.Planned), table.Warn
			}
			if test := a.Significance; test != nil {
				if test.Interval != nil {
					interval = table.Cell{Number: r.Signed(test.Interval[0]), Text: "to " + r.Signed(test.Interval[1])}
				}
				p = table.Cell{Number: probability(test.P)}
			}
			finding, explained := r.finding(a)
			rules = append(rules, explained...)
			t.Add(table.Text(a.Name), difference, interval, p, finding)
		}
		if r.inPaper || i == len(groups)-1 {
			t.Notes, rules = notesOf(rules), nil
		}
		tables = append(tables, t)
	}
	return tables
}

func probability(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", p)
}
