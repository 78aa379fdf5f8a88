package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repro/experiments"
	"repro/internal/metrics"
	"repro/reports/internal/group"
	"repro/reports/render/internal/table"
	"repro/reports/results"
	"repro/runner/record"
)

func clusters(dataset *record.Dataset) bool { return dataset.Task == metrics.ClusteringTask }

// block is the datasets that share a table. Each holds the points of its sweep, which are the same for all.
type block [][]*record.Dataset

// blocks groups the datasets that have anything to show. Clustering stands apart from the tasks
// that train, because few models do both.
func (r report) blocks(rows []string) []block {
	var byName group.Index[string, *record.Dataset]
	for i := range r.Run.Datasets {
		if dataset := &r.Run.Datasets[i]; !r.SharesColumn(dataset) {
			byName.Add(dataset.Name, dataset)
		}
	}
	var kinds group.Index[string, []*record.Dataset]
	for _, points := range byName.All {
		kind, used := []string{fmt.Sprint(clusters(points[0]))}, false
		for _, point := range points {
			kind = append(kind, paramText(point.Params))
			used = used || slices.ContainsFunc(rows, func(row string) bool { return r.Uses(row, r.FormFor(row, point)) })
		}
		if used {
			kinds.Add(strings.Join(kind, "\n"), points)
		}
	}
	var blocks []block
	for _, datasets := range kinds.All {
		blocks = append(blocks, datasets)
	}
	return blocks
}

// scoreColumn is a column of a block.
type scoreColumn struct {
	points       []*record.Dataset
	test, metric string
}

// frame returns a block's table without rows. What all columns share moves to the title.
func (b block) frame() (table.Table, []scoreColumn) {
	t := table.Table{Columns: []table.Column{{Name: "Model", Prose: true}}}
	for _, param := range b[0][0].Params {
		t.Columns = append(t.Columns, table.Column{Name: param.Key})
	}
	t.Stubs = len(t.Columns)
	var (
		columns             []scoreColumn
		sets, titles, tasks []string
	)
	for _, points := range b {
		var pairs [][2]string
		for _, point := range points {
			for _, test := range results.Tests(point) {
				for _, metric := range point.Metrics {
					pairs = append(pairs, [2]string{test, metric})
				}
			}
		}
		for _, key := range group.Distinct(pairs) {
			column := table.Column{Group: heading(points[0].Name, key[0], points[0]), Name: table.Metric(key[1])}
			t.Columns, columns = append(t.Columns, column), append(columns, scoreColumn{points, key[0], key[1]})
			sets, titles, tasks = append(sets, column.Group), append(titles, column.Name), append(tasks, cmp.Or(points[0].Task, "scores"))
		}
	}
	task := strings.Join(group.Distinct(tasks), " and ") + " (%)"
	t.Title = strings.ToUpper(task[:1]) + task[1:]
	scores := t.Columns[t.Stubs:]
	switch {
	case len(group.Distinct(sets)) == 1:
		t.Title += " on " + sets[0]
		for i := range scores {
			scores[i].Group = ""
		}
	case len(group.Distinct(titles)) == 1:
		t.Title = titles[0] + " (%)"
		for i := range scores {
			scores[i] = table.Column{Name: scores[i].Group}
		}
	}
	return t, columns
}

// heading names a dataset's test set, with what a reader must know of it at once.
func heading(name, test string, dataset *record.Dataset) string {
	if dataset.Missing != "" {
		return experiments.ColumnName(name, test) + " (no data)"
	}
	return table.Flagged(experiments.ColumnName(name, test), dataset.Synthetic)
}
