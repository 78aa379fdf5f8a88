package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"repro/reports/internal/phrase"
)

const (
	// latexRoomyWidth is how many characters of \small fit across an article's text, latexWidth
	// how many of \footnotesize, and latexShrunkWidth how many stay legible when scaled down.
	latexRoomyWidth  = 72
	latexWidth       = 88
	latexShrunkWidth = 116
	// latexLines is how many lines of a table fit on a page beside its caption, notes included.
	latexLines = 42
	// latexFloats is how many tables may wait for a page before they are forced out.
	latexFloats = 12
)

// LaTeX writes the tables as floats for \input, in ASCII. They need only the booktabs package.
func (d Document) LaTeX(w io.Writer) error {
	var out strings.Builder
	out.WriteString("% " + latexText(d.Title) + "\n% Needs \\usepackage{booktabs}. With graphicx too, wide tables shrink to fit.\n")
	var pages []panel
	for _, t := range d.Tables {
		t.Title = strings.TrimSuffix(strings.TrimSpace(phrase.Clean(t.Title)), ".") // ", continued" may follow
		panels := t.fit(t.measure(), latexWidth)
		if len(panels) > 1 {
			panels = t.fit(t.measure(), latexShrunkWidth)
		}
		for _, p := range panels {
			// Floats drift apart, so each panel explains its own marks.
			p.Notes = slices.DeleteFunc(slices.Clone(t.Notes), func(note Note) bool { return note.Mark != "" && !p.HasMark(note.Mark) })
			pages = append(pages, p.pages()...)
		}
	}
	for i, page := range pages {
		if i > 0 && i%latexFloats == 0 {
			out.WriteString("\n\\clearpage\n")
		}
		// A float cannot cross pages, so the notes that it has no room for follow as text.
		notes := page.Notes
		page.Notes = notes[:page.roomForNotes()]
		page.latex(&out)
		latexNotes(&out, notes[len(page.Notes):], `\linewidth`)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// BareLaTeX writes each table as a tabular alone, whole however large, with its notes as comments.
func (d Document) BareLaTeX(w io.Writer) error {
	var out strings.Builder
	for i, t := range d.Tables {
		if i > 0 {
			out.WriteString("\n")
		}
		out.WriteString("% " + latexText(t.Title) + "\n")
		for _, note := range t.Notes {
			out.WriteString("% " + latexMark(note.Mark) + latexText(note.Text) + "\n")
		}
		panel{t, t.measure()}.tabular(&out)
		out.WriteString("\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// pages cuts a long panel into parts that each fit a page, between joined rows only if it must.
func (p panel) pages() []panel {
	var pages []panel
	title, notes := p.Title, p.Notes
	for rows := p.Rows; len(rows) > 0; p.Title = strings.TrimSuffix(title, ", continued") + ", continued" {
		end, lines := 0, 0
		for ; end < len(rows) && (lines < latexLines-4 || rows[end].Joined && lines < latexLines); end++ {
			lines += p.height(rows[end])
		}
		p.Rows, p.Notes, rows = rows[:end], nil, rows[end:]
		if len(rows) == 0 {
			p.Notes = notes
		}
		pages, p.Label = append(pages, p), ""
	}
	return pages
}

// roomForNotes returns how many of the panel's notes fit on its page.
func (p panel) roomForNotes() int {
	lines := 0
	for _, row := range p.Rows {
		lines += p.height(row)
	}
	for i, note := range p.Notes {
		if lines += len(wrap(phrase.Clean(note.Text), latexWidth)); lines > latexLines {
			return i
		}
	}
	return len(p.Notes)
}

// height estimates the lines that a row takes.
func (p panel) height(row Row) int {
	lines := 1
	for j, cell := range row.Cells {
		if p.Columns[j].Prose {
			lines = max(lines, len(wrap(phrase.Clean(cell.String()), p.widths[j])))
		}
	}
	return lines
}

// columnSpec returns the argument of tabular. Only prose that must wrap gets a set width.
func (p panel) columnSpec() string {
	specs := slices.Repeat([]string{"l"}, len(p.Columns))
	for j := range p.Columns {
		if p.wraps(j) {
			specs[j] = fmt.Sprintf(`p{%.1fem}`, 0.52*float64(max(p.widths[j], p.longestWord(j)+2)))
		}
	}
	return "@{}" + strings.Join(specs, "") + "@{}"
}

func (p panel) longestWord(j int) int {
	longest := 0
	for _, row := range p.Rows {
		for word := range strings.FieldsSeq(phrase.Clean(row.Cells[j].String())) {
			longest = max(longest, twwidth.Width(word))
		}
	}
	return longest
}

func (p panel) wraps(j int) bool {
	return p.Columns[j].Prose && slices.ContainsFunc(p.Rows, func(row Row) bool { return twwidth.Width(phrase.Clean(row.Cells[j].String())) > p.widths[j] })
}

func (p panel) latex(out *strings.Builder) {
	size := `\small`
	if width := total(p.widths); width > (latexRoomyWidth+latexWidth)/2 {
		size = `\footnotesize\setlength{\tabcolsep}{4pt}`
	} else if width > latexRoomyWidth {
		size = `\footnotesize`
	}
	label := ""
	if p.Label != "" {
		label = `\label{` + p.Label + `}`
	}
	fmt.Fprintf(out, "\n\\begin{table}[htbp]\n\\centering\n\\caption{%s}%s\n\\smallskip%s\n\\sbox0{%%\n", latexText(phrase.Sentence(p.Title)), label, size)
	p.tabular(out)
	out.WriteString(`}%
\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi
\makebox[\linewidth]{\usebox0}
`)
	// The notes are as wide as the table, within limits.
	latexNotes(out, p.Notes, `\ifdim\wd0>\linewidth\linewidth\else\ifdim\wd0<.6\linewidth.6\linewidth\else\wd0\fi\fi`)
	out.WriteString("\\end{table}\n")
}

func (p panel) tabular(out *strings.Builder) {
	fmt.Fprintf(out, "\\begin{tabular}{%s}\n\\toprule\n", p.columnSpec())
	p.latexHeadings(out)
	numberWidths, wraps := p.NumberWidths(), make([]bool, len(p.Columns))
	for j := range wraps {
		wraps[j] = p.wraps(j)
	}
	for i, row := range p.Rows {
		if i > 0 && p.Rows[i-1].Joined && !row.Joined {
			out.WriteString("\\addlinespace[2pt]\n")
		}
		cells := make([]string, len(row.Cells))
		for j, cell := range row.Cells {
			if cells[j] = cell.latex(numberWidths[j]); j == 0 && row.Joined && cells[j] != "" {
				cells[j] = `\quad ` + cells[j]
			}
			if wraps[j] {
				cells[j] = `\rightskip=0pt plus 1fil\relax ` + cells[j]
			}
		}
		out.WriteString(strings.Join(cells, " & ") + " \\\\\n")
	}
	out.WriteString("\\bottomrule\n\\end{tabular}")
}

func (p panel) latexHeadings(out *strings.Builder) {
	var groups, names []string
	rules, column := "", 1
	for _, group := range p.Groups() {
		if group.Name == "" {
			groups = append(groups, make([]string, group.Span)...)
		} else {
			groups = append(groups, fmt.Sprintf(`\multicolumn{%d}{l}{%s}`, group.Span, latexText(group.Name)))
			rules += fmt.Sprintf(`\cmidrule(r){%d-%d}`, column, column+group.Span-1)
		}
		column += group.Span
	}
	if groups != nil {
		out.WriteString(strings.Join(groups, " & ") + " \\\\\n" + rules + "\n")
	}
	for _, column := range p.Columns {
		names = append(names, latexText(column.Name)+latexCitation(column.Cite))
	}
	out.WriteString(strings.Join(names, " & ") + " \\\\\n\\midrule\n")
}

func (c Cell) latex(numberWidth int) string {
	text := latexText(c.String())
	switch {
	case c.Bold:
		text = `\textbf{` + text + `}`
	case c.Tone == Quoted:
		text = `\textit{` + text + `}`
	}
	if short := numberWidth - len([]rune(c.Number)); c.Number != "" && short > 0 {
		text = `\phantom{` + strings.Repeat("0", short) + `}` + text
	}
	return text + latexMark(c.Mark) + latexCitation(c.Cite)
}

func latexCitation(keys string) string {
	if keys == "" {
		return ""
	}
	return `~\cite{` + keys + `}`
}

func latexMark(mark string) string {
	if mark == "" {
		return ""
	}
	return `\textsuperscript{` + latexText(mark) + `}`
}

// latexNotes writes notes as a paragraph of some width, in which each mark starts a line.
func latexNotes(out *strings.Builder, notes []Note, width string) {
	if len(notes) == 0 {
		return
	}
	out.WriteString("\\par\\smallskip\n\\noindent\\parbox{" + width + "}{\\footnotesize\\raggedright\n")
	for i, note := range notes {
		if i > 0 && note.Mark != "" {
			out.WriteString(`\par `)
		}
		out.WriteString(latexMark(note.Mark) + latexText(note.Text) + "\n")
	}
	out.WriteString("}\n")
}
