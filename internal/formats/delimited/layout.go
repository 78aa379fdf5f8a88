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
		if count(filled, isNumber) < len(filled) {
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
		if column := l.namedButEmpty(s.cells); column >= 0 {
			return layout{}, &cellError{row.Line, column + 1, ""}
		}
		return l.skipColumnNumbers(row, *s)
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
		asWide := len(row.Cells) == l.margin+l.width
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

// withoutIndex drops the column of row numbers that pandas and R write under no name.
func (l layout) withoutIndex(table array.Array) (array.Array, error) {
	rows := table.Shape[0]
	counts := l.width > 1 && (table.Data[0] == 0 || table.Data[0] == 1)
	for row := 1; row < rows && counts; row++ {
		counts = table.Data[row*l.width] == table.Data[0]+float64(row)
	}
	names := l.header.Cells[min(l.margin, len(l.header.Cells)):]
	unnamed := len(names) == l.width && (names[0] == "" || names[0] == "Unnamed: 0")
	switch {
	case counts && (unnamed || len(names) == l.width-1 && strings.HasPrefix(l.rows.text, `"1"`)):
		data := table.Data[:0]
		for row := range slices.Chunk(table.Data, l.width) {
			data = append(data, row[1:]...)
		}
		return array.Array{Shape: []int{rows, l.width - 1}, Data: data}, nil
	case unnamed:
		return array.Array{}, fmt.Errorf("line %d: the first column has no name, like an index, but does not count the rows; name it if it is data, or save the file without it (index=False)", l.header.Line)
	case counts && rows > 3 && len(names) != l.width && l.startsWholeThenFractional():
		return array.Array{}, fmt.Errorf("line %d: the first column counts the rows from %g and may be an index; remove it, or add a header that names every column to keep it", l.firstLine, table.Data[0])
	}
	return table, nil
}

func (l layout) startsWholeThenFractional() bool {
	s := l.rows
	s.cells = nil
	return s.next() && !isFractional(s.cells[l.margin]) && count(s.cells, isFractional) > 0
}
