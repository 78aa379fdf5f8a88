package metrics

import "slices"

// Guessing returns the mean scores, over some test sets given by their labels, of a method that
// ignores its input: the best single class in classification, one cluster in clustering, and
// random similarities in verification, whose rate is read at falseAccept.
func Guessing(task string, testSets [][]int, falseAccept float64) map[string]float64 {
	switch task {
	case VerificationTask:
		return map[string]float64{VerificationRate: falseAccept, EqualErrorRate: 0.5}
	case ClusteringTask:
		means := map[string]float64{}
		for _, labels := range testSets {
			for metric, score := range Clustering(labels, make([]int, len(labels))) {
				means[metric] += score / float64(len(testSets))
			}
		}
		return means
	}
	classes := 0
	for _, labels := range testSets {
		classes = max(classes, slices.Max(labels)+1)
	}
	share, recall := make([]float64, classes), make([]float64, classes)
	for _, labels := range testSets {
		for _, label := range labels {
			share[label] += 1 / float64(len(labels)*len(testSets))
		}
		present := distinct(labels)
		for _, label := range present {
			recall[label] += 1 / float64(len(present)*len(testSets))
		}
	}
	// One answer for all has a poor F1. Random answers in the classes' proportions reach one over their number.
	return map[string]float64{Accuracy: slices.Max(share), BalancedAccuracy: slices.Max(recall), MacroF1: slices.Max(recall)}
}
