package table

import (
	"encoding/csv"
	"io"
	"iter"
	"regexp"
	"strings"

	"repro/reports/internal/phrase"
)

// CSV writes the headings and rows.
func (t Table) CSV(w io.Writer) error {
	return WriteCSV(w, t.Columns, func(yield func([]Cell) bool) {
		for _, row := range t.Rows {
			if !yield(row.Cells) {
				return
			}
		}
	})
}

// WriteCSV writes rows as they come, so that they need not all be in memory.
func WriteCSV(w io.Writer, columns []Column, rows iter.Seq[[]Cell]) error {
	out, fields := csv.NewWriter(w), make([]string, len(columns))
	for j, column := range columns {
		fields[j] = Inert(column.Name)
	}
	if err := out.Write(fields); err != nil {
		return err
	}
	for cells := range rows {
		for j, cell := range cells {
			fields[j] = Cell{Number: cell.Number, Text: Inert(cell.Text)}.String()
		}
		if err := out.Write(fields); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

var signedNumber = regexp.MustCompile(`^[-+]\d+(\.\d+)?(e[-+]?\d+)?$`)

// Inert returns text that no spreadsheet would run as a formula. A number, such as the label -1, is none.
func Inert(text string) string {
	text = phrase.Clean(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 && !signedNumber.MatchString(text) {
		return "'" + text
	}
	return text
}
