package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"repro/experiments"
	"repro/internal/metrics"
	"repro/internal/strictyaml"
	"repro/models"
	"repro/runner/record"
)

// describe returns all that reports need to know of a dataset.
func (c *column) describe() record.Dataset {
	d := record.Dataset{
		Name: c.Name, Label: c.Label, Params: recordParams(c.Params), Spec: toJSON(c.Spec),
		Task: c.Spec.Task(), Metrics: c.Metrics, Tests: c.Spec.Tests(),
	}
	if c.data == nil {
		d.Missing = c.missing.Error()
		return d
	}
	d.Hash, d.Samples, d.Dropped, d.Classes = c.hash(), c.data.Len(), c.data.Dropped(), c.data.Classes()
	d.Resampled, d.Synthetic, d.NotComparable, d.Notes = c.data.Resampled(), c.data.Synthetic(), c.data.NotComparable(), c.data.Notes()
	for _, candidate := range c.candidates {
		d.NotComparable = cmp.Or(d.NotComparable, candidate.data.NotComparable())
	}
	d.Names, d.Units, d.Drawn = make([]string, d.Samples), c.data.Units(), c.data.Drawn()
	c.describeSplits(&d)
	return d
}

func (c *column) describeSplits(d *record.Dataset) {
	var trained, tested float64
	for _, split := range c.splits {
		d.Splits = append(d.Splits, split.Hash)
		trained += float64(len(split.Train))
		tested += float64(len(split.Tests[0].Samples))
	}
	if d.Task == metrics.ClusteringTask {
		trained = float64(d.Samples*len(c.splits)) - tested // the samples left out
	}
	if d.Resampled && trained > 0 {
		d.Overlap = tested / trained
	}
	d.Folds = max(1, len(c.splits)/max(1, c.Spec.Protocol.Repeats))
	d.Pooled = d.Folds > 1
	labels, names := c.data.Labels(), c.data.Names()
	for t, first := range c.splits[0].Tests {
		truths := make([][]int, len(c.splits))
		for i, split := range c.splits {
			for _, sample := range split.Tests[t].Samples {
				truths[i], d.Names[sample] = append(truths[i], labels[sample]), names[sample]
			}
			d.Pooled = d.Pooled && slices.Min(truths[i]) == slices.Max(truths[i])
		}
		if d.Pooled {
			truths = [][]int{slices.Concat(truths...)}
		}
		d.TestSizes = append(d.TestSizes, len(first.Samples))
		d.Guessing = append(d.Guessing, metrics.Guessing(d.Task, truths, c.Spec.Protocol.FalseAcceptRate()))
	}
}

func describeRows(e *experiments.Experiment) []record.Row {
	var rows []record.Row
	for _, row := range e.Rows {
		rows = append(rows, record.Row{Name: row.Name, Label: row.Label, Params: recordParams(row.Params), Base: row.Base, Ablation: row.Ablation})
	}
	return rows
}

// Describe returns what the trial's model says of itself, if it is a [models.Describer].
// A model that is tuned speaks for its first candidate.
func (t *Trial) Describe() []string {
	first := t.choices[0]
	describer, ok := first.Options.(models.Describer)
	if !ok {
		return nil
	}
	form, _ := first.column.suit(first.Options) // planning has found that it suits
	return describer.Describe(first.column.shape(form))
}

func recordParams(params []experiments.Param) []record.Param {
	var converted []record.Param
	for _, param := range params {
		converted = append(converted, record.Param(param))
	}
	return converted
}

// toJSON writes options under their YAML keys, sorted, so that equal options give equal text.
func toJSON(options any) json.RawMessage {
	text, err := json.Marshal(strictyaml.Plain(options))
	if err != nil {
		panic(fmt.Sprintf("runner: the options %T cannot be hashed: %v", options, err))
	}
	return text
}
