package results

import (
	"fmt"
	"slices"
	"strings"

	"repro/experiments"
	"repro/internal/metrics"
	"repro/internal/words"
	"repro/reports/internal/stats"
	"repro/runner/record"
)

// Place names a score. Dataset and Model are keys of the experiment file; the labels add the
// swept options, and are unique.
type Place struct {
	Dataset       string         `json:"dataset"`
	DatasetLabel  string         `json:"dataset_label"`
	DatasetParams map[string]any `json:"dataset_params"`
	// Test is empty if the dataset has a single test set.
	Test       string         `json:"test"`
	Model      string         `json:"model"`
	ModelLabel string         `json:"model_label"`
	Params     map[string]any `json:"params"`
	Metric     string         `json:"metric"`
}

// Column returns the name by which published numbers refer to the dataset and test set.
func (p Place) Column() string { return experiments.ColumnName(p.DatasetLabel, p.Test) }

// Cell is one metric of one row on one test set.
type Cell struct {
	Place
	// Values holds a score for each of Splits, which count from 0 and rise.
	Values []float64 `json:"values"`
	Splits []int     `json:"splits"`
	// Planned is the number of splits that the run set out to score.
	Planned int     `json:"planned"`
	Mean    float64 `json:"mean"`
	// Std is the sample deviation, or 0 for a single value.
	Std float64 `json:"std"`
	// Pooled, if not 0, is the number of folds whose predictions make up each value together.
	// Splits and Planned then count repeats.
	Pooled int `json:"pooled,omitempty"`
	// Deterministic says that the method ran once, and that its values only repeat that score.
	Deterministic bool `json:"deterministic,omitempty"`
	// Meaningless, if not empty, says why the score tells nothing about the method.
	Meaningless string `json:"meaningless,omitempty"`
	// Best says that no other complete cell of the column is better, to two decimals of a percent.
	Best      bool        `json:"best"`
	Synthetic bool        `json:"synthetic"`
	Published *Comparison `json:"published,omitempty"`

	Pairing *Pairing `json:"-"`

	bestEpochs []float64
}

// Complete reports whether every planned split has a score.
func (c *Cell) Complete() bool { return len(c.Values) == c.Planned }

// Leading reports whether the cell holds its dataset's first metric.
func (c *Cell) Leading() bool { return slices.Index(c.Pairing.Data.Metrics, c.Metric) == 0 }

// Resampled reports whether the values come from different splits, and not only from different seeds.
func (c *Cell) Resampled() bool {
	return c.Pairing.Data.Resampled && c.Pairing.distinct != 1 && c.Pooled == 0
}

// Point returns the swept options of the row, and then those of the dataset.
func (c *Cell) Point() []record.Param {
	return slices.Concat(c.Pairing.Method.Params, c.Pairing.Data.Params)
}

// Seconds returns the time that the trials behind the i-th value took.
func (c *Cell) Seconds(i int) (seconds float64) {
	for _, split := range c.Pairing.splitsOf(c.Splits[i]) {
		seconds += c.Pairing.Records[split].Seconds
	}
	return seconds
}

// BySplit returns a value for each split that has one, even where the cell pools them. A single fold has an
// accuracy of its own, but no other score that means anything, so there it stands for its whole repeat.
func (c *Cell) BySplit() []float64 {
	var values []float64
	for i, value := range c.Values {
		for _, split := range c.Pairing.splitsOf(c.Splits[i]) {
			if c.Metric == metrics.Accuracy {
				value = c.Pairing.Test(split, c.Test).Scores[c.Metric]
			}
			values = append(values, value)
		}
	}
	return values
}

// Gap says why a row lacks scores on a dataset.
type Gap struct {
	DatasetLabel string `json:"dataset_label"`
	// ModelLabel is empty if the whole dataset is missing.
	ModelLabel string  `json:"model_label"`
	Kind       GapKind `json:"kind"`
	Reason     string  `json:"reason"`
}

// GapKind is a cause of absent scores.
type GapKind string

// The kinds of gap.
const (
	NoData     GapKind = "no data"
	Skipped    GapKind = "skipped"
	Failed     GapKind = "failed"
	Unfinished GapKind = "unfinished"
)

// Tests returns a dataset's test sets, of which there is always one.
func Tests(dataset *record.Dataset) []string {
	if len(dataset.Tests) == 0 {
		return []string{""}
	}
	return dataset.Tests
}

// Gain turns a change in a metric into one that is positive if it is for the better.
func Gain(metric string, change float64) float64 {
	if known, _ := metrics.Lookup(metric); known.LowerIsBetter {
		return -change
	}
	return change
}

