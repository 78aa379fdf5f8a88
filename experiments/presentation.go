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

// Published holds the numbers that a paper prints.
type Published struct {
	Source string `json:"source,omitempty"`
	// UnknownSettings says that the paper omits its settings, so its digits get a difference but no verdict.
	UnknownSettings bool `json:"unknown_settings,omitempty"`
	// Quotes keeps the file's order. One whose Row is no model of the experiment makes a quoted row.
	Quotes []Quote `json:"quotes,omitempty"`
}

// Quote is one published number, as a fraction.
type Quote struct {
	Metric string `json:"metric"`
	// Row is a row's label. Column is a dataset's label, followed by /test if it has several test sets.
	Row    string  `json:"row"`
	Column string  `json:"column"`
	Mean   float64 `json:"mean"`
	// Std is the published deviation over splits, or nil if the paper gives none.
	Std *float64 `json:"std,omitempty"`
}

// Claim states that each of some rows beats the one before it.
type Claim struct {
	Says     string   `yaml:"says" json:"says,omitempty" doc:"The claim in words."`
	Order    []string `yaml:"order" json:"order" doc:"Row labels, from the worst to the best."`
	Metric   string   `yaml:"metric" json:"metric,omitempty" doc:"The metric that decides. Default: each dataset's first."`
	Datasets []string `yaml:"datasets" json:"datasets,omitempty" doc:"The datasets that it is about, by name. Default: all."`
}
