package results

import (
	"cmp"

	"repro/reports/internal/group"
	"repro/reports/internal/stats"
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
	// Significance is nil if there can be no test, and Untested then says why.
	Significance *Significance `json:"significance,omitempty"`
	Untested     string        `json:"untested,omitempty"`
	// Meaningless says that the ablation's score or the base's means nothing, so that the test decides nothing.
	Meaningless bool `json:"meaningless,omitempty"`

	Cell *Cell `json:"-"`
}

// Significance is the result of a paired test.
type Significance struct {
	// Interval is the difference's 95% interval, which does not allow for the number of ablations.
	// It is nil if the difference is the same everywhere.
	Interval *[2]float64 `json:"interval,omitempty"`
	// P is adjusted over the ablations of one column.
	P           float64 `json:"p"`
	Significant bool    `json:"significant"`
	// Detectable is the size that the difference would have had to exceed, or 0 if it is significant.
	Detectable float64 `json:"detectable,omitempty"`
	// SplitsNeeded estimates how many splits, or on one split how many seeds, would make the difference
	// significant. It is 0 if it already is, or never can be.
	SplitsNeeded int `json:"splits_needed"`
	// OneSeed is as in [Claim].
	OneSeed bool `json:"one_seed,omitempty"`
}

func (r *Report) ablate() []Ablation {
	var columns group.Index[Address, *Cell]
	for _, c := range r.Cells {
		if c.Pairing.Method.Base != "" {
			columns.Add(Address{Column: c.Column(), Metric: c.Metric}, c)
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
		row := c.Pairing.Method
		base := r.cells[Address{row.Base, c.Column(), c.Metric}]
		if base == nil {
			continue
		}
		d := r.subtract(c, base)
		if d.pairs == 0 {
			continue
		}
		a := Ablation{
			Place: c.Place, Name: cmp.Or(row.Ablation, row.Label), Base: row.Base, Pairs: d.pairs, Difference: d.Mean,
			Untested: d.untested, Meaningless: c.Meaningless != "" || base.Meaningless != "", Cell: c,
		}
		if d.untested == "" {
			a.Significance = &Significance{OneSeed: d.oneSeed}
			family, tested = append(family, d.Paired), append(tested, len(ablations))
		}
		ablations = append(ablations, a)
	}
	for i, outcome := range stats.Holm(family) {
		a, p := ablations[tested[i]], family[i]
		test := a.Significance
		test.P, test.Significant, test.Detectable = outcome.P, outcome.Significant(), outcome.Detectable
		// A protocol that draws nothing has no further splits to give.
		if a.Cell.Pairing.drawn == p.Resampled {
			test.SplitsNeeded = outcome.Needed
		}
		if half := p.HalfWidth(stats.Level); half > 0 {
			test.Interval = &[2]float64{p.Mean - half, p.Mean + half}
		}
	}
	return ablations
}
