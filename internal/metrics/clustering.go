package metrics

import (
	"math"
	"slices"
)

// Clustering scores a grouping against the true classes, by every clustering metric.
func Clustering(truth, clusters []int) map[string]float64 {
	t := crossTabulate(truth, clusters)
	n := float64(len(truth))

	classEntropy, clusterEntropy := entropy(t.classSizes, n), entropy(t.clusterSizes, n)
	var information, pairsInBoth float64
	for i, row := range t.counts {
		for j, count := range row {
			if count > 0 {
				information += count / n * math.Log(n*count/(t.clusterSizes[i]*t.classSizes[j]))
			}
		}
		pairsInBoth += pairs(row...)
	}
	pairsInClass, pairsInCluster := pairs(t.classSizes...), pairs(t.clusterSizes...)
	pairsByChance := ratio(pairsInClass*pairsInCluster, pairs(n), 0)
	normalised := func(by float64) float64 { return min(1, max(0, ratio(information, by, 0))) }
	return map[string]float64{
		Accuracy:      Classification(truth, t.rename(clusters, slices.Max(truth)+1))[Accuracy],
		NMI:           normalised(math.Sqrt(classEntropy * clusterEntropy)),
		NMIMax:        normalised(max(classEntropy, clusterEntropy)),
		NMIArithmetic: normalised((classEntropy + clusterEntropy) / 2),
		FScore:        ratio(2*pairsInBoth, pairsInClass+pairsInCluster, 1),
		ARI:           ratio(pairsInBoth-pairsByChance, (pairsInClass+pairsInCluster)/2-pairsByChance, 1),
	}
}

// Rename gives each cluster the number of its class under the best one-to-one matching.
// Clusters left without a class are numbered from classes on.
func Rename(truth, clusters []int, classes int) []int {
	return crossTabulate(truth, clusters).rename(clusters, classes)
}

// crossTable counts the samples of each cluster (row) in each class (column).
type crossTable struct {
	clusterIDs, classIDs     []int
	counts                   [][]float64
	clusterSizes, classSizes []float64
}

func crossTabulate(truth, clusters []int) crossTable {
	t := crossTable{clusterIDs: distinct(clusters), classIDs: distinct(truth)}
	t.clusterSizes = make([]float64, len(t.clusterIDs))
	t.classSizes = make([]float64, len(t.classIDs))
	for range t.clusterIDs {
		t.counts = append(t.counts, make([]float64, len(t.classIDs)))
	}
	for sample, label := range truth {
		i, _ := slices.BinarySearch(t.clusterIDs, clusters[sample])
		j, _ := slices.BinarySearch(t.classIDs, label)
		t.counts[i][j]++
		t.clusterSizes[i]++
		t.classSizes[j]++
	}
	return t
}

func (t crossTable) rename(clusters []int, spare int) []int {
	names := bestMatching(t.counts)
	for i, j := range names {
		if j >= 0 {
			names[i] = t.classIDs[j]
		} else {
			names[i] = spare
			spare++
		}
	}
	renamed := make([]int, len(clusters))
	for sample, cluster := range clusters {
		i, _ := slices.BinarySearch(t.clusterIDs, cluster)
		renamed[sample] = names[i]
	}
	return renamed
}

func distinct(labels []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(labels)))
}

func entropy(sizes []float64, n float64) (h float64) {
	for _, size := range sizes {
		h -= size / n * math.Log(size/n)
	}
	return h
}

// pairs counts the unordered pairs within groups of the given sizes.
func pairs(sizes ...float64) (total float64) {
	for _, size := range sizes {
		total += size * (size - 1) / 2
	}
	return total
}

func ratio(numerator, denominator, ifUndefined float64) float64 {
	if denominator == 0 {
		return ifUndefined
	}
	return numerator / denominator
}
