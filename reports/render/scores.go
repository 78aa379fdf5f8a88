package render

import (
	"slices"
	"strings"

	"repro/experiments"
	"repro/reports/internal/phrase"
	"repro/reports/render/internal/table"
	"repro/reports/results"
	"repro/runner/record"
)

// widestSideBySide is the most columns that a table may have beside its stubs once the published numbers stand beside ours.
const widestSideBySide = 8

// slot is a place in a table of scores.
type slot struct {
	row          string
	dataset      *record.Dataset
	test, metric string
}

func (s slot) address() results.Address {
	return results.Address{Row: s.row, Column: experiments.ColumnName(s.dataset.Label, s.test), Metric: s.metric}
}

// line is a row of scores before it is laid out.
type line struct {
	stubs []table.Cell
	slots []slot
}

// scoreTable is a table with the slots that it shows, which its legend must explain.
type scoreTable struct {
	table.Table
	slots []slot
}

// scoreTables lays out the scores. On a screen they share one legend, under the last table.
func (r report) scoreTables() []table.Table {
	layout := r.modelsDown
	if r.orientation == experiments.ModelsAcross {
		layout = r.modelsAcross
	}
	var tables []table.Table
	laid := slices.DeleteFunc(layout(), func(t scoreTable) bool { return len(t.Rows) == 0 })
	for i, t := range laid {
		if r.inPaper {
			t.Notes = r.legend(t)
		} else if i == len(laid)-1 {
			t.Notes = r.legend(laid...)
		}
		tables = append(tables, t.Table)
	}
	return tables
}

// modelsDown lays scores out as GrNet's paper does. The points of a dataset's sweep become rows.
func (r report) modelsDown() []scoreTable {
	var tables []scoreTable
	rows := r.RowOrder()
	for _, b := range r.blocks(rows) {
		frame, columns := b.frame()
		var lines []line
		for _, row := range rows {
			for point, dataset := range b[0] {
				l := line{stubs: []table.Cell{r.cited(row)}}
				for _, param := range dataset.Params {
					l.stubs = append(l.stubs, table.Text(phrase.Value(param.Value)))
				}
				for _, column := range columns {
					l.slots = append(l.slots, slot{row, r.FormFor(row, column.points[point]), column.test, column.metric})
				}
				if slices.ContainsFunc(l.slots, r.occupied) {
					lines = append(lines, l)
				}
			}
		}
		t, fits := r.sideBySide(frame, lines)
		if !fits {
			t = r.stacked(frame, lines, true)
		}
		if t.Stubs > 1 {
			t.BlankRepeats(1)
		}
		tables = append(tables, t)
	}
	return tables
}

// modelsAcross lays scores out as the PG-MFLRR slides do: a table for each test set, with a row for each metric.
func (r report) modelsAcross() []scoreTable {
	var tables []scoreTable
	order := r.RowOrder()
	for i := range r.Run.Datasets {
		dataset := &r.Run.Datasets[i]
		if r.SharesColumn(dataset) {
			continue
		}
		rows := slices.DeleteFunc(slices.Clone(order), func(row string) bool { return !r.Uses(row, r.FormFor(row, dataset)) })
		for _, test := range results.Tests(dataset) {
			frame := table.Table{Title: "Scores (%) on " + heading(dataset.Label, test, dataset), Stubs: 1, Columns: table.Names("Metric")}
			for _, row := range rows {
				name := r.cited(row)
				frame.Columns = append(frame.Columns, table.Column{Name: name.Text, Cite: name.Cite})
			}
			var lines []line
			for _, metric := range dataset.Metrics {
				l := line{stubs: []table.Cell{table.Text(table.Metric(metric))}}
				for _, row := range rows {
					l.slots = append(l.slots, slot{row, r.FormFor(row, dataset), test, metric})
				}
				if slices.ContainsFunc(l.slots, r.occupied) {
					lines = append(lines, l)
				}
			}
			comparable := !dataset.Synthetic && dataset.NotComparable == ""
			t := r.stacked(frame, lines, comparable)
			if !comparable && slices.ContainsFunc(t.Rows, func(row table.Row) bool { return row.Minor }) {
				t.Title += ": " + string(results.NotComparable) + " with the paper"
			}
			tables = append(tables, t)
		}
	}
	return tables
}

// occupied reports whether a slot has something to show: a published number, or a score that is due.
func (r report) occupied(s slot) bool {
	_, quoted := r.Quote(s.address())
	p := r.Pairing(s.row, s.dataset)
	return quoted || (p != nil && p.Skipped == "")
}

// stacked puts under each line its published numbers and, if wanted, its differences and verdicts.
func (r report) stacked(frame table.Table, lines []line, verdicts bool) scoreTable {
	t := scoreTable{Table: frame}
	for _, l := range lines {
		scores, published, differences := slices.Clone(l.stubs), make([]table.Cell, len(l.stubs)), make([]table.Cell, len(l.stubs))
		published[0], differences[0] = table.Cell{Text: "published", Tone: table.Muted}, table.Cell{Text: "difference", Tone: table.Muted}
		for _, s := range l.slots {
			e := r.entry(s).quotedInPlace()
			e.verdict.Number = e.difference.Number
			scores, published, differences = append(scores, e.score), append(published, e.published), append(differences, e.verdict)
		}
		t.Add(scores...)
		for i, cells := range [][]table.Cell{published, differences} {
			if (i == 0 || verdicts) && slices.ContainsFunc(cells[1:], func(c table.Cell) bool { return c.String() != "" }) {
				t.Rows = append(t.Rows, table.Row{Cells: cells, Joined: true, Minor: true})
			}
		}
		t.slots = append(t.slots, l.slots...)
	}
	return t
}

// sideBySide gives each method one line, on which a score is followed by the published number,
// the difference and the verdict. It reports false if nothing is compared, or if that takes too many columns.
func (r report) sideBySide(frame table.Table, lines []line) (scoreTable, bool) {
	t := scoreTable{Table: frame}
	t.Columns = slices.Clone(frame.Columns[:t.Stubs])
	scores := frame.Columns[t.Stubs:]
	compared := make([]bool, len(scores))
	for j, column := range scores {
		compared[j] = slices.ContainsFunc(lines, func(l line) bool {
			return r.entry(l.slots[j]).compared()
		})
		over := strings.TrimPrefix(column.Group+": "+column.Name, ": ")
		if len(scores) == 1 {
			_, where, _ := strings.Cut(frame.Title, " (%)")
			over, t.Title = "", column.Name+" (%)"+where
		}
		if !compared[j] {
			t.Columns = append(t.Columns, column)
			continue
		}
		for _, name := range []string{"Measured", "Published", "Difference", "Verdict"} {
			t.Columns = append(t.Columns, table.Column{Group: over, Name: name})
		}
	}
	if !slices.Contains(compared, true) {
		return t, false
	}
	for _, l := range lines {
		cells := slices.Clone(l.stubs)
		for j, s := range l.slots {
			if e := r.entry(s); compared[j] {
				e.published.Tone = table.Plain // its column tells it apart
				cells = append(cells, e.score, e.published, e.difference, e.verdict)
			} else {
				cells = append(cells, e.quotedInPlace().score)
			}
		}
		t.Add(cells...)
		t.slots = append(t.slots, l.slots...)
	}
	t.DropEmptyColumns()
	return t, len(t.Columns)-t.Stubs <= widestSideBySide
}
