package table

import (
	"slices"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"repro/reports/internal/phrase"
)

const (
	gap            = 2  // between columns
	narrowestProse = 18 // wrapping stops here
)

// panel is a table that fits a page, with the width of each column in characters.
type panel struct {
	Table
	widths []int
}

// Panels cuts a table into as many as it takes for each to be at most so many characters wide.
func (t Table) Panels(limit int) []Table {
	var tables []Table
	for _, p := range t.fit(t.measure(), limit) {
		tables = append(tables, p.Table)
	}
	return tables
}

// measure returns the width of each column.
func (t Table) measure() []int {
	widths := make([]int, len(t.Columns))
	for j, column := range t.Columns {
		if widths[j] = twwidth.Width(phrase.Clean(column.Name)); j == 0 || column.Group != t.Columns[j-1].Group {
			widths[j] = t.widthAsFirst(j, widths[j])
		}
		for _, row := range t.Rows {
			widths[j] = max(widths[j], twwidth.Width(phrase.Clean(row.Cells[j].String()+row.Cells[j].Mark)))
		}
	}
	return widths
}

// widthAsFirst returns a column's width if its group's heading must stand over it.
func (t Table) widthAsFirst(j, width int) int {
	return max(width, twwidth.Width(phrase.Clean(t.Columns[j].Group)))
}

func total(widths []int) int {
	sum := gap * (len(widths) - 1)
	for _, width := range widths {
		sum += width
	}
	return sum
}

// fit narrows the columns of prose and then, if the table is still wider than the limit,
// cuts it into panels that each repeat the stubs. The last panel keeps the notes.
func (t Table) fit(widths []int, limit int) []panel {
	natural := slices.Clone(widths)
	for total(widths) > limit {
		widest := -1
		for j, column := range t.Columns {
			if column.Prose && widths[j] > narrowestProse && (widest < 0 || widths[j] > widths[widest]) {
				widest = j
			}
		}
		if widest < 0 {
			// Wrapping is not enough, so there will be panels, and they have room.
			for j := range widths {
				widths[j] = min(natural[j], max(widths[j], limit/3))
			}
			break
		}
		widths[widest]--
	}
	var panels []panel
	for from := t.Stubs; from < len(t.Columns); {
		widths[from] = t.widthAsFirst(from, widths[from])
		to := t.panelEnd(widths, from, limit)
		part := Table{Title: t.Title, Stubs: t.Stubs, Columns: slices.Concat(t.Columns[:t.Stubs], t.Columns[from:to])}
		if from > t.Stubs {
			part.Title += ", continued"
		} else {
			part.Label = t.Label
		}
		for _, row := range t.Rows {
			if !row.Minor || slices.ContainsFunc(row.Cells[from:to], func(c Cell) bool { return c.String() != "" }) {
				row.Cells = slices.Concat(row.Cells[:t.Stubs], row.Cells[from:to])
				part.Rows = append(part.Rows, row)
			}
		}
		if to == len(t.Columns) {
			part.Notes = t.Notes
		}
		panels = append(panels, panel{part, slices.Concat(widths[:t.Stubs], widths[from:to])})
		from = to
	}
	return panels
}

// panelEnd returns where the panel that starts at a column ends: between groups, if it can.
func (t Table) panelEnd(widths []int, from, limit int) int {
	to := from + 1
	for to < len(widths) && total(widths[:t.Stubs])+gap+total(widths[from:to+1]) <= limit {
		to++
	}
	for end := to; end > from; end-- {
		if end == len(widths) || t.Columns[end].Group != t.Columns[end-1].Group {
			return end
		}
	}
	return to
}
