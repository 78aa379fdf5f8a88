package metrics

import (
	"errors"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"
)

// ROC is a verification curve: a point for each threshold, from accepting no pair to accepting all.
type ROC struct {
	FalseAccept, TrueAccept []float64
}

// Pairs compares every sample with every other one. Each pair counts in both orders, since a
// similarity need not be symmetric.
//
// The curve only rises at the similarities of genuine pairs, so impostor pairs, which are nearly
// all, are only counted: those at each such level, and those between two.
type Pairs struct {
	subjects   []int
	similarity *mat.Dense
	// levels holds the distinct similarities of the genuine pairs, rising.
	levels []float64
	counts pairCounts
}

// pairCounts holds the genuine pairs at level k in genuine[k]. The impostor pairs at that level
// are in impostor[2k+1], and those between it and the level below in impostor[2k].
type pairCounts struct{ genuine, impostor []int32 }

// NewPairs counts the pairs of some samples. Larger similarities mean more alike.
func NewPairs(subjects []int, similarity *mat.Dense) (*Pairs, error) {
	p := &Pairs{subjects: subjects, similarity: similarity}
	for i, subject := range subjects {
		for j, score := range similarity.RawRowView(i) {
			switch {
			case i == j:
			case math.IsNaN(score):
				return nil, errors.New("a similarity is not a number")
			case subjects[j] == subject:
				p.levels = append(p.levels, score)
			}
		}
	}
	if len(p.levels) == 0 || len(distinct(subjects)) < 2 {
		return nil, errors.New("verification needs two samples of one subject, and two subjects")
	}
	slices.Sort(p.levels)
	p.levels = slices.Compact(p.levels)
	p.counts = pairCounts{make([]int32, len(p.levels)), make([]int32, 2*len(p.levels)+1)}
	for i := range subjects {
		for j := range subjects {
			p.count(p.counts, i, j, 1)
		}
	}
	return p, nil
}

func (p *Pairs) count(into pairCounts, i, j int, step int32) {
	if i == j {
		return
	}
	switch k, atLevel := p.level(p.similarity.At(i, j)); {
	case p.subjects[i] == p.subjects[j]:
		into.genuine[k] += step
	case atLevel:
		into.impostor[2*k+1] += step
	default:
		into.impostor[2*k] += step
	}
}

// level is [slices.BinarySearch] among the levels, without the branches, which no processor could predict.
func (p *Pairs) level(score float64) (k int, found bool) {
	below := func(i int) (one int) {
		if p.levels[i] < score {
			one = 1
		}
		return one
	}
	for left := len(p.levels); left > 1; left -= left / 2 {
		k += left / 2 & -below(k+left/2-1)
	}
	k += below(k)
	return k, k < len(p.levels) && p.levels[k] == score
}

// ROC returns the curve of all the pairs.
func (p *Pairs) ROC() ROC { return p.counts.trace(ROC{}) }

// trace returns the curve of the counts, in the memory of an old one. It is empty if either kind of pair is absent.
func (c pairCounts) trace(old ROC) ROC {
	points := 2*len(c.genuine) + 2
	roc := ROC{append(slices.Grow(old.FalseAccept[:0], points), 0), append(slices.Grow(old.TrueAccept[:0], points), 0)}
	var impostors, genuine float64
	for bin, count := range slices.Backward(c.impostor) {
		if impostors += float64(count); bin%2 == 1 {
			genuine += float64(c.genuine[bin/2])
		}
		roc.FalseAccept, roc.TrueAccept = append(roc.FalseAccept, impostors), append(roc.TrueAccept, genuine)
	}
	if impostors == 0 || genuine == 0 {
		return ROC{}
	}
	for i := range roc.FalseAccept {
		roc.FalseAccept[i] /= impostors
		roc.TrueAccept[i] /= genuine
	}
	return roc
}

// LeftOut deals the subjects to at most 20 groups, and returns each metric's score without each
// group in turn, for a jackknife. It returns nil if the subjects are too few for that.
func (p *Pairs) LeftOut(falseAccept float64) map[string][]float64 {
	subjects := distinct(p.subjects)
	groups := min(len(subjects), 20)
	groupOf := make([]int, len(p.subjects))
	for i, subject := range p.subjects {
		rank, _ := slices.BinarySearch(subjects, subject)
		groupOf[i] = rank % groups
	}
	var (
		rest pairCounts
		roc  ROC
	)
	scores := map[string][]float64{}
	for group := range groups {
		rest = pairCounts{append(rest.genuine[:0], p.counts.genuine...), append(rest.impostor[:0], p.counts.impostor...)}
		for i := range groupOf {
			for j := range groupOf {
				if groupOf[i] == group || groupOf[j] == group {
					p.count(rest, i, j, -1)
				}
			}
		}
		if roc = rest.trace(roc); roc.TrueAccept == nil {
			return nil
		}
		for metric, score := range roc.Scores(falseAccept) {
			scores[metric] = append(scores[metric], score)
		}
	}
	return scores
}

// Scores returns the verification rate, which is the highest true-accept rate of any threshold
// whose false-accept rate is at most the given one, and the equal error rate.
func (r ROC) Scores(falseAccept float64) map[string]float64 {
	within := sort.Search(len(r.FalseAccept), func(i int) bool { return r.FalseAccept[i] > falseAccept })
	scores := map[string]float64{VerificationRate: r.TrueAccept[within-1]}
	excess := func(i int) float64 { return r.FalseAccept[i] - (1 - r.TrueAccept[i]) }
	i := 1
	for excess(i) < 0 {
		i++
	}
	share := excess(i-1) / (excess(i-1) - excess(i))
	scores[EqualErrorRate] = r.FalseAccept[i-1] + share*(r.FalseAccept[i]-r.FalseAccept[i-1])
	return scores
}

// Thin drops the points that a plot on a logarithmic false-accept axis could not tell apart.
func (r ROC) Thin() ROC {
	var thin ROC
	last := 0
	for i := range r.FalseAccept {
		moved := r.TrueAccept[i] > r.TrueAccept[last]+0.005 || r.FalseAccept[i] > r.FalseAccept[last]*1.1
		if i == 0 || i == len(r.FalseAccept)-1 || moved {
			thin.FalseAccept = append(thin.FalseAccept, r.FalseAccept[i])
			thin.TrueAccept = append(thin.TrueAccept, r.TrueAccept[i])
			last = i
		}
	}
	return thin
}
