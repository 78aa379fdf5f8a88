package delimited

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

// spreadsheetError matches cells such as #N/A and #DIV/0!, which start like comments.
var spreadsheetError = regexp.MustCompile(`^#(N/A|NV|[A-Z/0]+[!?]|#{2,}[,;\t] *[-+\d])`)

// Read decodes a table of finite numbers as rows × columns. It passes over titles, a header,
// comments, blank lines and an unnamed index column.
func Read(data []byte) (array.Array, error) { return Options{}.Read(data) }

// Options say what the caller knows of a table, so that less of it is refused.
type Options struct {
	// Literal is for callers that choose the columns or know the number of rows. It takes as data what may
	// be an index or a header: a first column that counts the rows, and a 0 at the top of a lone column.
	Literal bool
	// Gaps is for callers that fill in missing values. It reads NaN, NA and empty cells as NaN.
	Gaps bool
}

// Read is the function [Read] with options.
func (o Options) Read(data []byte) (array.Array, error) {
	d, err := open(data, isNumericComment)
	if err != nil {
		return array.Array{}, err
	}
	d.gaps = o.Gaps
	l, err := findLayout(d, d.tail().bestSeparator(numericScore))
	if err != nil {
		return array.Array{}, err
	}
	table, err := l.read()
	if err != nil {
		return array.Array{}, err
	}
	if !o.Literal {
		if err := l.checkUnambiguous(table); err != nil {
			return array.Array{}, err
		}
	}
	table.Table.Columns = l.columnNames()
	return l.withoutIndex(table)
}

func isNumericComment(line string) bool {
	if strings.HasPrefix(line, "#") {
		return !spreadsheetError.MatchString(line)
	}
	return strings.HasPrefix(line, "%") || strings.HasPrefix(line, "//")
}

// tail keeps the last few lines that hold digits, which are data whatever precedes them.
func (d document) tail() document {
	const rows = 3
	var lines []string
	for end := len(d.text); end > 0 && len(lines) < rows; {
		start := strings.LastIndexByte(d.text[:end], '\n') + 1
		if line := d.text[start:end]; strings.ContainsAny(line, "0123456789") && !d.isComment(strings.TrimSpace(line)) {
			lines = append(lines, line)
		}
		end = start - 1
	}
	slices.Reverse(lines)
	d.text = strings.Join(lines, "\n")
	return d
}

// numericScore is high for the separator that leaves many numbers and little else.
func numericScore(s *scanner) int {
	score := 0
	for s.next() {
		score += max(0, 2*count(s.cells, s.isValue)-count(s.cells, isFilled))
	}
	return score
}

const gapCure = "fill in the value, remove the row, or start the dataset's steps with fill_missing"

// cellError is a failure at a place in the file.
type cellError struct {
	line, column int
	cell         string
}

func (e *cellError) Error() string {
	place := fmt.Sprintf("line %d, column %d", e.line, e.column)
	switch {
	case e.cell == "":
		return place + " is empty; " + gapCure
	case isGap(e.cell):
		return fmt.Sprintf("%s: %s is not a finite number; %s", place, text.Quote(e.cell), gapCure)
	case isNumber(e.cell):
		return fmt.Sprintf("%s: %s has another decimal mark than the numbers before it; use one throughout", place, text.Quote(e.cell))
	}
	return fmt.Sprintf("%s: %s is not a finite number; correct it, remove its column, or start the line with # if it is not data",
		place, text.Quote(e.cell))
}

// read parses the rows in the one notation that fits them all.
func (l layout) read() (array.Array, error) {
	point, pointErr := l.readAs(decimalPoint)
	if pointErr == nil && !l.mayUseDecimalCommas() {
		return point, nil
	}
	comma, commaErr := l.readAs(decimalComma)
	switch {
	case pointErr == nil && commaErr == nil:
		return l.choose(point, comma)
	case pointErr == nil:
		return point, nil
	case commaErr == nil:
		return comma, nil
	}
	// The notation that got further is the file's.
	var p, c *cellError
	if errors.As(pointErr, &p) && (!errors.As(commaErr, &c) || slices.Compare([]int{c.line, c.column}, []int{p.line, p.column}) > 0) {
		return array.Array{}, commaErr
	}
	return array.Array{}, pointErr
}

