package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"repro/experiments"
	"repro/reports/internal/stats"
)

// Comparison sets a published number beside a measured one.
type Comparison struct {
	Mean float64  `json:"mean"`
	Std  *float64 `json:"std,omitempty"`
	// Difference is the measured mean minus the published one.
	Difference float64 `json:"difference"`
	// Margin is the largest difference that chance explains, where the scores are comparable.
	Margin float64 `json:"margin,omitempty"`
	// Verdict is empty if the paper omits its settings.
	Verdict Verdict `json:"verdict,omitempty"`
	// Reason says why the scores are not comparable, or qualifies the verdict.
	Reason string `json:"reason,omitempty"`
	// UnknownSettings says that the paper omits this row's settings, so that ours may be others.
	UnknownSettings bool `json:"unknown_settings,omitempty"`
}

// Verdict says how a measured score stands to a published one.
type Verdict string

// The verdicts. Above and Below speak of the number, whichever way is better.
const (
	Reproduced    Verdict = "reproduced"
	Above         Verdict = "above"
	Below         Verdict = "below"
	NotComparable Verdict = "not comparable"
)

// compare gives each measured cell its published number, and returns the numbers left over.
func (r *Report) compare() []experiments.Quote {
	quoted := []experiments.Quote{}
	r.quotes = map[Address]experiments.Quote{}
	for _, quote := range r.Presentation.Published.Quotes {
		at := Address{quote.Row, quote.Column, quote.Metric}
		r.quotes[at] = quote
		if c := r.cells[at]; c != nil {
			c.Published = c.against(quote, r.Presentation.Published)
		} else {
			quoted = append(quoted, quote)
		}
	}
	return quoted
}

// Foreign says why none of a cell's column can be compared with the paper, if that is so.
func (c *Cell) Foreign() string {
	if c.Synthetic {
		return cmp.Or(c.Pairing.Data.NotComparable, "the data is synthetic")
	}
	return c.Pairing.Data.NotComparable
}

func (c *Cell) against(quote experiments.Quote, published experiments.Published) *Comparison {
	result := &Comparison{Mean: quote.Mean, Std: quote.Std, Difference: c.Mean - quote.Mean, Verdict: NotComparable}
	switch {
	case c.Foreign() != "":
		result.Reason = c.Foreign()
	case c.Pairing.Differs != "":
		result.Reason = c.Pairing.Differs
	case !c.Complete():
		result.Reason = "some splits have no score"
	case published.UnknownSettings:
		result.Verdict = ""
	default:
		result.judge(c.replication(quote).Margin())
		if result.Verdict != NotComparable && slices.Contains(published.UnknownRows, c.ModelLabel) {
			result.UnknownSettings, result.Reason = true, "the paper omits this method's settings"
		}
	}
	return result
}

// replication describes what could differ by chance between a complete cell and a paper's run of the same protocol.
func (c *Cell) replication(quote experiments.Quote) stats.Replication {
	p := c.Pairing
	r := stats.Replication{
		N: len(c.Values), Std: c.Std, Drawn: p.drawn, Resampled: c.Resampled() && len(c.Values) > 1,
		Deterministic: p.Deterministic, Published: quote.Mean, PublishedStd: quote.Std,
	}
	if i := slices.Index(Tests(p.Data), c.Test); i < len(p.Data.TestSizes) {
		r.TestSize = p.Data.TestSizes[i]
	}
	perRepeat := p.folds / p.span()
	if p.folds == 1 || p.drawn && len(c.Values) == perRepeat {
		return r
	}
	// That folds differ from each other is no matter of chance: the paper's did too. Only whole repeats can stray.
	var repeats []float64
	for folds := range slices.Chunk(c.Values, perRepeat) {
		mean, _ := stats.MeanStd(folds)
		repeats = append(repeats, mean)
	}
	_, r.Std = stats.MeanStd(repeats)
	r.N, r.Resampled, r.PublishedStd, r.TestSize = len(repeats), p.drawn, nil, p.Data.Samples
	return r
}

func (c *Comparison) judge(margin float64, known bool) {
	if !known && math.Abs(c.Difference) <= stats.LeastMargin {
		margin, known = stats.LeastMargin, true
	}
	c.Margin = margin
	differs := math.Abs(c.Difference) > margin+stats.Noise
	switch {
	case differs && c.Difference > 0:
		c.Verdict = Above
	case differs:
		c.Verdict = Below
	case !known:
		c.Reason = "one seed cannot show how far seeds differ; raise repeats"
	case margin > stats.WidestMargin:
		c.Reason = fmt.Sprintf("too noisy, since chance alone could move the score by more than %g points", 100*stats.WidestMargin)
	default:
		c.Verdict = Reproduced
	}
}
