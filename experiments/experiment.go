// Package experiments reads experiment files and expands them into the rows and columns
// of a table. It needs no data. docs/experiment-file.md describes the keys.
//
// [Find] gives a [Source], and [Source.Parse] takes it through these steps:
//
//  1. Read the YAML, and apply each --set (override.go).
//  2. Make a [Dataset] of each point of each dataset's sweep (dataset.go, sweep.go).
//  3. Make a [Row] of each point of each model's sweep, and of each ablation. Its options on a dataset
//     are the model's own, with all that applies there laid over them (model.go, overlay.go).
//  4. Match the published numbers and the claims to those rows and columns (published.go, claim.go).
//  5. Keep what --model and --dataset choose (choose.go).
//
// Model types come from the registry of package models, so import repro/models/all
// or register your own before parsing.
package experiments

import (
	"time"

	"repro/datasets"
	"repro/internal/strictyaml"
	"repro/models"
)

// Experiment is a validated file with its sweeps and ablations expanded.
type Experiment struct {
	Settings
	Source   Source
	Datasets []Dataset
	Rows     []Row

	// These grow with Datasets and Rows, so that adding one does not look at all the others.
	datasetNames            []string
	settingsOf              map[string]int // by dataset name: its columns times its candidates
	columnLabels, rowLabels map[string]bool
	// These count a tuned column or cell once for each candidate.
	datasetSettings, cells int
}

// Settings holds the top-level keys other than datasets and models.
type Settings struct {
	Name         string        `yaml:"name" doc:"The name that runs are stored under. Default: the file's."`
	Seed         uint64        `yaml:"seed" doc:"The source of all splits and random starts."`
	Metrics      []string      `yaml:"metrics" doc:"The scores to show. Default: the usual ones of each protocol."`
	Curves       bool          `yaml:"curves" doc:"Score the test sets after every epoch, for learning curves and the best epoch."`
	Timeout      time.Duration `yaml:"timeout" doc:"The time limit of each trial, such as 90m. Default: none."`
	Slurm        Slurm         `yaml:"slurm" doc:"What --executor slurm asks for."`
	Presentation `yaml:",inline"`
}

// Slurm describes each task of a job array. Empty values leave the cluster's defaults.
type Slurm struct {
	Partition string   `yaml:"partition" doc:"As for sbatch --partition."`
	Time      string   `yaml:"time" doc:"As for sbatch --time, such as 4:00:00."`
	CPUs      int      `yaml:"cpus" min:"1" doc:"As for sbatch --cpus-per-task."`
	Memory    string   `yaml:"memory" doc:"As for sbatch --mem, such as 8G."`
	Tasks     int      `yaml:"tasks" min:"1" doc:"The most array tasks to divide the trials among."`
	Options   []string `yaml:"options" doc:"Further sbatch options, such as --account=lab."`
}

// Dataset is one dataset at one point of its sweep.
type Dataset struct {
	// Name is the key in the file. Label adds Params to it, and is unique.
	Name, Label string
	Params      []Param
	Spec        datasets.Spec
	// Candidates, if not empty, are what the dataset's `tune` chooses among. Spec is then the first of them.
	Candidates []DatasetCandidate
	// Metrics lists the experiment's metrics that apply to the protocol.
	Metrics []string
	// Optional marks a catalogue entry at its usual path: an experiment runs without it.
	Optional bool
	Place    Place

	only *strictyaml.Node // the `models` key
}

// DatasetCandidate is one setting of a dataset's tuned options.
type DatasetCandidate struct {
	Params []Param
	Spec   datasets.Spec
}

// Row is one model, or an ablation of one, at one point of its sweep.
type Row struct {
	// Name is the key in the file, or "model/ablation". Label adds Params to it, and is unique.
	Name, Label string
	Params      []Param
	// Base is the Label of the row that this one is an ablation of, and Ablation its own short name.
	Base, Ablation string
	// Models holds the resolved model by Dataset.Name, for the datasets that the row runs on.
	Models map[string]*Model
}

// Model is a method with every option resolved.
type Model struct {
	Type    string
	Options models.Model
	// Digest hashes the files that the model runs, if any.
	Digest string
	// Candidates, if not empty, are what `tune` chooses among in place of Options.
	Candidates []Candidate
	// Validation is the share of the training samples on which candidates, the model's or a dataset's, are compared.
	Validation float64
	Place      Place
}

// Candidate is one setting of the tuned options.
type Candidate struct {
	Params  []Param
	Options models.Model
}

// Param is one swept option and its value.
type Param struct {
	Key   string
	Value any
}

// Place is where a dataset or model stands in its file.
type Place struct {
	file, path string
	node       *strictyaml.Node
}

// Blame adds the file, line and path to an error. It returns nil for nil.
func (p Place) Blame(err error) error {
	return strictyaml.InFile(p.file, strictyaml.Under(p.path, strictyaml.Blame(p.node, err)))
}
