package render

import (
	"fmt"
	"io"

	"repro/experiments"
	"repro/reports/internal/phrase"
	"repro/reports/render/internal/table"
)

// latex writes the tables as the experiment's latex key asks.
func (r report) latex(w io.Writer) error {
	style := r.Presentation.LaTeX
	if r.inPaper = true; style.Digits != nil {
		r.Digits = table.Digits(*style.Digits)
	}
	doc := table.Document{Title: r.Title, Tables: r.scoreTables()}
	if style.Bare {
		return doc.BareLaTeX(w)
	}
	for i := range doc.Tables {
		if t := &doc.Tables[i]; style.Caption != "" && len(doc.Tables) == 1 {
			t.Title = style.Caption
		} else if style.Caption != "" {
			t.Title = phrase.Sentence(style.Caption) + " " + t.Title
		}
	}
	doc.Tables = append(doc.Tables, r.findingTables()...)
	for i := 0; i < len(doc.Tables) && experiments.IsLaTeXKey(style.Label); i++ {
		if doc.Tables[i].Label = style.Label; i > 0 {
			doc.Tables[i].Label += fmt.Sprint("-", i+1)
		}
	}
	return doc.LaTeX(w)
}

// cited returns a row's name, with its citation if the table goes into a paper.
func (r report) cited(row string) table.Cell {
	switch citation := r.Presentation.LaTeX.Cite[row]; {
	case !r.inPaper || citation == "":
		return table.Text(row)
	case experiments.IsLaTeXKey(citation):
		return table.Cell{Text: row, Cite: citation}
	default:
		return table.Text(row + " (" + citation + ")")
	}
}
