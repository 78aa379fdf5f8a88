package results

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"repro/internal/metrics"
	"repro/reports/internal/group"
	"repro/reports/internal/stats"
	"repro/runner/record"
)

const (
	// leastLeftOut is the share of the samples that the subsamples of a clustering must leave out to be evidence.
	leastLeftOut = 0.1
	// fewestUnits is what a test needs. Two subjects that train each other give one piece of evidence twice.
	fewestUnits = 3
)

// The reasons why a difference has no test.
const (
	sameSamples = "a clustering can only be tested on subsamples that leave out a tenth of the samples or more, as with subsample: 0.8 and repeats: 10"
	fewUnits    = "too few subjects or recordings are tested; it takes three"
	noAnswers   = "the store lacks the answer for each sample; run the experiment again"
)

// difference is one cell minus another, on the values that both have.
type difference struct {
	stats.Paired
	// pairs counts those values.
	pairs int
	// untested, if not empty, says why there can be no test.
	untested string
	// oneSeed says that a method is random, or may be, and that a test can only speak of its one training.
	oneSeed bool
}

// subtract returns a minus b.
func (r *Report) subtract(a, b *Cell) difference {
	var (
		shared  []int
		gaps    []float64
		bySplit group.Index[string, float64]
	)
	p := a.Pairing
	for i, split := range a.Splits {
		if j, ok := slices.BinarySearch(b.Splits, split); ok {
			shared, gaps = append(shared, split), append(gaps, a.Values[i]-b.Values[j])
			bySplit.Add(p.hashOf(split), a.Values[i]-b.Values[j])
		}
	}
	d := difference{pairs: len(gaps)}
	if d.pairs == 0 {
		return d
	}
	d.N, d.Overlap, d.Resampled = len(gaps), p.Data.Overlap, a.Resampled() && len(bySplit.Keys) > 1
	d.Mean, d.Std = stats.MeanStd(gaps)
	if d.Resampled {
		// A split that comes up twice is still one split.
		var means []float64
		for _, repeats := range bySplit.All {
			mean, _ := stats.MeanStd(repeats)
			means = append(means, mean)
		}
		_, d.Std = stats.MeanStd(means)
		d.N, d.Units = len(means), p.units
	}
	// Each sample's cluster depends on all the others, so the samples of one clustering are not independent.
	if p.Data.Task == metrics.ClusteringTask && (!d.Resampled || 1/(1+d.Overlap) < leastLeftOut-stats.Noise) {
		d.untested = sameSamples
		return d
	}
	shifts, subtrahend := slices.Clone(r.shiftsOf(a, shared)), r.shiftsOf(b, shared)
	if len(shifts) > 0 && len(shifts) == len(subtrahend) {
		floats.Sub(shifts, subtrahend)
		d.Samples, d.Units = stats.Jackknife(shifts), len(shifts)
	}
	switch {
	case d.Units == 0 && !d.Resampled:
		d.untested = noAnswers
	case d.Units > 0 && d.Units < fewestUnits:
		d.untested = fewUnits
	}
	if p.pooled {
		// A sample that tests in one fold trains in the others, which can double the variance.
		d.Samples.Value *= 2
	}
	d.oneSeed = d.untested == "" && d.N == 1 && (!p.Deterministic || !b.Pairing.Deterministic)
	return d
}

// hashOf identifies a split's samples.
func (p *Pairing) hashOf(split int) string {
	if split >= len(p.Data.Splits) {
		return strconv.Itoa(split)
	}
	return p.Data.Splits[split]
}

type shiftsKey struct {
	pairing *Pairing
	splits  string
}

// shiftsOf returns how far a cell's score, over some of its values, moves when each tested unit is
// left out. It returns nil if the store does not tell.
func (r *Report) shiftsOf(c *Cell, values []int) []float64 {
	p := c.Pairing
	splits := p.splitsOf(values...)
	if p.Data.Task == metrics.VerificationTask {
		return c.storedShifts(splits)
	}
	key := shiftsKey{p, fmt.Sprint(values)}
	if _, read := r.shifts[key]; !read {
		r.shifts[key] = p.shifts(splits)
	}
	return r.shifts[key][Address{Column: c.Test, Metric: c.Metric}]
}

// storedShifts reads a verification's shifts from its records. Their groups of subjects only match on one split.
func (c *Cell) storedShifts(splits []int) []float64 {
	var shifts []float64
	for _, split := range splits {
		test := c.Pairing.Test(split, c.Test)
		without := test.LeftOut[c.Metric]
		if shifts == nil {
			// No scores mean too few subjects, which is then told as a single unit.
			shifts = make([]float64, max(len(without), min(1, c.Pairing.units)))
		}
		if c.Pairing.hashOf(split) != c.Pairing.hashOf(splits[0]) || len(without) > len(shifts) {
			return nil
		}
		for i, score := range without {
			shifts[i] += (score - test.Scores[c.Metric]) / float64(len(splits))
		}
	}
	return shifts
}

// answer is one prediction, weighted as its split is in the mean.
type answer struct {
	truth, predicted int
	weight           float64
}

// shifts works out the shifts of each test set and metric from the predictions of some splits.
func (p *Pairing) shifts(splits []int) map[Address][]float64 {
	if len(p.Data.Units) != p.Data.Samples {
		return nil
	}
	predictions, err := p.Predictions(splits...)
	if err != nil || slices.ContainsFunc(predictions, func(answers record.Predictions) bool { return answers.Samples == nil }) {
		return nil
	}
	shifts := map[Address][]float64{}
	for _, test := range Tests(p.Data) {
		var tally metrics.Tally
		byUnit := map[int][]answer{}
		for _, answers := range predictions {
			weight := 1.0
			if !p.pooled {
				weight /= float64(len(answers.Truth))
			}
			for i := 0; answers.Test == test && i < len(answers.Truth); i++ {
				unit := p.Data.Units[answers.Samples[i]]
				byUnit[unit] = append(byUnit[unit], answer{answers.Truth[i], answers.Predicted[i], weight})
				tally.Add(answers.Truth[i], answers.Predicted[i], weight)
			}
		}
		whole := tally.Scores()
		count := func(answers []answer, sign float64) {
			for _, a := range answers {
				tally.Add(a.truth, a.predicted, sign*a.weight)
			}
		}
		for _, unit := range slices.Sorted(maps.Keys(byUnit)) {
			count(byUnit[unit], -1)
			for metric, score := range tally.Scores() {
				at := Address{Column: test, Metric: metric}
				shifts[at] = append(shifts[at], score-whole[metric])
			}
			count(byUnit[unit], 1)
		}
	}
	return shifts
}
