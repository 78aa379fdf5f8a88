package experiments

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"repro/internal/strictyaml"
)

// Presentation is the part of an experiment that shapes its report and runs nothing.
// A run's manifest keeps a copy, so that reports need neither the file nor the data.
type Presentation struct {
	Title       string      `yaml:"title" json:"title,omitempty" doc:"The heading of the report. Default: the name."`
	Description string      `yaml:"description" json:"description,omitempty" doc:"A few sentences shown under the heading."`
	Orientation Orientation `yaml:"orientation" json:"orientation,omitempty" enum:"models-down,models-across" doc:"Whether models are the table's rows or its columns."`
	Published   Published   `yaml:"published" json:"published,omitzero" doc:"A paper's numbers, to set beside the measured ones."`
	Claims      []Claim     `yaml:"claims" json:"claims,omitempty" doc:"A paper's claims of order, each of which gets a verdict."`
	LaTeX       LaTeX       `yaml:"latex" json:"latex,omitzero" doc:"How the tables go into a paper."`
}

// Orientation says which way a table runs.
type Orientation string

// The orientations of the two papers. The zero value means ModelsDown.
const (
	ModelsDown   Orientation = "models-down"
	ModelsAcross Orientation = "models-across"
)

// LaTeX fits the tables to the paper that they go into.
type LaTeX struct {
	Caption string `yaml:"caption" json:"caption,omitempty" doc:"The caption of the table of scores, as plain text. Default: what the table holds."`
	Label   string `yaml:"label" json:"label,omitempty" doc:"The first table's label, such as tab:results. Later tables add -2, -3 and so on."`
	Digits  *int   `yaml:"digits" json:"digits,omitempty" min:"0" max:"4" doc:"The decimals of a score. Default: 2."`
	Bare    bool   `yaml:"bare" json:"bare,omitempty" doc:"Write only the tabular of the scores, for a float of your own."`
	// Cite is by row label once the experiment is parsed.
	Cite map[string]string `yaml:"cite" json:"cite,omitempty" doc:"A citation for each row: BibTeX keys, such as hamm2008, or words, such as Hamm and Lee 2008."`
}

var latexKey = regexp.MustCompile(`^[A-Za-z0-9_:./+-]+(,[A-Za-z0-9_:./+-]+)*$`)

// IsLaTeXKey reports whether text is a label or a list of BibTeX keys, and so is safe between braces.
func IsLaTeXKey(text string) bool { return latexKey.MatchString(text) }

func (e *Experiment) resolveLaTeX(root *strictyaml.Node) error {
	blame := func(err error) error {
		return strictyaml.Under("latex", strictyaml.Blame(strictyaml.Get(root, "latex"), err))
	}
	if label := e.LaTeX.Label; label != "" && !IsLaTeXKey(label) {
		return blame(errors.New("label: use only letters, digits and _ : . / + -, as in tab:results"))
	}
	if len(e.LaTeX.Cite) == 0 {
		return nil
	}
	byLabel := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(e.LaTeX.Cite)) {
		labels, err := e.rowsNamed(name)
		if err != nil {
			return blame(fmt.Errorf("cite: %w", err))
		}
		for _, label := range labels {
			byLabel[label] = e.LaTeX.Cite[name]
		}
	}
	e.LaTeX.Cite = byLabel
	return nil
}
