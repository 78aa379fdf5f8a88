package experiments

// Presentation is the part of an experiment that shapes its report and runs nothing.
// A run's manifest keeps a copy, so that reports need neither the file nor the data.
type Presentation struct {
	Title       string      `yaml:"title" json:"title,omitempty" doc:"The heading of the report. Default: the name."`
	Description string      `yaml:"description" json:"description,omitempty" doc:"A few sentences shown under the heading."`
	Orientation Orientation `yaml:"orientation" json:"orientation,omitempty" enum:"models-down,models-across" doc:"Whether models are the table's rows or its columns."`
	Published   Published   `yaml:"published" json:"published,omitzero" doc:"A paper's numbers, to set beside the measured ones."`
	Claims      []Claim     `yaml:"claims" json:"claims,omitempty" doc:"A paper's claims of order, each of which gets a verdict."`
}

// Orientation says which way a table runs.
type Orientation string

// The orientations of the two papers. The zero value means ModelsDown.
const (
	ModelsDown   Orientation = "models-down"
	ModelsAcross Orientation = "models-across"
)
