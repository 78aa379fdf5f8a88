package reports

import (
	"cmp"
	"fmt"
	"slices"

	"repro/reports/internal/stats"
	"repro/reports/internal/table"
)

const (
	pairedRule   = "Paired t-tests at the 5% level, corrected for overlapping splits (Nadeau and Bengio) and for their number (Holm)."
	untestedRule = "Untested: a test needs at least 2 splits that differ in their samples, not only in their seeds."
	neverRule    = "No number of splits suffices: the splits share samples, so more of them cannot make a difference of this size and spread significant. More data could."
)

// Ablation compares a row with the one that it varies, on the splits that both have.
type Ablation struct {
	Place
	// Name is the ablation's own, and Base the label of the row that it varies.
	Name  string `json:"ablation"`
	Base  string `json:"base"`
	Pairs int    `json:"pairs"`
	// Difference is the mean of the ablation's score minus the base's.
	Difference float64 `json:"difference"`
	// Significance is nil unless there are two or more splits that differ in their samples.
	Significance *Significance `json:"significance,omitempty"`

	cell *Cell
}

// Significance is the result of a paired test.
type Significance struct {
	// Interval is the difference's 95% interval, which allows for overlap but not for multiplicity.
	// It is nil if the difference is the same on every split.
	Interval *[2]float64 `json:"interval,omitempty"`
	// P is adjusted over the ablations of one column.
	P           float64 `json:"p"`
	Significant bool    `json:"significant"`
	// SplitsNeeded estimates when the difference would become significant. It is 0 if it already is, or never can be.
	SplitsNeeded int `json:"splits_needed"`
}

func (r *Report) ablate() []Ablation {
	var columns table.Index[address, *Cell]
	for _, c := range r.Cells {
		if c.pairing.row.Base != "" {
			columns.Add(address{column: c.Column(), metric: c.Metric}, c)
		}
	}
	ablations := []Ablation{}
	for _, cells := range columns.All {
		ablations = append(ablations, r.ablateColumn(cells)...)
	}
	return ablations
}

// ablateColumn tests the ablations of one column as a family.
func (r *Report) ablateColumn(cells []*Cell) []Ablation {
	var (
		ablations []Ablation
		family    []stats.Paired
		tested    []int
	)
	for _, c := range cells {
		row, dataset := c.pairing.row, c.pairing.dataset
		base := r.cells[address{row.Base, c.Column(), c.Metric}]
		if base == nil {
			continue
		}
		gaps := differences(c, base)
		if len(gaps) == 0 {
			continue
		}
		paired := stats.Pair(gaps, dataset.Overlap)
		if dataset.Resampled && paired.N > 1 {
			family, tested = append(family, paired), append(tested, len(ablations))
		}
		ablations = append(ablations, Ablation{
			Place: c.Place, Name: cmp.Or(row.Ablation, row.Label), Base: row.Base, Pairs: paired.N, Difference: paired.Mean, cell: c,
		})
	}
	for i, outcome := range stats.Holm(family) {
		test := &Significance{P: outcome.P, Significant: outcome.Significant(), SplitsNeeded: outcome.Needed}
		if p := family[i]; p.Std >= stats.Noise {
			test.Interval = &[2]float64{p.Mean - p.HalfWidth(), p.Mean + p.HalfWidth()}
		}
		ablations[tested[i]].Significance = test
	}
	return ablations
}

// finding puts the test's result in words, and returns the rule that explains them.
func (a Ablation) finding() (cell table.Cell, rule string) {
	switch test := a.Significance; {
	case test == nil:
		return table.Cell{Text: "untested", Tone: table.Muted}, untestedRule
	case test.Significant && Gain(a.Metric, a.Difference) > 0:
		return table.Cell{Text: "better", Tone: table.Good}, pairedRule
	case test.Significant:
		return table.Cell{Text: "worse", Tone: table.Bad}, pairedRule
	case table.Signed(a.Difference) == "0.00":
		return table.Text("no difference"), pairedRule
	case test.SplitsNeeded > 0:
		return table.Text(fmt.Sprintf("unclear: needs about %d splits", test.SplitsNeeded)), pairedRule
	}
	return table.Text("unclear: no number of splits suffices"), neverRule
}

// ablationGroups returns the ablations of each base in each column.
func (r *Report) ablationGroups() *table.Index[address, Ablation] {
	var groups table.Index[address, Ablation]
	for _, a := range r.Ablations {
		groups.Add(address{a.Base, a.Column(), a.Metric}, a)
	}
	return &groups
}

func ablationTitle(at address, synthetic bool) string {
	return fmt.Sprintf("Ablations of %s on %s: %s", at.row, table.Flagged(at.column, synthetic), table.Metric(at.metric))
}

// ablationTables returns a table for each base, on the first metric of each test set.
func (r *Report) ablationTables() []table.Table {
	var (
		tables []table.Table
		rules  table.Index[string, struct{}]
	)
	for at, ablations := range r.ablationGroups().All {
		if !ablations[0].cell.leading() {
			continue
		}
		t := table.Table{
			Title: ablationTitle(at, ablations[0].cell.Synthetic) + " (%)", Stubs: 1,
			Columns: table.Names("Ablation", "Difference", "95% interval", "p", "Finding"),
		}
		t.Columns[0].Prose, t.Columns[4].Prose = true, true
		for _, a := range ablations {
			difference, interval, p := table.Cell{Number: table.Signed(a.Difference)}, table.Blank, table.Blank
			if a.Pairs < a.cell.Planned {
				difference.Text, difference.Tone = table.Partial(a.Pairs, a.cell.Planned), table.Warn
			}
			if test := a.Significance; test != nil {
				if test.Interval != nil {
					interval = table.Cell{Number: table.Signed(test.Interval[0]), Text: "to " + table.Signed(test.Interval[1])}
				}
				p = table.Cell{Number: probability(test.P)}
				rules.Add(pairedRule)
			}
			finding, rule := a.finding()
			rules.Add(rule)
			t.Add(table.Text(a.Name), difference, interval, p, finding)
		}
		tables = append(tables, t)
	}
	for _, rule := range rules.Keys {
		last := &tables[len(tables)-1]
		last.Notes = append(last.Notes, table.Note{Text: rule})
	}
	return tables
}

// leading reports whether the cell holds its dataset's first metric.
func (c *Cell) leading() bool { return slices.Index(c.pairing.dataset.Metrics, c.Metric) == 0 }

func probability(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", p)
}
