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
	// Drawn says that the paper's splits would be others than ours. If not, only the seeds differ.
	Drawn bool
	// Resampled says that the values come from different splits, not only from different seeds.
	Resampled bool
	// Deterministic says that the seed has no effect.
	Deterministic bool
	// TestSize is the number of test samples behind a value.
	TestSize int
	// Published is the paper's score, and PublishedStd its deviation, if it gives one.
	Published    float64
	PublishedStd *float64
}

// Margin returns the largest difference between the two scores that chance explains. If known is
// false, the spread of the seeds was not measured, and the margin is only a bound on that.
func (r Replication) Margin() (margin float64, known bool) {
	z, p := distuv.UnitNormal.Quantile(1-Level/2), min(max(r.Published, 0), 1)
	// oneDraw is how far a single value strays: by the paper's word, or else by the luck of a test set.
	oneDraw := z * math.Sqrt(p*(1-p)/float64(max(r.TestSize, 1)))
	if r.PublishedStd != nil {
		oneDraw = z * *r.PublishedStd
	}
	varies := r.N > 1 && (r.Resampled || !r.Deterministic)
	switch {
	case r.Drawn && !r.Resampled, !varies && r.PublishedStd != nil:
		margin = oneDraw
	case r.Resampled, r.PublishedStd != nil:
		return max(LeastMargin, r.welch()), true
	case !varies && !r.Deterministic:
		return max(LeastMargin, oneDraw), false
	}
	if n := float64(r.N); varies {
		// The paper's number is a single run: this is the prediction interval of one more seed.
		margin = max(margin, critical(Level, n-1)*r.Std*math.Sqrt(1+1/n))
	}
	return max(LeastMargin, margin), true
}

// welch returns half the width of Welch's interval for the difference of two means.
func (r Replication) welch() float64 {
	n := float64(r.N)
	// The protocol is the paper's, so the paper too had n values.
	ours, theirs := r.Std*r.Std/n, r.Std*r.Std/n
	if r.PublishedStd != nil {
		theirs = *r.PublishedStd * *r.PublishedStd / n
	}
	variance := ours + theirs
	if variance < Noise*Noise {
		return 0
	}
	return critical(Level, (n-1)*variance*variance/(ours*ours+theirs*theirs)) * math.Sqrt(variance)
}
