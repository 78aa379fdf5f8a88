package stats

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"
)

// Paired is what is known of the difference between two models that saw the same splits.
//
// With several different splits, the variance of Mean is Std²·(1/n + Overlap), as in the corrected
// resampled t-test of Nadeau and Bengio (2003). Since more splits add no data, n stops growing once
// each sample has been tested about once, and the variance is never less than that of Samples.
//
// With one split, the variance is that of Samples plus that of the seeds, Std²/N.
type Paired struct {
	Mean float64
	// N and Std describe the differences on each distinct split if Resampled is set, and else with each seed.
	N         int
	Std       float64
	Resampled bool
	// Overlap is the number of samples that test over the number that do not.
	Overlap float64
	// Units counts the independent parts of the data, such as subjects. It is 0 if that is unknown.
	Units int
	// Samples is the part of the variance that comes from which units were tested, if it is known.
	Samples Variance
}

// Variance is an estimate of a variance, with its degrees of freedom.
type Variance struct{ Value, Freedom float64 }

// Jackknife returns the variance of a score from how far it shifts when each unit is left out.
func Jackknife(shifts []float64) Variance {
	n := float64(len(shifts))
	var squares, fourths float64
	for _, shift := range shifts {
		squares, fourths = squares+shift*shift, fourths+shift*shift*shift*shift
	}
	// Where a few units carry all the difference, only they tell its variance. This counts about one degree
	// of freedom for each, which follows McNemar's exact test closely; Satterthwaite's two are too bold.
	freedom := n - 1
	if scatter := fourths - squares*squares/n; scatter > 0 {
		freedom = min(freedom, squares*squares/scatter)
	}
	return Variance{squares * (n - 1) / n, freedom}
}

// variances returns the independent parts of the variance of the mean.
func (p Paired) variances() []Variance {
	n := float64(p.N)
	if !p.Resampled {
		return []Variance{p.Samples, {p.Std * p.Std / n, n - 1}}
	}
	splits := Variance{p.Std * p.Std * (1/min(n, 1+1/p.Overlap) + p.Overlap), float64(p.independent() - 1)}
	if p.Samples.Value > splits.Value {
		return []Variance{{p.Samples.Value, min(splits.Freedom, p.Samples.Freedom)}}
	}
	return []Variance{splits}
}

// independent returns the most independent observations that the difference can rest on.
func (p Paired) independent() int {
	if p.Resampled && (p.Units == 0 || p.N < p.Units) {
		return p.N
	}
	return p.Units
}

// HalfWidth returns the largest difference that is not significant at a level, or 0 if nothing varies.
// Each variance counts with its own critical value, which keeps the level whatever their ratio (Banerjee, 1961).
func (p Paired) HalfWidth(level float64) float64 {
	square := 0.0
	for _, v := range p.variances() {
		if v.Value >= Noise*Noise {
			square += v.Value * math.Pow(critical(level, v.Freedom), 2)
		}
	}
	return math.Sqrt(square)
}

// P returns the two-sided p-value of the hypothesis that the difference is zero.
func (p Paired) P() float64 {
	parts := slices.DeleteFunc(p.variances(), func(v Variance) bool { return v.Value < Noise*Noise })
	switch size := math.Abs(p.Mean); {
	case size < Noise:
		return 1
	case len(parts) == 0:
		// Scores move in whole samples, so a few differences can agree by chance. The t-test
		// would call that certain; the sign test does not.
		return math.Ldexp(1, 1-p.independent())
	case len(parts) == 1:
		return 2 * distuv.StudentsT{Sigma: 1, Nu: parts[0].Freedom}.Survival(size/math.Sqrt(parts[0].Value))
	}
	low, high := math.Log(1e-12), 0.0
	for range 30 {
		if middle := (low + high) / 2; p.HalfWidth(math.Exp(middle)) > math.Abs(p.Mean) {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Exp(high)
}

// mostNeeded is the largest number of splits or seeds that [Holm] would ask for.
const mostNeeded = 1000

// needed returns the fewest splits or seeds, more than now, at which the same mean and deviation
// would be significant at the level, or 0 if there is no such number.
func (p Paired) needed(level float64) int {
	more := sort.Search(mostNeeded, func(i int) bool {
		larger := p
		larger.N += 1 + i
		if width := larger.HalfWidth(level); width > 0 {
			return width < math.Abs(p.Mean)
		}
		return larger.P() <= level
	})
	if more == mostNeeded {
		return 0
	}
	return p.N + 1 + more
}

// Outcome is the result of one test in a family.
type Outcome struct {
	// P is adjusted for the size of the family.
	P float64
	// Detectable is the size that an insignificant difference would have had to exceed.
	Detectable float64
	// Needed estimates how many splits or seeds would make it significant. It is 0 if only more data could.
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
	highest, open := 0.0, len(family)
	for rank, i := range order {
		highest = max(highest, min(1, float64(len(family)-rank)*outcomes[i].P))
		if outcomes[i].P = highest; outcomes[i].Significant() {
			open--
			continue
		}
		level := Level / float64(open)
		outcomes[i].Detectable, outcomes[i].Needed = family[i].HalfWidth(level), family[i].needed(level)
	}
	return outcomes
}
