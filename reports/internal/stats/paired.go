package stats

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"
)

// MaxSplits is the largest number of splits that [Holm] would ask for.
const MaxSplits = 100_000

// Paired summarises the differences between two models on the same N ≥ 2 splits. Their mean has
// variance Std²·(1/N + Overlap): the corrected resampled t-test of Nadeau and Bengio (2003).
type Paired struct {
	N         int
	Mean, Std float64
	Overlap   float64
}

// Pair summarises differences, one for each split.
func Pair(differences []float64, overlap float64) Paired {
	mean, std := MeanStd(differences)
	return Paired{N: len(differences), Mean: mean, Std: std, Overlap: overlap}
}

func (p Paired) standardError() float64 {
	return p.Std * math.Sqrt(1/float64(p.N)+p.Overlap)
}

// HalfWidth returns half the width of the mean's confidence interval.
func (p Paired) HalfWidth() float64 {
	return critical(float64(p.N-1)) * p.standardError()
}

// P returns the two-sided p-value of the hypothesis that the mean difference is zero.
func (p Paired) P() float64 {
	switch {
	case math.Abs(p.Mean) < Noise:
		return 1
	case p.Std < Noise:
		// Scores move in whole samples, so a few differences can agree by chance. The t-test
		// would call that certain; the sign test does not.
		return math.Ldexp(1, 1-p.N)
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: float64(p.N - 1)}.Survival(math.Abs(p.Mean)/p.standardError())
}

// splitsNeeded returns the fewest splits, more than now, at which the same mean and deviation
// would be significant at the level, or 0 if there is no such number.
func (p Paired) splitsNeeded(level float64) int {
	more := sort.Search(MaxSplits, func(i int) bool {
		larger := p
		larger.N += 1 + i
		return larger.P() <= level
	})
	if more == MaxSplits {
		return 0
	}
	return p.N + 1 + more
}

// Outcome is the result of one test in a family.
type Outcome struct {
	// P is adjusted for the size of the family.
	P float64
	// Needed estimates how many splits would make an insignificant difference significant.
	// It is 0 if none would: the overlap term does not shrink with more splits.
	Needed int
}

// Significant reports whether the test rejects a zero difference.
func (o Outcome) Significant() bool { return o.P <= Level }

// Holm tests a family of differences with Holm's step-down correction.
func Holm(family []Paired) []Outcome {
	outcomes, order := make([]Outcome, len(family)), make([]int, len(family))
	for i, p := range family {
		outcomes[i].P, order[i] = p.P(), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(outcomes[a].P, outcomes[b].P) })
	highest := 0.0
	for rank, i := range order {
		left := float64(len(family) - rank)
		highest = max(highest, min(1, left*outcomes[i].P))
		outcomes[i].P = highest
		if !outcomes[i].Significant() {
			outcomes[i].Needed = family[i].splitsNeeded(Level / left)
		}
	}
	return outcomes
}
