package reports

import (
	"fmt"
	"slices"
	"strings"

	"repro/reports/internal/stats"
	"repro/reports/internal/table"
	"repro/runner/record"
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

	cell *Cell
}

// sweeps returns the cells of each model on each test set and metric, over all swept options.
func (r *Report) sweeps() *table.Index[address, *Cell] {
	var sweeps table.Index[address, *Cell]
	for _, c := range r.Cells {
		if len(c.Params)+len(c.DatasetParams) > 0 {
			sweeps.Add(address{c.Model, columnName(c.Dataset, c.Test), c.Metric}, c)
		}
	}
	return &sweeps
}

// params returns the cell's point in its sweep.
func (c *Cell) params() []record.Param {
	return slices.Concat(c.pairing.row.Params, c.pairing.dataset.Params)
}

func (r *Report) optimistic() []Optimistic {
	picks := []Optimistic{}
	for _, cells := range r.sweeps().All {
		if best, complete := bestOf(cells); complete > 1 {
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

// optimisticTable lists the picks by the first metric of each test set.
func (r *Report) optimisticTable() table.Table {
	t := table.Table{
		Title: "Optimistic scores, picked with the test labels", Stubs: 2,
		Notes:   []table.Note{{Text: "Expect less on new data. To choose options fairly, use tune."}},
		Columns: []table.Column{{Name: "Dataset", Prose: true}, {Name: "Model", Prose: true}, {Name: "Pick", Prose: true}, {Name: "Score (%)"}},
	}
	var metrics table.Index[string, struct{}]
	for _, pick := range r.Optimistic {
		if !pick.cell.leading() {
			continue
		}
		dataset, model, choice := pick.Column(), pick.ModelLabel, "best epoch"
		if pick.Choice == "sweep" {
			dataset, model = columnName(pick.Dataset, pick.Test), pick.Model
			choice = fmt.Sprintf("best of %d: %s", pick.Among, paramText(pick.cell.params()))
		}
		picked := *pick.cell
		picked.Mean, picked.Std = pick.Mean, pick.Std
		metrics.Add(table.Metric(pick.Metric))
		t.Add(table.Text(table.Flagged(dataset, picked.Synthetic)), table.Text(model), table.Text(choice), picked.shown())
	}
	t.Columns[3].Name = strings.Join(metrics.Keys, " or ") + " (%)"
	t.BlankRepeats(1)
	return t
}

func paramText(params []record.Param) string {
	words := make([]string, len(params))
	for i, param := range params {
		words[i] = param.Key + "=" + table.Value(param.Value)
	}
	return strings.Join(words, ", ")
}
