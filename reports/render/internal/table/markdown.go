package table

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"repro/reports/internal/phrase"
)

var (
	// markdownSyntax matches what starts markup, a link, a mention or mathematics in GitHub's Markdown.
	markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#@]|://")
	// listMarker matches what starts a list or a rule at the head of a line.
	listMarker = regexp.MustCompile(`^(\d*)([-+.)=])`)
)

func markdownText(text string) string {
	return markdownSyntax.ReplaceAllString(strings.TrimSpace(phrase.Clean(text)), `\$0`)
}

func markdownLine(text string) string {
	return listMarker.ReplaceAllString(markdownText(text), `$1\$2`)
}

// Markdown writes the document in GitHub's dialect.
func (d Document) Markdown(w io.Writer) error {
	var out strings.Builder
	out.WriteString("# " + markdownText(d.Title) + "\n")
	for _, text := range d.Lead {
		out.WriteString("\n" + markdownLine(text) + "\n")
	}
	for _, t := range d.Tables {
		out.WriteString("\n## " + markdownText(t.Title) + "\n\n")
		t.markdown(&out)
		markdownNotes(&out, t.Notes)
	}
	if len(d.Notes) > 0 {
		out.WriteString("\n## Notes\n")
		markdownNotes(&out, d.Notes)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (t Table) markdown(out *strings.Builder) {
	for _, column := range t.Columns {
		name := cmp.Or(column.Name, column.Group)
		if column.Group != "" && column.Name != "" {
			name = column.Group + ": " + column.Name
		}
		out.WriteString("| " + markdownText(name) + " ")
	}
	out.WriteString("|\n" + strings.Repeat("|---", len(t.Columns)) + "|\n")
	for _, row := range t.Rows {
		for j, cell := range row.Cells {
			text := markdownText(cell.String())
			switch {
			case text == "":
			case cell.Bold:
				text = "**" + text + "**"
			case cell.Tone == Quoted:
				text = "*" + text + "*"
			case j == 0 && row.Joined:
				text = "&emsp;*" + text + "*"
			}
			out.WriteString("| " + text + cell.Mark + " ")
		}
		out.WriteString("|\n")
	}
}

func markdownNotes(out *strings.Builder, notes []Note) {
	if len(notes) > 0 {
		out.WriteString("\n")
	}
	for _, note := range notes {
		start := strings.TrimSpace("- "+note.Mark) + " "
		for _, line := range note.Lines() {
			out.WriteString(start + markdownLine(line))
			start = "\\\n  "
		}
		out.WriteString("\n")
	}
}
