package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/internal/metrics"
	"repro/runner/record"
)

const classes = 4

// point is a sample's features.
type point [classes]float64

func randomPoint(rng *rand.Rand, scale float64) (p point) {
	for i := range p {
		p[i] = scale * rng.NormFloat64()
	}
	return p
}

func (p point) plus(q point, weight float64) point {
	for i := range p {
		p[i] += weight * q[i]
	}
	return p
}

func (p point) distance(q point) (square float64) {
	for i := range p {
		square += (p[i] - q[i]) * (p[i] - q[i])
	}
	return square
}

func (p point) nearest(others []point) (best int) {
	least := math.Inf(1)
	for i, q := range others {
		if d := p.distance(q); d < least {
			best, least = i, d
		}
	}
	return best
}

// method is a way to learn, on features of some quality.
type method struct {
	name string
	// signal is how far apart the classes lie, beside noise of deviation 1.
	signal float64
	// unstable replaces the class means by the nearest neighbour, and in clustering a good start by a poor one.
	unstable bool
	// jitter is how far each seed moves what was learnt.
	jitter float64
}

var methods = []method{
	{name: "Noise"},
	{name: "Stable", signal: 2},
	{name: "Unstable", signal: 2, unstable: true},
	{name: "Random", signal: 2, jitter: 0.25},
}

// learner is a method on one simulated dataset.
type learner struct {
	method
	rng    *rand.Rand
	points []point
	labels []int
	// helped marks the samples that it gets right whatever it has learnt.
	helped []bool
}

// twoCopies returns the method on two independent sets of features. The second is better by the scenario's gain.
func (m method) twoCopies(rng *rand.Rand, p population, s scenario) (copies [2]learner) {
	if s.gain > 0 {
		m.signal = 0 // so that the accuracy without help is known
	}
	for c := range copies {
		l := learner{method: m, rng: rng, labels: p.labels}
		effects := map[[3]int]point{}
		effect := func(key [3]int, scale float64) point {
			if _, drawn := effects[key]; !drawn {
				effects[key] = randomPoint(rng, scale)
			}
			return effects[key]
		}
		for i, label := range p.labels {
			x := randomPoint(rng, 1)
			if s.clips > 1 { // the clips of a recording are nearly alike
				x = effect([3]int{0, p.recordings[i]}, 1).plus(x, 0.3)
			}
			if s.personal { // each subject has a way of their own with each class
				x = x.plus(effect([3]int{1, p.subjects[i], label}, 0.7), 1)
			}
			if s.verifies() {
				x = x.plus(effect([3]int{2, label}, m.signal/2), 1)
			} else {
				x[label] += m.signal
			}
			l.points, l.helped = append(l.points, x), append(l.helped, c == 1 && rng.Float64() < s.gain*classes/(classes-1))
		}
		copies[c] = l
	}
	return copies
}

// run scores the learner on a split.
func (l learner) run(task string, split datasets.Split) (record.Test, record.Predictions, error) {
	answers := record.Predictions{Samples: split.Tests[0].Samples}
	tested, truth := l.pick(answers.Samples)
	answers.Truth = truth
	switch task {
	case metrics.VerificationTask:
		pairs, err := metrics.NewPairs(truth, l.match(tested))
		if err != nil {
			return record.Test{}, answers, err
		}
		return record.Test{Scores: pairs.ROC().Scores(0.1), LeftOut: pairs.LeftOut(0.1)}, answers, nil
	case metrics.ClusteringTask:
		answers.Predicted = metrics.Rename(truth, l.cluster(tested, truth), classes)
		return record.Test{Scores: metrics.Clustering(truth, answers.Predicted)}, answers, nil
	default:
		answers.Predicted = l.classify(split.Train, answers.Samples)
	}
	return record.Test{Scores: metrics.Classification(truth, answers.Predicted)}, answers, nil
}

func (l learner) pick(samples []int) (points []point, labels []int) {
	points, labels = make([]point, len(samples)), make([]int, len(samples))
	for i, sample := range samples {
		points[i], labels[i] = l.points[sample], l.labels[sample]
	}
	return points, labels
}

// means returns the mean of each class, moved at random.
func (l learner) means(points []point, labels []int, jitter float64) []point {
	means, sizes := make([]point, classes), make([]float64, classes)
	for i, label := range labels {
		means[label], sizes[label] = means[label].plus(points[i], 1), sizes[label]+1
	}
	for c := range means {
		means[c] = randomPoint(l.rng, jitter).plus(means[c], 1/max(sizes[c], 1))
	}
	return means
}

func (l learner) classify(train, test []int) []int {
	known, labels := l.pick(train)
	if !l.unstable {
		known, labels = l.means(known, labels, l.jitter), []int{0, 1, 2, 3}
	}
	predicted := make([]int, len(test))
	for i, sample := range test {
		if predicted[i] = labels[l.points[sample].nearest(known)]; l.helped[sample] {
			predicted[i] = l.labels[sample]
		}
	}
	return predicted
}

// cluster takes ten steps of k-means, from the true means or else from the first samples.
func (l learner) cluster(points []point, truth []int) []int {
	centres, clusters := l.means(points, truth, 4*l.jitter), make([]int, len(points))
	if l.unstable {
		centres = points[:classes]
	}
	for range 10 {
		for i, p := range points {
			clusters[i] = p.nearest(centres)
		}
		centres = l.means(points, clusters, 0)
	}
	return clusters
}

// match compares samples by their distance, after weighting the features at random.
func (l learner) match(points []point) *mat.Dense {
	weights := randomPoint(l.rng, 2*l.jitter)
	for i := range points {
		for f, weight := range weights {
			points[i][f] *= math.Exp(weight)
		}
	}
	similarity := mat.NewDense(len(points), len(points), nil)
	similarity.Apply(func(i, j int, _ float64) float64 { return -points[i].distance(points[j]) }, similarity)
	return similarity
}
