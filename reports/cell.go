package reports

import (
	"cmp"
	"fmt"
	"slices"

	"repro/internal/metrics"
	"repro/reports/internal/stats"
	"repro/reports/internal/table"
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
func (p Place) Column() string { return columnName(p.DatasetLabel, p.Test) }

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
	// Best says that no other complete cell of the column is better, to the digits shown.
	Best      bool        `json:"best"`
	Synthetic bool        `json:"synthetic"`
	Published *Comparison `json:"published,omitempty"`

	pairing    *pairing
	bestEpochs []float64
}

// Complete reports whether every planned split has a score.
func (c *Cell) Complete() bool { return len(c.Values) == c.Planned }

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

func columnName(dataset, test string) string {
	if test == "" {
		return dataset
	}
	return dataset + "/" + test
}

// testsOf returns a dataset's test sets, of which there is always one.
func testsOf(dataset *record.Dataset) []string {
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

// bestOf returns the first of the complete cells with the best mean, and how many were complete.
func bestOf(cells []*Cell) (best *Cell, complete int) {
	for _, c := range cells {
		if !c.Complete() {
			continue
		}
		if complete++; best == nil || Gain(c.Metric, c.Mean-best.Mean) > stats.Noise {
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
func (r *Report) measure(p *pairing) {
	place := Place{
		Dataset: p.dataset.Name, DatasetLabel: p.dataset.Label, DatasetParams: paramMap(p.dataset.Params),
		Model: p.row.Name, ModelLabel: p.row.Label, Params: paramMap(p.row.Params),
	}
	fewest := len(p.records)
	for _, place.Test = range testsOf(p.dataset) {
		for _, place.Metric = range p.dataset.Metrics {
			c := p.cell(place)
			if fewest = min(fewest, len(c.Values)); len(c.Values) > 0 {
				c.Mean, c.Std = stats.MeanStd(c.Values)
				r.Cells = append(r.Cells, c)
				r.cells[address{c.ModelLabel, c.Column(), c.Metric}] = c
			}
		}
	}
	if kind, reason := p.shortfall(len(p.records) - fewest); kind != "" {
		p.gap = &Gap{p.dataset.Label, p.row.Label, kind, reason}
		r.Gaps = append(r.Gaps, *p.gap)
	}
}

func (p *pairing) cell(place Place) *Cell {
	c := &Cell{Place: place, Planned: len(p.records), Synthetic: p.dataset.Synthetic, pairing: p}
	for split, rec := range p.records {
		if rec == nil {
			continue
		}
		i := slices.IndexFunc(rec.Tests, func(t record.Test) bool { return t.Name == place.Test })
		if i < 0 {
			continue
		}
		if score, ok := rec.Tests[i].Scores[place.Metric]; ok {
			c.Values, c.Splits = append(c.Values, score), append(c.Splits, split)
		}
		if score, ok := rec.Tests[i].Best[place.Metric]; ok {
			c.bestEpochs = append(c.bestEpochs, score)
		}
	}
	return c
}

// shortfall explains a number of absent scores. A failure that a later run made good is forgotten.
func (p *pairing) shortfall(absent int) (GapKind, string) {
	if p.Skipped != "" {
		return Skipped, p.Skipped
	}
	var failures []string
	for split, rec := range p.records {
		if message, failed := p.Failures[split]; failed && rec == nil {
			failures = append(failures, message)
		}
	}
	switch {
	case len(failures) > 0:
		return Failed, fmt.Sprintf("%d of %s failed: %s", len(failures), table.Count(len(p.records), "split"), failures[0])
	case absent > 0:
		return Unfinished, fmt.Sprintf("no record for %d of %s; run the experiment again", absent, table.Count(len(p.records), "split"))
	}
	return "", ""
}

// markBest marks the winners of each column that has a contest.
func (r *Report) markBest() {
	var columns table.Index[address, *Cell]
	for _, c := range r.Cells {
		host := cmp.Or(r.hosts[c.pairing.dataset], c.pairing.dataset)
		columns.Add(address{column: columnName(host.Label, c.Test), metric: c.Metric}, c)
	}
	for _, cells := range columns.All {
		if best, complete := bestOf(cells); complete > 1 {
			for _, c := range cells {
				c.Best = c.Complete() && table.Percent(c.Mean) == table.Percent(best.Mean)
			}
		}
	}
}

// differences returns a's score minus b's on each split that both have.
func differences(a, b *Cell) []float64 {
	var gaps []float64
	for i, split := range a.Splits {
		if j, shared := slices.BinarySearch(b.Splits, split); shared {
			gaps = append(gaps, a.Values[i]-b.Values[j])
		}
	}
	return gaps
}

// shown returns the cell's mean ± deviation, and how many splits it has if some are absent.
func (c *Cell) shown() table.Cell {
	cell := table.Score(c.Mean, nil)
	if len(c.Values) > 1 {
		cell = table.Score(c.Mean, &c.Std)
	}
	if !c.Complete() {
		cell.Text = table.Cell{Number: cell.Text, Text: table.Partial(len(c.Values), c.Planned)}.String()
		cell.Tone = table.Warn
	}
	return cell
}
