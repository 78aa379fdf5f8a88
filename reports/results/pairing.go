package results

import (
	"cmp"
	"fmt"
	"slices"

	"repro/internal/metrics"
	"repro/internal/parallel"
	"repro/reports/internal/group"
	"repro/runner/record"
)

// Pairing is one row on one dataset.
type Pairing struct {
	*record.Cell
	Method *record.Row
	Data   *record.Dataset
	// Records holds the record of each split, or nil where there is none.
	Records []*record.Record
	// Gap is nil if no score is absent.
	Gap *Gap

	design
	store Store
}

// design is how a dataset's splits came about. See [record.Dataset] for folds, drawn and pooled.
type design struct {
	folds         int
	drawn, pooled bool
	// distinct counts the different splits, and units the independent parts of the data, if that is known.
	distinct, units int
}

func designOf(d *record.Dataset) design {
	known := design{d.Folds, d.Drawn, d.Pooled, len(group.Distinct(d.Splits)), len(group.Distinct(d.Units))}
	if d.Folds > 0 {
		return known
	}
	// The first release did not say, but only leave-one-out tests one sample at a time.
	if known.folds, known.drawn = 1, d.Resampled; known.distinct > 1 && slices.Equal(d.TestSizes, []int{1}) {
		known.folds, known.drawn, known.pooled = known.distinct, false, true
	}
	return known
}

// Has reports whether a split's record was stored with a side file.
func (p *Pairing) Has(split int, side record.Side) bool {
	return p.Records[split] != nil && slices.Contains(p.Records[split].Sides, side)
}

// Side reads a split's side file into a pointer to the type that the side names.
func (p *Pairing) Side(split int, side record.Side, into any) error {
	return p.store.Side(p.Keys[split], side, into)
}

// Test returns a split's outcome on a test set, which is empty if there is none.
func (p *Pairing) Test(split int, name string) record.Test {
	if rec := p.Records[split]; rec != nil {
		if i := slices.IndexFunc(rec.Tests, func(t record.Test) bool { return t.Name == name }); i >= 0 {
			return rec.Tests[i]
		}
	}
	return record.Test{}
}

// Predictions reads the answers of some splits, one list of test sets after another. It fails if any is lost or damaged.
func (p *Pairing) Predictions(splits ...int) ([]record.Predictions, error) {
	read, problems := make([][]record.Predictions, len(splits)), make([]error, len(splits))
	parallel.For(len(splits), func(i int) {
		problems[i] = p.Side(splits[i], record.PredictionsSide, &read[i])
		if problems[i] == nil && (len(read[i]) == 0 || slices.ContainsFunc(read[i], p.misfits)) {
			problems[i] = fmt.Errorf("the predictions of %s are %w", p.Keys[splits[i]], record.ErrDamaged)
		}
	})
	return slices.Concat(read...), cmp.Or(problems...)
}

// misfits reports whether predictions cannot be this dataset's. Side files have no checksum.
func (p *Pairing) misfits(answers record.Predictions) bool {
	outside := func(values []int, limit int) bool { return slices.Min(values) < 0 || slices.Max(values) >= limit }
	n, classes := len(answers.Truth), len(p.Data.Classes)
	return n == 0 || len(answers.Predicted) != n || outside(answers.Truth, classes) || outside(answers.Predicted, classes+n) ||
		answers.Samples != nil && (len(answers.Samples) != n || outside(answers.Samples, p.Data.Samples))
}

// rescore works out the scores of some splits' predictions taken together, by test set.
func (p *Pairing) rescore(splits ...int) map[string]map[string]float64 {
	predictions, err := p.Predictions(splits...)
	if err != nil {
		return nil
	}
	scores := map[string]map[string]float64{}
	for _, test := range Tests(p.Data) {
		var tally metrics.Tally
		for _, answers := range predictions {
			for i := 0; answers.Test == test && i < len(answers.Truth); i++ {
				tally.Add(answers.Truth[i], answers.Predicted[i], 1)
			}
		}
		scores[test] = tally.Scores()
	}
	return scores
}

// span returns the number of splits behind each value of a cell.
func (p *Pairing) span() int {
	if p.pooled {
		return p.folds
	}
	return 1
}

// splitsOf returns the splits behind some of a cell's values, given by their [Cell.Splits].
func (p *Pairing) splitsOf(values ...int) []int {
	var splits []int
	for _, value := range values {
		for i := range p.span() {
			splits = append(splits, value*p.span()+i)
		}
	}
	return splits
}

// scoresOf returns the scores of one of a cell's values, by test set and metric, or nil if it has none.
func (p *Pairing) scoresOf(value int) map[string]map[string]float64 {
	splits := p.splitsOf(value)
	if slices.ContainsFunc(splits, func(split int) bool { return p.Records[split] == nil }) {
		return nil
	}
	scores, whole := map[string]map[string]float64{}, !p.pooled
	for _, test := range Tests(p.Data) {
		scores[test] = p.Test(value, test).Scores
		whole = whole && !slices.ContainsFunc(p.Data.Metrics, func(metric string) bool { _, ok := scores[test][metric]; return !ok })
	}
	if whole || p.Data.Task != metrics.ClassificationTask {
		return scores
	}
	// The folds are pooled, or the record is older than one of the metrics.
	if rescored := p.rescore(splits...); rescored != nil {
		return rescored
	}
	if !p.pooled {
		return scores
	}
	// Without the predictions, only the accuracy can be had, and only if the folds are of one size.
	if p.folds != p.Data.Samples {
		return nil
	}
	right := 0.0
	for _, split := range splits {
		right += p.Test(split, "").Scores[metrics.Accuracy]
	}
	return map[string]map[string]float64{"": {metrics.Accuracy: right / float64(p.folds)}}
}
