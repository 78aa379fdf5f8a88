package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repro/experiments"
	"repro/reports/internal/stats"
	"repro/runner/record"
)

// Claim is the verdict on one claim of order, on one test set.
type Claim struct {
	Says string `json:"says"`
	// Order lists the rows from the one claimed worst to the one claimed best.
	Order        []string     `json:"order"`
	DatasetLabel string       `json:"dataset_label"`
	Test         string       `json:"test"`
	Metric       string       `json:"metric"`
	Verdict      ClaimVerdict `json:"verdict"`
	// Reason qualifies the verdict.
	Reason string `json:"reason,omitempty"`
	// Means follows Order. P holds the adjusted p-value of each step, if there was a test.
	Means []float64 `json:"means,omitempty"`
	P     []float64 `json:"p,omitempty"`
	// Detectable holds the size that each step would have had to exceed, or 0 where it is significant.
	Detectable []float64 `json:"detectable,omitempty"`
	// Untested says why there was no test.
	Untested string `json:"untested,omitempty"`
	// OneSeed says that a method which may be random ran with one seed, so that the test speaks of that training alone.
	OneSeed bool `json:"one_seed,omitempty"`

	Data *record.Dataset `json:"-"`
}

// ClaimVerdict says how far the measurements bear out a claim of order.
type ClaimVerdict string

// The verdicts on a claim.
const (
	// Supported means that every step is a significant gain.
	Supported ClaimVerdict = "supported"
	// InOrder means that every step is a gain, but not each is known to be significant.
	InOrder ClaimVerdict = "in order"
	// NotInOrder means that some step is a tie or a loss, not known to be significant.
	NotInOrder ClaimVerdict = "not in order"
	// Contradicted means that some step is a significant loss.
	Contradicted ClaimVerdict = "contradicted"
	NotJudged    ClaimVerdict = "not judged"
)

// NotSignificant is the reason of a claim that has no significant step to speak for it.
const NotSignificant = "not significant"

func (r *Report) judgeClaims() []Claim {
	claims := []Claim{}
	for _, claim := range r.Presentation.Claims {
		for i := range r.Run.Datasets {
			dataset := &r.Run.Datasets[i]
			if !r.concerns(claim, dataset) {
				continue
			}
			for _, test := range Tests(dataset) {
				judged := Claim{
					Says: cmp.Or(claim.Says, strings.Join(claim.Order, " < ")), Order: claim.Order,
					DatasetLabel: dataset.Label, Test: test, Metric: cmp.Or(claim.Metric, dataset.Metrics[0]),
					Verdict: NotJudged, Data: dataset,
				}
				r.judgeClaim(&judged, dataset)
				claims = append(claims, judged)
			}
		}
	}
	return claims
}

// concerns reports whether a claim is about a dataset. One that names none is about
// those that have its metric and suit at least one of its rows.
func (r *Report) concerns(claim experiments.Claim, dataset *record.Dataset) bool {
	if len(claim.Order) < 2 || len(dataset.Metrics) == 0 {
		return false
	}
	if len(claim.Datasets) > 0 {
		return slices.Contains(claim.Datasets, dataset.Name)
	}
	suits := slices.ContainsFunc(claim.Order, func(row string) bool {
		p := r.Pairing(row, dataset)
		return p == nil || p.Skipped == ""
	})
	return suits && (claim.Metric == "" || slices.Contains(dataset.Metrics, claim.Metric))
}

func (r *Report) judgeClaim(claim *Claim, dataset *record.Dataset) {
	if dataset.Missing != "" {
		claim.Reason = string(NoData)
		return
	}
	var cells []*Cell
	for _, row := range claim.Order {
		c := r.cells[Address{row, experiments.ColumnName(dataset.Label, claim.Test), claim.Metric}]
		if c == nil || !c.Complete() {
			claim.Means, claim.Reason = nil, row+" has no full result"
			return
		}
		cells, claim.Means = append(cells, c), append(claim.Means, c.Mean)
	}
	if dataset.Synthetic {
		claim.Reason = "synthetic data"
		return
	}
	if i := slices.IndexFunc(cells, func(c *Cell) bool { return c.Meaningless != "" }); i >= 0 {
		claim.Reason = "the score of " + cells[i].ModelLabel + " means nothing"
		return
	}
	claim.Verdict = InOrder
	var steps []stats.Paired
	for i, c := range cells[1:] {
		step := r.subtract(c, cells[i])
		steps, claim.Untested, claim.OneSeed = append(steps, step.Paired), cmp.Or(claim.Untested, step.untested), claim.OneSeed || step.oneSeed
		if Gain(claim.Metric, step.Mean) < stats.Noise {
			claim.Verdict = NotInOrder
		}
	}
	if claim.Untested != "" {
		claim.Reason, claim.OneSeed = "untested", false
		return
	}
	claim.test(steps)
}

// test strengthens a verdict on the means to one of significance, if the steps allow.
func (c *Claim) test(steps []stats.Paired) {
	gains, losses := 0, 0
	for i, outcome := range stats.Holm(steps) {
		c.P, c.Detectable = append(c.P, outcome.P), append(c.Detectable, outcome.Detectable)
		switch {
		case outcome.Significant() && Gain(c.Metric, steps[i].Mean) > 0:
			gains++
		case outcome.Significant():
			losses++
		}
	}
	switch {
	case losses > 0:
		c.Verdict = Contradicted
	case gains == len(steps):
		c.Verdict = Supported
	case gains > 0 && c.Verdict == InOrder:
		c.Reason = fmt.Sprintf("%d of %d steps significant", gains, len(steps))
	default:
		c.Reason = NotSignificant
	}
}
