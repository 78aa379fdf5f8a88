package render

import (
	"fmt"
	"strings"

	"repro/experiments"
	"repro/reports/internal/group"
	"repro/reports/internal/phrase"
	"repro/reports/render/internal/table"
	"repro/runner/record"
)

// optimisticTable lists the picks by the first metric of each test set.
func (r report) optimisticTable() table.Table {
	t := table.Table{
		Title: "Optimistic scores, picked with the test labels", Stubs: 2,
		Columns: []table.Column{{Name: "Dataset", Prose: true}, {Name: "Model", Prose: true}, {Name: "Pick", Prose: true}, {Name: "Score (%)"}},
	}
	var metrics group.Index[string, struct{}]
	for _, pick := range r.Optimistic {
		if !pick.Cell.Leading() {
			continue
		}
		dataset, model, choice := pick.Column(), pick.ModelLabel, "best epoch"
		if pick.Choice == "sweep" {
			dataset, model = experiments.ColumnName(pick.Dataset, pick.Test), pick.Model
			choice = fmt.Sprintf("best of %d: %s", pick.Among, paramText(pick.Cell.Point()))
		}
		picked := *pick.Cell
		picked.Mean, picked.Std, picked.Meaningless = pick.Mean, pick.Std, ""
		metrics.Add(table.Metric(pick.Metric))
		t.Add(table.Text(table.Flagged(dataset, picked.Synthetic)), table.Text(model), table.Text(choice), r.score(&picked))
	}
	t.Columns[3].Name = strings.Join(metrics.Keys, " or ") + " (%)"
	t.BlankRepeats(1)
	if !r.inPaper {
		t.Notes = []table.Note{{Text: "Expect less on new data. To choose options fairly, use tune."}}
	}
	return t
}

func paramText(params []record.Param) string {
	pairs := make([]string, len(params))
	for i, param := range params {
		pairs[i] = param.Key + "=" + phrase.Value(param.Value)
	}
	return strings.Join(pairs, ", ")
}
