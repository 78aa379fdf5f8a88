package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"repro/experiments"
	"repro/reports/internal/stats"
	"repro/reports/internal/table"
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
	// Reason says why the scores are not comparable.
	Reason string `json:"reason,omitempty"`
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
	r.quotes = map[address]experiments.Quote{}
	for _, quote := range r.presentation.Published.Quotes {
		at := address{quote.Row, quote.Column, quote.Metric}
		r.quotes[at] = quote
		if c := r.cells[at]; c != nil {
			c.Published = c.against(quote, r.presentation.Published.UnknownSettings)
		} else {
			quoted = append(quoted, quote)
		}
	}
	return quoted
}

// foreign says why none of a cell's column can be compared with the paper, if that is so.
func (c *Cell) foreign() string {
	if c.Synthetic {
		return cmp.Or(c.pairing.dataset.NotComparable, "the data is synthetic")
	}
	return c.pairing.dataset.NotComparable
}

func (c *Cell) against(quote experiments.Quote, unknownSettings bool) *Comparison {
	result := &Comparison{Mean: quote.Mean, Std: quote.Std, Difference: c.Mean - quote.Mean, Verdict: NotComparable}
	switch {
	case c.foreign() != "":
		result.Reason = c.foreign()
	case !c.Complete():
		result.Reason = "some splits have no score"
	case unknownSettings:
		result.Verdict = ""
	default:
		dataset := c.pairing.dataset
		replication := stats.Replication{
			N: len(c.Values), Std: c.Std, Resampled: dataset.Resampled, Published: quote.Mean, PublishedStd: quote.Std,
		}
		if i := slices.Index(testsOf(dataset), c.Test); i < len(dataset.TestSizes) {
			replication.TestSize = dataset.TestSizes[i]
		}
		result.judge(replication.Margin())
	}
	return result
}

func (c *Comparison) judge(margin float64) {
	c.Margin = margin
	differs := math.Abs(c.Difference) > margin+stats.Noise
	switch {
	case differs && c.Difference > 0:
		c.Verdict = Above
	case differs:
		c.Verdict = Below
	case margin > stats.WidestMargin:
		c.Reason = fmt.Sprintf("too noisy, since chance alone could move the score by more than %g points", 100*stats.WidestMargin)
	default:
		c.Verdict = Reproduced
	}
}

// shown returns the difference and the verdict. A difference between scores that are not
// comparable would only mislead.
func (c *Comparison) shown(metric string) table.Cell {
	cell := table.Cell{Number: table.Signed(c.Difference), Text: string(c.Verdict)}
	switch {
	case c.Verdict == NotComparable:
		cell.Number, cell.Tone = "", table.Muted
	case c.Verdict == "":
		cell.Tone = table.Muted
	case c.Verdict == Reproduced:
		cell.Tone = table.Good
	case Gain(metric, c.Difference) > 0:
		cell.Tone = table.Warn
	default:
		cell.Tone = table.Bad
	}
	return cell
}
