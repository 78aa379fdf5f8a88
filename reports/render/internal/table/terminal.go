package table

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"repro/reports/internal/phrase"
)

const (
	usualWidth = 100
	// boldMark stands for bold type where there is no colour.
	boldMark = "*"
	indent   = "  "
	reset    = "\x1b[0m"
)

var toneCodes = map[Tone]string{Muted: "2", Quoted: "3", Good: "32", Warn: "33", Bad: "31"}

// terminal accumulates a document as lines of text.
type terminal struct {
	strings.Builder
	color bool
	width int
}

// Terminal writes the document as aligned text that is width columns wide, or 100 if that is 0.
func (d Document) Terminal(w io.Writer, color bool, width int) error {
	out := &terminal{color: color, width: cmp.Or(max(width, 0), usualWidth)}
	out.paragraph("", d.Title, Plain, true)
	for _, text := range d.Lead {
		out.paragraph("", text, Plain, false)
	}
	for _, t := range d.Tables {
		if err := out.table(t); err != nil {
			return err
		}
	}
	if len(d.Notes) > 0 {
		out.WriteString("\n")
		out.notes(d.Notes)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (out *terminal) paint(text string, tone Tone, bold bool) string {
	code := toneCodes[tone]
	if bold {
		code = strings.TrimSuffix("1;"+code, ";")
	}
	if !out.color || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + reset
}

// paragraph writes wrapped text that hangs from a mark.
func (out *terminal) paragraph(mark, text string, tone Tone, bold bool) {
	hang := strings.Repeat(" ", twwidth.Width(mark))
	for _, line := range wrap(phrase.Clean(text), min(out.width, usualWidth)-len(hang)) {
		out.WriteString(out.paint(mark+line, tone, bold) + "\n")
		mark = hang
	}
}

func (out *terminal) notes(notes []Note) {
	for _, note := range notes {
		mark := cmp.Or(note.Mark, "·")
		for _, line := range note.Lines() {
			out.paragraph(mark+" ", line, cmp.Or(note.Tone, Muted), false)
			mark = " "
		}
	}
}

// wrap breaks text between words. A word longer than the width, such as an address, stays whole.
func wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && twwidth.Width(lines[last])+1+twwidth.Width(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// wrapCell is wrap for a column, which must also break long words.
func wrapCell(text string, width int, indented bool) []string {
	margin := ""
	if indented {
		margin, width = indent, width-len(indent)
	}
	fields := strings.Fields(text)
	for i, word := range fields {
		fields[i] = runewidth.Wrap(word, width)
	}
	lines := wrap(strings.Join(fields, " "), width)
	for i := range lines {
		lines[i] = margin + lines[i]
	}
	return lines
}

// spelled returns the table with the whole text of each cell in its Text, and each column's width.
func (out *terminal) spelled(t Table, plusMinus string) (Table, []int) {
	numberWidths := t.NumberWidths()
	t.Rows = slices.Clone(t.Rows)
	for i, row := range t.Rows {
		cells := make([]Cell, len(row.Cells))
		for j, cell := range row.Cells {
			text := phrase.Clean(cell.String())
			switch {
			case cell.Number != "":
				text = strings.Repeat(" ", numberWidths[j]-len([]rune(cell.Number))) + strings.Replace(text, " ± ", plusMinus, 1)
			case j == 0 && row.Joined && text != "":
				text = indent + text
			}
			if cell.Bold && !out.color {
				text += boldMark
			}
			cells[j] = Cell{Text: text + cell.Mark, Bold: cell.Bold, Tone: cell.Tone}
		}
		t.Rows[i].Cells = cells
	}
	return t, t.measure()
}

func (out *terminal) table(t Table) error {
	spelled, widths := out.spelled(t, " ± ")
	if total(widths) > out.width {
		if tight, narrower := out.spelled(t, "±"); total(narrower) <= out.width {
			spelled, widths = tight, narrower
		}
	}
	for _, p := range spelled.fit(widths, out.width) {
		out.WriteString("\n")
		out.paragraph("", p.Title, Plain, true)
		if err := out.grid(p); err != nil {
			return err
		}
		out.notes(p.Notes)
	}
	return nil
}

// grid draws a panel with three rules, as a journal would.
func (out *terminal) grid(p panel) error {
	var text strings.Builder
	padding := tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}
	writer := tablewriter.NewTable(&text,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.Border{Left: tw.Off, Right: tw.Off, Top: tw.On, Bottom: tw.On},
			Settings: tw.Settings{Separators: tw.Separators{BetweenColumns: tw.Off}},
		})),
		tablewriter.WithPadding(padding),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAlignment(tw.AlignLeft),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	writer.Header(headings(p.Table))
	for _, row := range p.Rows {
		cells := make([]string, len(row.Cells))
		for j, cell := range row.Cells {
			lines := []string{cell.Text}
			if p.Columns[j].Prose && twwidth.Width(cell.Text) > p.widths[j] {
				lines = wrapCell(cell.Text, p.widths[j], j == 0 && row.Joined)
			}
			for k, line := range lines {
				lines[k] = out.paint(line, cell.Tone, cell.Bold)
			}
			cells[j] = strings.Join(lines, "\n")
		}
		if err := writer.Append(cells); err != nil {
			return err
		}
	}
	if err := writer.Render(); err != nil {
		return err
	}
	for line := range strings.Lines(text.String()) {
		// tablewriter pads the last column too, and resets the colour again after that.
		line = strings.TrimRight(strings.TrimSuffix(line, " "+reset+"\n"), " \n")
		if strings.Trim(line, "─") == "" {
			line = out.paint(strings.Replace(line, "─", "", gap), Muted, false)
		}
		out.WriteString(line + "\n")
	}
	return nil
}

func headings(t Table) []string {
	names := make([]string, len(t.Columns))
	for j, column := range t.Columns {
		names[j] = phrase.Clean(column.Name)
	}
	j := 0
	for _, group := range t.Groups() {
		above := phrase.Clean(group.Name)
		for range group.Span {
			names[j] = cmp.Or(above, " ") + "\n" + names[j]
			above, j = "", j+1
		}
	}
	return names
}
