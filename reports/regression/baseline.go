// Package regression tracks scores over time: a baseline to commit, a gate that checks a run
// against it, and the history of an experiment's runs. docs/regression.md states the rules.
//
// [NewBaseline] keeps each split's score of a run, with the hashes of its data and splits. [Check] pairs
// a later run with those, split by split, and gives each cell a [Status]. [Verify] is a stricter check of
// a run that someone else stored, and [History] compares each of an experiment's runs with the one before.
package regression

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"repro/experiments"
	"repro/reports/internal/phrase"
	"repro/reports/results"
	"repro/runner/record"
)

const (
	// resolution is the step in which a baseline keeps scores. The digits beyond it vary between platforms.
	resolution = 1e-6
	// hashLength is how much of a hash a baseline keeps.
	hashLength = 12
)

// Baseline holds the scores of a run, and what they depend on, but nothing of when, where or by which build it ran.
type Baseline struct {
	file baselineFile

	datasets map[string]datasetEntry
	models   map[pairing]modelEntry
	cells    map[Place]cellEntry
}

// Place names a score by the labels of its dataset and model.
type Place struct {
	Dataset string `json:"dataset"`
	Test    string `json:"test,omitempty"`
	Model   string `json:"model"`
	Metric  string `json:"metric"`
}

// pairing names a model on a dataset.
type pairing struct{ dataset, model string }

func (p Place) pairing() pairing { return pairing{p.Dataset, p.Model} }

// Column names the dataset and the test set.
func (p Place) Column() string { return experiments.ColumnName(p.Dataset, p.Test) }

func placeOf(c *results.Cell) Place { return Place{c.DatasetLabel, c.Test, c.ModelLabel, c.Metric} }

// NewBaseline takes the baseline of a run. It refuses one with absent data, or with failed or
// unfinished trials, since the gate would then never look at those cells.
func NewBaseline(report *results.Report) (*Baseline, error) {
	for _, gap := range report.Gaps {
		switch gap.Kind {
		case results.NoData:
			return nil, fmt.Errorf("no baseline from an incomplete run: get the dataset %q, or choose the others with --dataset", gap.DatasetLabel)
		case results.Failed, results.Unfinished:
			return nil, fmt.Errorf("no baseline from an incomplete run: %q on %q: %s", gap.ModelLabel, gap.DatasetLabel, phrase.Clean(phrase.Gist(gap.Reason)))
		}
	}
	if len(report.Cells) == 0 {
		return nil, errors.New("no baseline from a run without scores: every model was skipped")
	}
	return snapshot(report), nil
}

// snapshot returns the complete cells of a report, with the data and options of all.
func snapshot(report *results.Report) *Baseline {
	run := report.Run
	file := baselineFile{Format: formatName, Version: formatVersion, Experiment: run.Experiment, Seed: run.Seed}
	for _, dataset := range run.Datasets {
		entry := datasetEntry{Dataset: dataset.Label, Data: shortHash(dataset.Hash)}
		for _, split := range dataset.Splits {
			entry.Splits = append(entry.Splits, shortHash(split))
		}
		file.Datasets = append(file.Datasets, entry)
	}
	for _, cell := range run.Cells {
		if cell.Skipped == "" {
			file.Models = append(file.Models, entryOf(cell))
		}
	}
	for _, c := range report.Cells {
		if c.Complete() {
			entry := cellEntry{Place: placeOf(c)}
			for _, value := range c.BySplit() {
				entry.Values = append(entry.Values, score(math.Round(value/resolution)/(1/resolution)))
			}
			file.Cells = append(file.Cells, entry)
		}
	}
	return indexed(file)
}

func shortHash(hash string) string { return hash[:min(len(hash), hashLength)] }

func entryOf(cell record.Cell) modelEntry {
	return modelEntry{
		Dataset: cell.Dataset, Model: cell.Row, Type: cell.Model.Type,
		Options: cell.Model.Options, Tune: cell.Model.Tune, Source: shortHash(cell.Model.Source),
	}
}

func indexed(file baselineFile) *Baseline {
	b := &Baseline{file, map[string]datasetEntry{}, map[pairing]modelEntry{}, map[Place]cellEntry{}}
	for _, entry := range file.Datasets {
		b.datasets[entry.Dataset] = entry
	}
	for _, entry := range file.Models {
		b.models[pairing{entry.Dataset, entry.Model}] = entry
	}
	for _, entry := range file.Cells {
		b.cells[entry.Place] = entry
	}
	return b
}

// settings returns everything that was chosen for a model on a dataset, by dotted key.
func (b *Baseline) settings(p pairing) map[string]string {
	entry := b.models[p]
	settings := map[string]string{"type": entry.Type, "seed": fmt.Sprint(b.file.Seed)}
	if entry.Source != "" {
		settings["source"] = entry.Source
	}
	for prefix, raw := range map[string]json.RawMessage{"": entry.Options, "tune": entry.Tune} {
		var value any
		if json.Unmarshal(raw, &value) == nil && value != nil {
			flatten(settings, prefix, value)
		}
	}
	return settings
}

func flatten(into map[string]string, key string, value any) {
	object, ok := value.(map[string]any)
	if !ok {
		into[key] = phrase.Value(value)
	}
	for name, inner := range object {
		flatten(into, strings.TrimPrefix(key+"."+name, "."), inner)
	}
}
