package reports

import (
	"cmp"
	"slices"
	"strings"

	"repro/experiments"
	"repro/reports/internal/table"
	"repro/runner/record"
)

// The footnote marks.
const (
	quotedMark     = "†"
	optimisticMark = "‡"
	formMark       = "§"
)

// slot is a place in a table of scores.
type slot struct {
	row          string
	dataset      *record.Dataset
	test, metric string
}

func (s slot) address() address { return address{s.row, columnName(s.dataset.Label, s.test), s.metric} }

// heading names a dataset's test set, with what a reader must know of it at once.
func heading(name, test string, dataset *record.Dataset) string {
	if dataset.Missing != "" {
		return columnName(name, test) + " (no data)"
	}
	return table.Flagged(columnName(name, test), dataset.Synthetic)
}

// occupied reports whether a slot has something to show: a published number, or a score that is due.
func (r *Report) occupied(s slot) bool {
	_, quoted := r.quotes[s.address()]
	p := r.byLabels[[2]string{s.row, s.dataset.Label}]
	return quoted || (p != nil && p.Skipped == "")
}

// slotsOf returns a row's slots on a dataset.
func slotsOf(row string, dataset *record.Dataset) []slot {
	var slots []slot
	for _, test := range testsOf(dataset) {
		for _, metric := range dataset.Metrics {
			slots = append(slots, slot{row, dataset, test, metric})
		}
	}
	return slots
}

// modelsDown lays scores out as GrNet's paper does. The points of a dataset's sweep become rows.
func (r *Report) modelsDown() []table.Table {
	var tables []table.Table
	rows := r.rowOrder()
	for _, b := range r.blocks(rows) {
		t, columns := b.frame()
		for _, row := range rows {
			for point, dataset := range b[0] {
				stubs := []table.Cell{table.Text(row)}
				for _, param := range dataset.Params {
					stubs = append(stubs, table.Text(table.Value(param.Value)))
				}
				var slots []slot
				for _, column := range columns {
					slots = append(slots, slot{row, r.formFor(row, column.points[point]), column.test, column.metric})
				}
				r.addLine(&t, stubs, slots, true)
			}
		}
		if t.Stubs > 1 {
			t.BlankRepeats(1)
		}
		tables = append(tables, t)
	}
	return tables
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
		columns              []scoreColumn
		sets, metrics, tasks table.Index[string, struct{}]
	)
	for _, points := range b {
		var seen table.Index[[2]string, struct{}]
		for _, point := range points {
			for _, s := range slotsOf("", point) {
				seen.Add([2]string{s.test, s.metric})
			}
		}
		for _, key := range seen.Keys {
			column := table.Column{Group: heading(points[0].Name, key[0], points[0]), Name: table.Metric(key[1])}
			t.Columns, columns = append(t.Columns, column), append(columns, scoreColumn{points, key[0], key[1]})
			sets.Add(column.Group)
			metrics.Add(column.Name)
			tasks.Add(cmp.Or(points[0].Task, "scores"))
		}
	}
	task := strings.Join(tasks.Keys, " and ") + " (%)"
	t.Title = strings.ToUpper(task[:1]) + task[1:]
	scores := t.Columns[t.Stubs:]
	switch {
	case len(sets.Keys) == 1:
		t.Title += " on " + sets.Keys[0]
		for i := range scores {
			scores[i].Group = ""
		}
	case len(metrics.Keys) == 1:
		t.Title = metrics.Keys[0] + " (%)"
		for i := range scores {
			scores[i] = table.Column{Name: scores[i].Group}
		}
	}
	return t, columns
}

// modelsAcross lays scores out as the PG-MFLRR slides do: a table for each test set, with a row for each metric.
func (r *Report) modelsAcross() []table.Table {
	var tables []table.Table
	order := r.rowOrder()
	for i := range r.Run.Datasets {
		dataset := &r.Run.Datasets[i]
		if r.hosts[dataset] != nil {
			continue
		}
		rows := slices.DeleteFunc(slices.Clone(order), func(row string) bool { return !r.uses(row, r.formFor(row, dataset)) })
		for _, test := range testsOf(dataset) {
			t := table.Table{Title: "Scores (%) on " + heading(dataset.Label, test, dataset), Stubs: 1, Columns: table.Names(append([]string{"Metric"}, rows...)...)}
			comparable := !dataset.Synthetic && dataset.NotComparable == ""
			for _, metric := range dataset.Metrics {
				slots := make([]slot, len(rows))
				for j, row := range rows {
					slots[j] = slot{row, r.formFor(row, dataset), test, metric}
				}
				r.addLine(&t, []table.Cell{table.Text(table.Metric(metric))}, slots, comparable)
			}
			if !comparable && slices.ContainsFunc(t.Rows, func(row table.Row) bool { return row.Minor }) {
				t.Title += ": " + string(NotComparable) + " with the paper"
			}
			if len(t.Rows) > 0 {
				tables = append(tables, t)
			}
		}
	}
	return tables
}

// addLine adds a row of scores, unless it would be empty, and under it the published numbers
// and, if wanted, the verdicts.
func (r *Report) addLine(t *table.Table, stubs []table.Cell, slots []slot, verdicts bool) {
	if !slices.ContainsFunc(slots, r.occupied) {
		return
	}
	minor := func(name string) table.Row {
		cells := make([]table.Cell, len(stubs)+len(slots))
		cells[0] = table.Cell{Text: name, Tone: table.Muted}
		return table.Row{Cells: cells, Joined: true, Minor: true}
	}
	scores, published, differences := stubs, minor("published"), minor("difference")
	for j, s := range slots {
		var score table.Cell
		score, published.Cells[len(stubs)+j], differences.Cells[len(stubs)+j] = r.show(s)
		scores = append(scores, score)
	}
	t.Add(scores...)
	filled := func(row table.Row) bool {
		return slices.ContainsFunc(row.Cells[1:], func(c table.Cell) bool { return c != table.Cell{} })
	}
	if filled(published) {
		t.Rows = append(t.Rows, published)
	}
	if verdicts && filled(differences) {
		t.Rows = append(t.Rows, differences)
	}
}

// show returns what a slot holds. A published number takes the score's place, marked, only
// where no measurement is due.
func (r *Report) show(s slot) (score, published, difference table.Cell) {
	if quote, ok := r.quotes[s.address()]; ok {
		published = table.Score(quote.Mean, quote.Std)
		published.Tone = table.Quoted
	}
	c, p := r.cells[s.address()], r.byLabels[[2]string{s.row, s.dataset.Label}]
	switch {
	case c != nil:
		score = c.shown()
		if score.Bold = c.Best; c.Best && len(c.Params) > 0 {
			score.Mark = optimisticMark
		}
		if c.Published != nil {
			difference = c.Published.shown(c.Metric)
		}
	case p != nil && p.gap != nil && p.gap.Kind != Skipped:
		score = table.Cell{Text: string(p.gap.Kind), Tone: table.Warn}
		if p.gap.Kind == Failed {
			score.Tone = table.Bad
		}
	case published.Number != "":
		score, published = published, table.Cell{}
		score.Mark = quotedMark
	case p != nil && p.Skipped != "":
		score = table.Cell{Text: string(Skipped), Tone: table.Muted}
	default:
		score = table.Blank
	}
	if r.hosts[s.dataset] != nil && score != table.Blank {
		score.Mark += formMark
	}
	return score, published, difference
}

func (r *Report) scoreTables(orientation experiments.Orientation) []table.Table {
	if cmp.Or(orientation, r.presentation.Orientation) == experiments.ModelsAcross {
		return r.modelsAcross()
	}
	return r.modelsDown()
}
