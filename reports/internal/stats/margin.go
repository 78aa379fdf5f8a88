package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// The margins, as fractions, between which a score can be said to reproduce another.
const (
	// LeastMargin keeps a very steady score from failing over a difference that nobody would mind.
	LeastMargin = 0.005
	// WidestMargin is where agreement stops meaning anything.
	WidestMargin = 0.05
)

// Replication sets a measured score beside a published one.
type Replication struct {
	// N and Std describe the measured values.
	N   int
	Std float64
	// Resampled says that the values come from different splits, not only from different seeds.
	Resampled bool
	// TestSize is the number of test samples in a split.
	TestSize int
	// Published is the paper's score, and PublishedStd its deviation, if it gives one.
	Published    float64
	PublishedStd *float64
}

// Margin returns the largest difference between the two scores that chance explains.
func (r Replication) Margin() float64 {
	margin := max(LeastMargin, r.splitMargin())
	if !r.Resampled || r.N == 1 {
		// With one test set, the spread of the values says nothing of the luck in its samples.
		p := min(max(r.Published, 0), 1)
		margin = max(margin, distuv.UnitNormal.Quantile(1-Level/2)*math.Sqrt(p*(1-p)/float64(max(r.TestSize, 1))))
	}
	return margin
}

// splitMargin is the part of the margin that comes from the spread over splits or seeds.
func (r Replication) splitMargin() float64 {
	n := float64(r.N)
	switch {
	case r.N == 1 && r.PublishedStd == nil:
		return 0
	case r.N == 1:
		return distuv.UnitNormal.Quantile(1-Level/2) * *r.PublishedStd
	case r.PublishedStd == nil && !r.Resampled:
		// The paper's number is a single run: this is the prediction interval of one more seed.
		return critical(n-1) * r.Std * math.Sqrt(1+1/n)
	}
	// Welch's interval. The protocol is the paper's, so the paper too had n splits.
	ours, theirs := r.Std*r.Std/n, r.Std*r.Std/n
	if r.PublishedStd != nil {
		theirs = *r.PublishedStd * *r.PublishedStd / n
	}
	variance := ours + theirs
	if variance < Noise*Noise {
		return 0
	}
	return critical((n-1)*variance*variance/(ours*ours+theirs*theirs)) * math.Sqrt(variance)
}
