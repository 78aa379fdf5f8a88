// Package page writes tables and figures as one HTML file that needs no network and no script.
package page

import (
	_ "embed" // for the template and its style
	"html/template"
	"io"
	"regexp"
	"strings"

	"repro/reports/internal/phrase"
	"repro/reports/render/internal/figure"
	"repro/reports/render/internal/table"
)

// pageWidth is how many characters of a table fit across the page.
const pageWidth = 130

// Page is a document, followed by figures and by the facts of where it came from.
type Page struct {
	table.Document
	// Subtitle is a line of small print above the title.
	Subtitle  string
	Galleries []Gallery
	Facts     []Fact
	// Appendix follows the facts.
	Appendix []table.Table
}

// Gallery is a section of figures.
type Gallery struct {
	Title   string
	Figures []figure.Figure
	// Notes says what was left out.
	Notes []table.Note
}

// Fact is a line of provenance.
type Fact struct{ Name, Value string }

var (
	//go:embed page.html
	source string
	//go:embed page.css
	style string
)

// Start returns a regular expression for all that comes before the title of any page.
func Start() string {
	head, _, _ := strings.Cut(source, "{{")
	return strings.Join(strings.Fields(regexp.QuoteMeta(head)), `\s+`)
}

// Write renders the page.
func (p Page) Write(w io.Writer) error {
	layout, err := template.New("page").Funcs(template.FuncMap{
		"clean":  phrase.Clean,
		"style":  func() template.CSS { return template.CSS(style) },
		"svg":    inline,
		"panels": func(t table.Table) []table.Table { return t.Panels(pageWidth) },
		"pad":    func(width int, number string) string { return strings.Repeat("\u2007", width-len([]rune(number))) },
	}).Parse(source)
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

// inline returns a figure's svg element, in which gonum/plot has escaped all text.
func inline(f figure.Figure) (template.HTML, error) {
	var file strings.Builder
	err := f.SVG(&file)
	_, element, _ := strings.Cut(file.String(), "<svg")
	return template.HTML("<svg" + element), err
}
