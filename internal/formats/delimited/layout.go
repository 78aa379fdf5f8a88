package delimited

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

// maxHeadRows bounds the titles and headers above a table.
const maxHeadRows = 1000

// layout says where the numbers of a file are.
type layout struct {
	rows          scanner // just before the first row of data
	firstLine     int
	margin, width int // the empty columns on the left, and the columns after them
	header        Row // the row above the data, if there is one
}

// findLayout finds the first row of data, and makes sure that no row above it is damaged data.
func findLayout(d document, separator byte) (layout, error) {
	s := d.scan(separator)
	var head []Row
	for len(head) < maxHeadRows {
		before := *s
		if !s.next() {
			break
		}
		row := Row{s.line, slices.Clone(trimEmpty(s.cells))}
		filled := row.Cells[margin(row.Cells):]
		if count(filled, d.isValue) < len(filled) {
			head = append(head, row)
			continue
		}
		l := layout{rows: before, firstLine: row.Line, margin: margin(row.Cells), width: len(filled)}
		if err := l.checkHead(head); err != nil {
			return layout{}, err
		}
		if len(head) > 0 {
			l.header = head[len(head)-1]
		}
		l.rows.keepsEmptyRows = d.gaps
		switch column := l.namedButEmpty(s.cells); {
		case column < 0:
			return l.skipColumnNumbers(row, *s)
		case !d.gaps:
			return layout{}, &cellError{row.Line, column + 1, ""}
		}
		l.margin = min(l.margin, margin(l.header.Cells)) // The header shows how wide the table is.
		l.width = len(l.header.Cells) - l.margin
		return l, nil
	}
	if s.err != nil {
		return layout{}, s.err
	}
	if len(head) == 0 {
		return layout{}, errors.New("the file holds no numbers")
	}
	culprit := slices.IndexFunc(head, func(row Row) bool { return 2*count(row.Cells, isNumber) >= len(row.Cells) })
	if culprit < 0 {
		culprit = len(head) - 1
	}
	return layout{}, fmt.Errorf("no row holds only numbers: %w", head[culprit].firstNonNumber())
}

func (r Row) firstNonNumber() error {
	column := margin(r.Cells)
	for isNumber(r.Cells[column]) {
		column++
	}
	return &cellError{r.Line, column + 1, r.Cells[column]}
}

func (l layout) checkHead(head []Row) error {
	for _, row := range head {
		filled := row.Cells[margin(row.Cells):]
		// A row with gaps at its end may have any width.
		asWide := len(row.Cells) == l.margin+l.width || l.rows.gaps && l.rows.separator != ' ' && len(row.Cells) > 1
		if asWide && (count(filled, resemblesNumber) > 0 || count(filled, isDash) == len(filled)) || 2*count(filled, isNumber) > len(filled) {
			return row.firstNonNumber()
		}
	}
	if len(head) == 0 || l.rows.separator != ',' {
		return nil
	}
	// Unquoted commas inside numbers split each into two whole numbers.
	header := head[len(head)-1]
	if names := len(header.Cells) - l.margin; 1 < names && names < l.width && l.width <= 2*names && !strings.HasPrefix(l.rows.text, `"`) {
		return fmt.Errorf("line %d names %d columns but line %d has %d; if the numbers hold commas, separate them with semicolons, and if line %[1]d is a title, start it with #",
			header.Line, names, l.firstLine, l.width)
	}
	return nil
}

// namedButEmpty finds a column that the header names and the first row leaves empty, or returns -1.
func (l layout) namedButEmpty(first []string) int {
	names := l.header.Cells
	if l.rows.separator == ' ' || len(names) < l.margin+l.width {
		return -1
	}
	for column := range min(len(names), len(first)) {
		if names[column] != "" && first[column] == "" {
			return column
		}
	}
	return -1
}

