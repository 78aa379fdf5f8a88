package delimited

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

// Table is a table of text under a header.
type Table struct {
	Header []string // as written; "" for an unnamed column such as the index of pandas
	Rows   []Row    // each with one cell for each name in Header
}

// Row is a row of trimmed cells.
type Row struct {
	Line  int // counted from 1
	Cells []string
}

// ReadTable decodes a table of text. The header is the first row that is as wide as most
// rows are; narrower rows above it are titles. Blank rows and comments are passed over.
func ReadTable(data []byte) (Table, error) {
	d, err := open(data, isTableComment)
	if err != nil {
		return Table{}, err
	}
	rows, err := allRows(d.scan(d.bestSeparator(tableScore)))
	if err != nil {
		return Table{}, err
	}
	if len(rows) == 0 {
		return Table{}, errors.New("the file is empty; it needs a header and a row for each entry")
	}
	width, _ := usualWidth(rows)
	rows = rows[slices.IndexFunc(rows, func(row Row) bool { return row.width() >= width }):]
	if len(rows) > 1 && groupsColumns(rows[0], rows[1]) {
		rows = rows[1:]
	}
	header, left := rows[0], width
	for _, row := range rows {
		left = min(left, margin(row.Cells))
	}
	width = header.width()
	for i, row := range rows {
		if len(row.Cells) < width || row.width() > width {
			return Table{}, fmt.Errorf("line %d has %d cells but the header on line %d has %d; quote cells that hold the separator, or start a line that is not data with \"# \"",
				row.Line, row.width()-left, header.Line, width-left)
		}
		rows[i].Cells = row.Cells[left:width]
	}
	return Table{Header: rows[0].Cells, Rows: rows[1:]}, nil
}

// isTableComment needs a space after the mark, because a file name or a label may start with #.
func isTableComment(line string) bool {
	return line == "#" || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "#") && !strings.ContainsAny(line, ",;\t|")
}

// groupsColumns reports whether a row holds merged cells that each span several names of the next.
func groupsColumns(row, next Row) bool {
	return count(row.Cells, isFilled) <= (count(next.Cells, isFilled)+1)/2 && count(next.Cells, isFilled) > 2
}

func (r Row) width() int { return len(trimEmpty(r.Cells)) }

func allRows(s *scanner) ([]Row, error) {
	const maxCells = 1 << 22
	var rows []Row
	for cells := 0; s.next(); {
		if cells += len(s.cells); cells > maxCells || len(rows) == array.MaxValues {
			return nil, fmt.Errorf("line %d: the table is %w of %d rows or %d cells", s.line, array.ErrLimit, array.MaxValues, maxCells)
		}
		if i := slices.IndexFunc(s.cells, func(cell string) bool { return !utf8.ValidString(cell) }); i >= 0 {
			return nil, fmt.Errorf("line %d: %s is not UTF-8; save the file as UTF-8 (in Excel, CSV UTF-8)", s.line, text.Quote(s.cells[i]))
		}
		rows = append(rows, Row{s.line, slices.Clone(s.cells)})
	}
	return rows, s.err
}

// usualWidth returns the commonest width, the larger on a tie, and how many rows have it.
func usualWidth(rows []Row) (width, rowCount int) {
	counts := map[int]int{}
	for _, row := range rows {
		w := row.width()
		if counts[w]++; counts[w] > rowCount || counts[w] == rowCount && w > width {
			width, rowCount = w, counts[w]
		}
	}
	return width, rowCount
}

// tableScore is high for a separator that splits the first rows into the same number of cells.
func tableScore(s *scanner) int {
	const sample = 100
	var rows []Row
	withQuotes := 0
	for len(rows) < sample && s.next() {
		rows = append(rows, Row{s.line, slices.Clone(s.cells)})
		if slices.ContainsFunc(s.cells, func(cell string) bool { return strings.Contains(cell, `"`) }) {
			withQuotes++
		}
	}
	width, agreeing := usualWidth(rows)
	// Spaces are common inside names and titles, so they separate only if every row agrees.
	if width < 2 || s.separator == ' ' && (agreeing < len(rows) || strings.ContainsAny(strings.Join(rows[0].Cells, ""), ",;|")) {
		return 0
	}
	// A wrong separator leaves the quotes of quoted cells in place.
	return 2*agreeing - min(withQuotes, agreeing)
}