// BestOf returns the first of the complete cells with the best mean, and how many were complete.
// A meaningless score never wins, so best may be nil.
func BestOf(cells []*Cell) (best *Cell, complete int) {
	for _, c := range cells {
		if !c.Complete() {
			continue
		}
		if complete++; c.Meaningless == "" && (best == nil || Gain(c.Metric, c.Mean-best.Mean) > stats.Noise) {
			best = c
		}
	}
	return best, complete
}

func paramMap(params []record.Param) map[string]any {
	values := make(map[string]any, len(params))
	for _, param := range params {
		values[param.Key] = param.Value
	}
	return values
}

// measure adds a pairing's cells, and its gap if it has one.
func (r *Report) measure(p *Pairing) {
	place := Place{
		Dataset: p.Data.Name, DatasetLabel: p.Data.Label, DatasetParams: paramMap(p.Data.Params),
		Model: p.Method.Name, ModelLabel: p.Method.Label, Params: paramMap(p.Method.Params),
	}
	scores := make([]map[string]map[string]float64, len(p.Records)/p.span())
	for value := range scores {
		scores[value] = p.scoresOf(value)
	}
	fewest := len(scores)
	for _, place.Test = range Tests(p.Data) {
		for _, place.Metric = range p.Data.Metrics {
			c := p.cell(place, scores)
			if fewest = min(fewest, len(c.Values)); len(c.Values) > 0 {
				c.Mean, c.Std = stats.MeanStd(c.Values)
				c.Meaningless = c.doubt()
				r.Cells = append(r.Cells, c)
				r.cells[Address{c.ModelLabel, c.Column(), c.Metric}] = c
			}
		}
	}
	if kind, reason := p.shortfall(len(scores) - fewest); kind != "" {
		p.Gap = &Gap{p.Data.Label, p.Method.Label, kind, reason}
		r.Gaps = append(r.Gaps, *p.Gap)
	}
}

func (p *Pairing) cell(place Place, scores []map[string]map[string]float64) *Cell {
	c := &Cell{Place: place, Planned: len(scores), Synthetic: p.Data.Synthetic, Pairing: p}
	if p.pooled {
		c.Pooled = p.folds
	}
	c.Deterministic = p.Deterministic && !c.Resampled()
	for i := range scores {
		if score, ok := scores[i][place.Test][place.Metric]; ok {
			c.Values, c.Splits = append(c.Values, score), append(c.Splits, i)
		}
		if score, ok := p.Test(i, place.Test).Best[place.Metric]; ok && !p.pooled {
			c.bestEpochs = append(c.bestEpochs, score)
		}
	}
	return c
}

// doubt says why a score means nothing, if the model said so on any split, or if ignoring the input does as well.
func (c *Cell) doubt() string {
	p := c.Pairing
	for _, rec := range p.Records {
		if rec != nil && rec.Meaningless != "" {
			return rec.Meaningless
		}
	}
	test := slices.Index(Tests(p.Data), c.Test)
	if test >= len(p.Data.Guessing) {
		return ""
	}
	guess, known := p.Data.Guessing[test][c.Metric]
	if !known || Gain(c.Metric, c.Mean-guess) > stats.Noise {
		return ""
	}
	rival := "guessing"
	if p.Data.Task == metrics.ClusteringTask {
		rival = "one cluster"
	} else if c.Metric == metrics.Accuracy {
		rival = "the largest class"
	}
	return fmt.Sprintf("no better than %s (%.2f%%)", rival, 100*guess)
}

// shortfall explains a number of absent scores. A failure that a later run made good is forgotten.
func (p *Pairing) shortfall(absent int) (GapKind, string) {
	if p.Skipped != "" {
		return Skipped, p.Skipped
	}
	var failures []string
	lost := 0
	for split, rec := range p.Records {
		if rec != nil {
			continue
		}
		if lost++; p.Failures[split] != "" {
			// What follows the first line, such as the end of a program's log, is for the terminal.
			cause, _, _ := strings.Cut(p.Failures[split], "\n")
			failures = append(failures, cause)
		}
	}
	splits := words.Count(len(p.Records), "split")
	switch {
	case len(failures) > 0:
		return Failed, fmt.Sprintf("%d of %s failed: %s", len(failures), splits, failures[0])
	case lost > 0:
		return Unfinished, fmt.Sprintf("no record for %d of %s; run the experiment again", lost, splits)
	case len(p.Records) == 0:
		return Unfinished, "no stored run has it with these options; run the experiment again"
	case absent > 0:
		return Unfinished, "the records lack a score, and the store has lost their predictions; run the experiment in a new store"
	}
	return "", ""
}