// skipColumnNumbers deals with a first row of 0, 1, 2…, which is how pandas names unnamed columns.
// after is the scanner after that row.
func (l layout) skipColumnNumbers(first Row, after scanner) (layout, error) {
	names := first.Cells[l.margin:]
	peek := after
	peek.cells = nil
	if len(names) < 2 && l.margin == 0 || !countsFrom(0, names) && !countsFrom(1, names) || !peek.next() {
		return l, nil
	}
	next := trimEmpty(peek.cells)
	indexed := margin(next) == l.margin-1
	fractional := 2*count(next, isFractional) > len(next)
	switch {
	case indexed || fractional && names[0] == "0" && len(names) > 2:
		width := len(names)
		if indexed {
			l.margin, width = l.margin-1, width+1
		}
		after.keepsEmptyRows = after.gaps
		return layout{rows: after, firstLine: peek.line, margin: l.margin, width: width, header: first}, nil
	case l.header.Cells == nil && (names[0] == "0" || fractional && len(names) > 3):
		return layout{}, fmt.Errorf("line %d, %s, may be data or column numbers; start it with # if it is a header, or write its first value as %s.0 if it is data",
			first.Line, text.Quote(strings.Join(names, string(after.separator))), names[0])
	}
	return l, nil
}

func countsFrom(start int, cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

func isFractional(cell string) bool { return strings.ContainsAny(cell, ".,") }

// names returns the header's cells above the data. R writes none above its row names.
func (l layout) names() []string { return l.header.Cells[min(l.margin, len(l.header.Cells)):] }

// columnNames returns a name for each column, or nil if the header does not give one.
func (l layout) columnNames() []string {
	switch names := l.names(); {
	case len(names) == l.width:
		return names
	case len(names) == l.width-1 && strings.HasPrefix(l.rows.text, `"1"`):
		return append([]string{""}, names...)
	}
	return nil
}

// countsRows reports whether the first of several columns counts the rows from 0 or 1.
func countsRows(table array.Array) bool {
	rows, width := table.Shape[0], table.Shape[1]
	counts := width > 1 && (table.Data[0] == 0 || table.Data[0] == 1)
	for row := 1; row < rows && counts; row++ {
		counts = table.Data[row*width] == table.Data[0]+float64(row)
	}
	return counts
}

// checkUnambiguous refuses numbers that may be an index or a header, where no header tells.
func (l layout) checkUnambiguous(table array.Array) error {
	if l.width == 1 && table.Shape[0] > 1 && l.header.Cells == nil && l.firstCells()[l.margin] == "0" {
		return fmt.Errorf("line %d, 0, may be data or the header that pandas gives a lone column; remove it if it is a header, or write 0.0 if it is data", l.firstLine)
	}
	if l.columnNames() == nil && table.Shape[0] > 3 && countsRows(table) && l.startsWholeThenFractional() {
		return fmt.Errorf("line %d: the first column counts the rows from %g and may be an index; leave it out with columns: 2-%d, or keep it with columns: 1-%[3]d",
			l.firstLine, table.Data[0], l.width)
	}
	return nil
}

// withoutIndex drops the column of row numbers that pandas and R write under no name.
func (l layout) withoutIndex(table array.Array) (array.Array, error) {
	names := table.Table.Columns
	if names == nil || names[0] != "" && names[0] != "Unnamed: 0" {
		return table, nil
	}
	if !countsRows(table) {
		return array.Array{}, fmt.Errorf("line %d: the first column has no name, like an index, but does not count the rows; name it if it is data, or save the file without it (index=False)", l.header.Line)
	}
	data := table.Data[:0]
	for row := range slices.Chunk(table.Data, l.width) {
		data = append(data, row[1:]...)
	}
	table.Shape[1], table.Data, table.Table.Columns = l.width-1, data, names[1:]
	return table, nil
}

func (l layout) startsWholeThenFractional() bool {
	cells := l.firstCells()
	return !isFractional(cells[l.margin]) && count(cells, isFractional) > 0
}

func (l layout) firstCells() []string {
	s := l.rows
	s.cells = nil
	s.next()
	return s.cells
}
