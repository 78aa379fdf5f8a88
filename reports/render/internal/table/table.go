// Package table is the one table model of reports, with a renderer for each kind of text.
// Every string in it is plain text: renderers escape it, and nothing else may.
package table

import (
	"slices"
	"strconv"
	"strings"
)

// Document is a heading, some tables, and the notes that concern them all.
type Document struct {
	Title string
	// Lead holds the paragraphs under the title.
	Lead   []string
	Tables []Table
	Notes  []Note
}

// Table is a grid whose first Stubs columns name its rows.
type Table struct {
	Title string
	// Label is how LaTeX refers to the table.
	Label   string
	Stubs   int
	Columns []Column
	Rows    []Row
	Notes   []Note
}

// Column is a heading. Neighbours with the same Group share a heading above their own.
type Column struct {
	Group, Name string
	// Cite is as in [Cell].
	Cite string
	// Prose says that the cells may be wrapped.
	Prose bool
}

// Row has a cell for each column.
type Row struct {
	Cells []Cell
	// Joined keeps the row with the one above, and indents its first cell.
	Joined bool
	// Minor is for a joined row that only adds detail. A panel drops it if it is empty there.
	Minor bool
}

// Cell shows a Number, aligned with those above and below, then Text, then a footnote Mark.
type Cell struct {
	Number, Text, Mark string
	// Cite holds BibTeX keys, which only LaTeX shows. They are not escaped.
	Cite string
	Bold bool
	Tone Tone
}

// Note is a sentence under a table. Its Mark, if any, ties it to cells.
type Note struct {
	Mark, Text string
	Tone       Tone
}

// Lines returns the note's lines, of which instructions have several.
func (n Note) Lines() []string {
	return strings.FieldsFunc(n.Text, func(r rune) bool { return r == '\n' })
}

// Tone says how text is coloured. It never carries what the words do not.
type Tone string

// The tones. Their values are the classes of the HTML page.
const (
	Plain  Tone = ""
	Muted  Tone = "muted"
	Quoted Tone = "quoted"
	Good   Tone = "good"
	Warn   Tone = "warn"
	Bad    Tone = "bad"
)

// Text returns a cell of plain words.
func Text(text string) Cell { return Cell{Text: text} }

// Blank is the cell where there is nothing to show.
var Blank = Cell{Text: "–", Tone: Muted}

// Exact returns a cell with every digit of a number, for programs to read.
func Exact(value float64) Cell { return Cell{Number: strconv.FormatFloat(value, 'g', -1, 64)} }

// Names returns columns with the given names.
func Names(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, Row{Cells: cells}) }

// HasMark reports whether any cell carries a footnote mark.
func (t Table) HasMark(mark string) bool {
	return slices.ContainsFunc(t.Rows, func(row Row) bool {
		return slices.ContainsFunc(row.Cells, func(c Cell) bool { return strings.Contains(c.Mark, mark) })
	})
}

// DropEmptyColumns removes the columns, other than stubs, in which no cell shows anything.
func (t *Table) DropEmptyColumns() {
	for j := len(t.Columns) - 1; j >= t.Stubs; j-- {
		if slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Cells[j].String() != "" }) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, j, j+1)
		for i := range t.Rows {
			t.Rows[i].Cells = slices.Delete(t.Rows[i].Cells, j, j+1)
		}
	}
}

// BlankRepeats empties each cell of the first n columns that, with all to its left, repeats the row above.
func (t *Table) BlankRepeats(n int) {
	for i := len(t.Rows) - 1; i > 0; i-- {
		for j := 0; j < n && t.Rows[i].Cells[j] == t.Rows[i-1].Cells[j]; j++ {
			t.Rows[i].Cells[j] = Cell{}
		}
	}
}

// Group is a heading over Span columns.
type Group struct {
	Name string
	Span int
}

// Groups returns the upper row of headings, or nil if there is none.
func (t Table) Groups() []Group {
	if !slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Group != "" }) {
		return nil
	}
	var groups []Group
	for i, column := range t.Columns {
		if i == 0 || column.Group != t.Columns[i-1].Group {
			groups = append(groups, Group{Name: column.Group})
		}
		groups[len(groups)-1].Span++
	}
	return groups
}

// NumberWidths returns the length of the longest Number in each column.
func (t Table) NumberWidths() []int {
	widths := make([]int, len(t.Columns))
	for _, row := range t.Rows {
		for j, cell := range row.Cells {
			widths[j] = max(widths[j], len([]rune(cell.Number)))
		}
	}
	return widths
}

// String returns the cell's number and text.
func (c Cell) String() string {
	if c.Number == "" || c.Text == "" {
		return c.Number + c.Text
	}
	return c.Number + " " + c.Text
}
