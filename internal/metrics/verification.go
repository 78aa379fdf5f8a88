package metrics

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// ROC is a verification curve: a point for each threshold, from accepting no pair to accepting all.
type ROC struct {
	FalseAccept, TrueAccept []float64
}

// NewROC compares every sample with every other one. Larger similarities mean more alike.
// Each pair counts in both orders, since a similarity need not be symmetric.
func NewROC(subjects []int, similarity *mat.Dense) (ROC, error) {
	var genuine, impostor []float64
	for i, subject := range subjects {
		for j, score := range similarity.RawRowView(i) {
			switch {
			case i == j:
			case math.IsNaN(score):
				return ROC{}, errors.New("a similarity is not a number")
			case subjects[j] == subject:
				genuine = append(genuine, score)
			default:
				impostor = append(impostor, score)
			}
		}
	}
	if len(genuine) == 0 || len(impostor) == 0 {
		return ROC{}, errors.New("verification needs two samples of one subject, and two subjects")
	}
	slices.Sort(genuine)
	slices.Sort(impostor)

	// The curve only rises at genuine scores, so the points on both sides of those trace all of it.
	var roc ROC
	add := func(impostorsRejected, genuineRejected int) {
		roc.FalseAccept = append(roc.FalseAccept, float64(len(impostor)-impostorsRejected)/float64(len(impostor)))
		roc.TrueAccept = append(roc.TrueAccept, float64(len(genuine)-genuineRejected)/float64(len(genuine)))
	}
	i, g := len(impostor), len(genuine)
	add(i, g)
	for g > 0 {
		threshold := genuine[g-1]
		for i > 0 && impostor[i-1] > threshold {
			i--
		}
		add(i, g)
		i, _ = slices.BinarySearch(impostor, threshold)
		g, _ = slices.BinarySearch(genuine, threshold)
		add(i, g)
	}
	add(0, 0)
	return roc, nil
}

// Scores returns the verification rate, which is the highest true-accept rate of any threshold
// whose false-accept rate is at most the given one, and the equal error rate.
func (r ROC) Scores(falseAccept float64) map[string]float64 {
	scores := map[string]float64{}
	for i, rate := range r.FalseAccept {
		if rate <= falseAccept {
			scores[VerificationRate] = r.TrueAccept[i]
		}
	}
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