func (l layout) mayUseDecimalCommas() bool {
	switch l.rows.separator {
	case ';':
		return true
	case ',':
		return strings.Contains(l.rows.text, `"`)
	}
	return strings.Contains(l.rows.text, ",")
}

// choose settles a file in which every mark is followed by three digits, as in 1,234.
func (l layout) choose(point, comma array.Array) (array.Array, error) {
	s, i := l.rows, 0
	for s.cells = nil; s.next(); {
		for column, cell := range s.cells[l.margin : l.margin+l.width] {
			switch hasComma := strings.Contains(cell, ","); {
			case cmp.Compare(point.Data[i], comma.Data[i]) == 0:
			case s.separator == ';' && hasComma: // semicolons go with decimal commas
				return comma, nil
			case s.separator != ';' && !hasComma:
				return point, nil
			default:
				return array.Array{}, fmt.Errorf("line %d, column %d: %s may be %g or %g; save the file with commas between cells and no thousands separators",
					s.line, l.margin+column+1, text.Quote(cell), point.Data[i], comma.Data[i])
			}
			i++
		}
	}
	return point, nil
}

func (l layout) readAs(n notation) (array.Array, error) {
	s := l.rows
	s.cells = nil
	capacity := min(l.width*(strings.Count(s.text, "\n")+1), len(s.text)/2+1)
	data := make([]float64, 0, min(capacity, array.MaxElements))
	var budget array.Budget
	var table array.Table
	for {
		if _, err := budget.Elements(l.width); err != nil {
			return array.Array{}, err
		}
		if n == decimalPoint && l.margin == 0 {
			if longer, ok := s.appendPlainRow(data, l.width); ok {
				data = longer
				continue
			}
		}
		if !s.next() {
			return array.Array{Shape: []int{len(data) / l.width, l.width}, Data: data, Table: &table}, s.err
		}
		// pandas writes a row of NaN as a spreadsheet writes a row that is left free.
		if s.emptyRow != 0 && (len(data) > 0 || l.columnNames() != nil) {
			return array.Array{}, fmt.Errorf("line %d has only empty cells, which may be missing values; %s", s.emptyRow, gapCure)
		}
		if s.afterBlank && len(data) > 0 {
			table.Breaks = append(table.Breaks, len(data)/l.width)
		}
		cells := trimEmpty(s.cells)
		if l.rows.gaps && l.rows.separator != ' ' {
			cells = s.cells[:max(len(cells), min(len(s.cells), l.margin+l.width))]
		}
		skipped := min(margin(cells), l.margin)
		for column, cell := range cells[skipped:] {
			value, ok := n.parse(cell)
			if !ok && l.rows.gaps && isGap(cell) {
				value, ok = math.NaN(), true
			}
			if !ok {
				return array.Array{}, &cellError{s.line, skipped + column + 1, cell}
			}
			data = append(data, value)
		}
		if skipped < l.margin {
			return array.Array{}, &cellError{l.firstLine, skipped + 1, ""}
		}
		if len(cells)-skipped != l.width {
			return array.Array{}, fmt.Errorf("line %d has %d values but line %d has %d; give every row the same columns, or start a line that is not data with #",
				s.line, len(cells)-skipped, l.firstLine, l.width)
		}
	}
}

// appendPlainRow is the fast path: it consumes the next line if that is just width numbers and their separators.
func (s *scanner) appendPlainRow(data []float64, width int) ([]float64, bool) {
	rest := s.text
	for column := 1; ; column++ {
		for rest != "" && rest[0] == ' ' {
			rest = rest[1:]
		}
		value, length := text.LeadingNumber(rest)
		end := s.separator
		if column == width {
			end = '\n'
		}
		if length == 0 || length == len(rest) || rest[length] != end {
			return nil, false
		}
		data, rest = append(data, value), rest[length+1:]
		if column == width {
			s.text = rest
			s.nextLine++
			return data, true
		}
	}
}
