package record

import (
	"encoding/json"
	"time"
)

// Manifest describes one run: its table, and the record behind each value. It is written
// when the run starts and again when it ends, so a killed run can still be reported.
type Manifest struct {
	Version int `json:"version"`
	// ID names the run. IDs sort by starting time.
	ID         string    `json:"id"`
	Experiment string    `json:"experiment"`
	Origin     Origin    `json:"origin,omitzero"`
	Started    time.Time `json:"started"`
	// Running says that the run had not ended when this was written.
	Running bool `json:"running,omitempty"`
	// Command repeats the run, as words before any shell quoting.
	Command []string `json:"command"`
	Build   Build    `json:"build"`
	Machine Machine  `json:"machine"`
	// Commit is the Git commit of the experiment file's folder, if there is one.
	Commit string `json:"commit,omitempty"`
	// Modified says that the repository then had uncommitted changes, or that it lacked the experiment file.
	Modified bool   `json:"modified,omitempty"`
	Seed     uint64 `json:"seed,string"`
	// Presentation is the experiment's experiments.Presentation.
	Presentation json.RawMessage `json:"presentation"`
	Datasets     []Dataset       `json:"datasets"`
	Rows         []Row           `json:"rows"`
	// Cells has an entry for each row on each available dataset.
	Cells  []Cell `json:"cells"`
	Counts Counts `json:"trials"`
}

// Keys yields the key of each split of each cell.
func (m *Manifest) Keys(yield func(string) bool) {
	for _, cell := range m.Cells {
		for _, key := range cell.Keys {
			if !yield(key) {
				return
			}
		}
	}
}

// Machine describes where a run started.
type Machine struct {
	Host  string `json:"host"`
	CPU   string `json:"cpu,omitempty"`
	Cores int    `json:"cores"`
}

// Counts says what a run did with its distinct trials.
type Counts struct {
	Ran    int `json:"ran"`
	Reused int `json:"reused"`
	Failed int `json:"failed"`
}

// Param is one swept option and its value: a number, string, bool or list of them.
type Param struct {
	Key   string `json:"key"`
	Value any    `json:"value"`
}

// Dataset describes one dataset, at one point of its sweep. It gives the table a column for
// each test set and metric, named Label or, if there are several test sets, Label/test.
type Dataset struct {
	// Name is the key in the experiment file. Label adds Params to it, and is unique.
	Name   string  `json:"name"`
	Label  string  `json:"label"`
	Params []Param `json:"params,omitempty"`
	// Spec is a JSON object with the resolved keys of the experiment file.
	Spec json.RawMessage `json:"spec"`
	// Task is "classification", "clustering" or "verification".
	Task string `json:"task"`
	// Metrics lists the experiment's metrics that apply to the task.
	Metrics []string `json:"metrics"`
	// Tests names the test sets. A single one has the empty name.
	Tests []string `json:"tests"`
	// Missing, if not empty, says how to get the data. The fields below are then unset.
	Missing string `json:"missing,omitempty"`

	// Hash is the Trial.Data of its records.
	Hash    string   `json:"hash,omitempty"`
	Samples int      `json:"samples,omitempty"`
	Dropped int      `json:"dropped,omitempty"`
	Classes []string `json:"classes,omitempty"`
	// Names names each sample that some split tests. Units numbers what each sample belongs to, and what
	// the protocol keeps whole: its recording or, with `by` and in verification, its subject. Version 1 has neither.
	Names []string `json:"names,omitempty"`
	Units []int    `json:"units,omitempty"`
	// Splits holds the Trial.Split of each value in a cell.
	Splits []string `json:"splits,omitempty"`
	// Folds is the number of splits in one repeat of the protocol. It is 0 in version 1.
	Folds int `json:"folds,omitempty"`
	// Drawn says that the splits were drawn at random, so that a paper's would be others.
	Drawn bool `json:"drawn,omitempty"`
	// Pooled says that each fold tests a single class, so that only a whole repeat has a score worth showing.
	Pooled bool `json:"pooled,omitempty"`
	// Resampled says that the splits differ in their samples, not only in their seeds.
	Resampled bool `json:"resampled,omitempty"`
	// Overlap is the term added to 1/n in the variance of a mean over n splits that share samples:
	// test size over training size (Nadeau and Bengio, 2003), or s/(1−s) for subsamples of share s.
	Overlap float64 `json:"overlap,omitempty"`
	// TestSizes holds the size of each test set in the first split.
	TestSizes []int `json:"test_sizes,omitempty"`
	// Guessing holds the scores, by metric, that ignoring the input gives on each test set.
	Guessing  []map[string]float64 `json:"guessing,omitempty"`
	Synthetic bool                 `json:"synthetic,omitempty"`
	// NotComparable says why this is not the paper's data and protocol. It is empty if it is.
	NotComparable string   `json:"not_comparable,omitempty"`
	Notes         []string `json:"notes,omitempty"`
}

// Row describes one model, at one point of its sweep.
type Row struct {
	// Name is the key in the experiment file, or "model/ablation". Label adds Params to it, and is unique.
	Name   string  `json:"name"`
	Label  string  `json:"label"`
	Params []Param `json:"params,omitempty"`
	// Base is the Label of the row that this one is an ablation of, and Ablation its own short name.
	Base     string `json:"base,omitempty"`
	Ablation string `json:"ablation,omitempty"`
}

// OtherTask starts the [Cell.Skipped] of a model that is not made for the dataset's task.
const OtherTask = "not a method for "

// Cell is one row on one dataset, both given by Label.
type Cell struct {
	Row     string `json:"row"`
	Dataset string `json:"dataset"`
	Model   Model  `json:"model"`
	// Code is the [Record.Code] that the run's own program gives to these trials.
	Code string `json:"code,omitempty"`
	// Differs says how the model's type departs from the published method that it is named after, if it does.
	Differs string `json:"differs,omitempty"`
	// Deterministic says that the seed has no effect, so that repeats of a split share one record.
	Deterministic bool `json:"deterministic,omitempty"`
	// Notes holds warnings about where the cell came from, if it was gathered from an older run.
	Notes []string `json:"notes,omitempty"`
	// Skipped, if not empty, says why the pairing cannot run.
	Skipped string `json:"skipped,omitempty"`
	// Keys names the record of each split. A record may be absent: failed, or not run yet.
	Keys []string `json:"keys,omitempty"`
	// Failures holds the error of each split that failed.
	Failures map[int]string `json:"failures,omitempty"`
}
