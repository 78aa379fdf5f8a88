package results

import (
	"iter"

	"repro/experiments"
	"repro/reports/internal/group"
	"repro/reports/internal/stats"
)

// Optimistic is a score that was picked with the test labels, and so overstates what new data would give.
type Optimistic struct {
	Place
	// Choice is "epoch", for each split's best epoch, or "sweep", for the best point of a sweep.
	Choice string `json:"choice"`
	// Among is the number of points in the sweep.
	Among int     `json:"among,omitempty"`
	Mean  float64 `json:"mean"`
	Std   float64 `json:"std"`

	Cell *Cell `json:"-"`
}

// Sweeps returns the cells of each model on each test set and metric, over all swept options.
func (r *Report) Sweeps() iter.Seq2[Address, []*Cell] {
	var sweeps group.Index[Address, *Cell]
	for _, c := range r.Cells {
		if len(c.Params)+len(c.DatasetParams) > 0 {
			sweeps.Add(Address{c.Model, experiments.ColumnName(c.Dataset, c.Test), c.Metric}, c)
		}
	}
	return sweeps.All
}

func (r *Report) optimistic() []Optimistic {
	picks := []Optimistic{}
	for _, cells := range r.Sweeps() {
		if best, complete := BestOf(cells); complete > 1 && best != nil {
			picks = append(picks, Optimistic{best.Place, "sweep", complete, best.Mean, best.Std, best})
		}
	}
	for _, c := range r.Cells {
		if len(c.bestEpochs) == c.Planned {
			mean, std := stats.MeanStd(c.bestEpochs)
			picks = append(picks, Optimistic{c.Place, "epoch", 0, mean, std, c})
		}
	}
	return picks
}
