package metrics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Silhouette rates a clustering without labels, from −1 to 1 (Rousseeuw, 1987). Distances
// come from a matrix of inner products. A single cluster rates −1, below any real grouping.
func Silhouette(gram *mat.Dense, clusters []int) float64 {
	ids := distinct(clusters)
	if len(ids) < 2 {
		return -1
	}
	group, sizes := make([]int, len(clusters)), make([]float64, len(ids))
	for i, cluster := range clusters {
		group[i], _ = slices.BinarySearch(ids, cluster)
		sizes[group[i]]++
	}
	total := 0.0
	sums := make([]float64, len(ids))
	for i, own := range group {
		if sizes[own] == 1 {
			continue
		}
		clear(sums)
		for j, product := range gram.RawRowView(i) {
			sums[group[j]] += math.Sqrt(max(0, gram.At(i, i)+gram.At(j, j)-2*product))
		}
		within, between := sums[own]/(sizes[own]-1), math.Inf(1)
		for other, sum := range sums {
			if other != own {
				between = min(between, sum/sizes[other])
			}
		}
		total += ratio(between-within, max(within, between), 0)
	}
	return total / float64(len(clusters))
}
