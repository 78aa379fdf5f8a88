package table

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// CSV writes the headings and rows.
func (t Table) CSV(w io.Writer) error {
	records := make([][]string, 1, 1+len(t.Rows))
	for _, column := range t.Columns {
		records[0] = append(records[0], Inert(column.Name))
	}
	for _, row := range t.Rows {
		fields := make([]string, len(row.Cells))
		for j, cell := range row.Cells {
			fields[j] = Cell{Number: cell.Number, Text: Inert(cell.Text)}.String()
		}
		records = append(records, fields)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// Inert returns text that no spreadsheet would run as a formula.
func Inert(text string) string {
	text = Clean(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

// JSON writes a value indented, as every command does.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// UnknownFormat returns the error for a format that is not among the known ones.
func UnknownFormat(format string, known []string) error {
	return fmt.Errorf("unknown format %q: choose from %s", format, strings.Join(known, ", "))
}
