package graph

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/models/internal/gallery"
)

// CheckViews reports samples that cannot give a graph for each view, with that many neighbours if they are not graphs already.
func CheckViews(shape models.Shape, neighbours int) error {
	if shape.Form != models.Graph && neighbours >= shape.Samples {
		return fmt.Errorf("neighbours: %d samples cannot have %d neighbours each", shape.Samples, neighbours)
	}
	for _, view := range shape.Views {
		if shape.Form == models.Graph && view.Rows != shape.Samples {
			return fmt.Errorf("a graph of %d samples needs as many weights for each, not %d", shape.Samples, view.Rows)
		}
	}
	return nil
}

// Given returns the symmetric graph of each view, for samples of the form [models.Graph].
func Given(samples models.Samples) ([]Sparse, error) {
	graphs := make([]Sparse, len(samples.Views))
	for v, view := range samples.Views {
		if i := slices.IndexFunc(view.Items, func(item *mat.Dense) bool { return mat.Min(item) < 0 }); i >= 0 {
			return nil, fmt.Errorf("sample %d of view %d has a negative weight; a graph holds affinities of 0 or more", i+1, v+1)
		}
		graphs[v] = Build(samples.Len(), func(i int, dense []float64) { mat.Col(dense, 0, view.Items[i]) }).Symmetrized()
	}
	return graphs, nil
}

// UsualNeighbours returns half the mean cluster size, kept within 2 to 20, and a note that says so.
func UsualNeighbours(samples, clusters int) (k int, note string) {
	k = min(max(samples/(2*clusters), 2), 20)
	return k, fmt.Sprintf("neighbours: %d, from the mean cluster size", k)
}

// Neighbours joins each sample to its k nearest, with weights that sum to 1 and fall
// linearly with the squared distance, to 0 at the next one's. Without such a fall they are equal.
func Neighbours(gram *mat.Dense, k int) Sparse {
	n, _ := gram.Dims()
	g := make(Sparse, n)
	if n == 1 {
		return g
	}
	halfNorms := make([]float64, n)
	for j := range n {
		halfNorms[j] = gram.At(j, j) / 2
	}
	closeness := make([]float64, n) // −½ of the squared distance, but for a constant
	for i := range n {
		floats.SubTo(closeness, gram.RawRowView(i), halfNorms)
		nearest := gallery.Top(closeness, k+1, func(j int) bool { return j != i })
		edge := closeness[nearest[len(nearest)-1]]
		nearest = nearest[:min(k, len(nearest))]
		total := 0.0
		for _, j := range nearest {
			total += closeness[j] - edge
		}
		for _, j := range nearest {
			weight := 1 / float64(len(nearest))
			if total > 0 {
				weight = (closeness[j] - edge) / total
			}
			g[i] = append(g[i], Edge{To: j, Weight: weight})
		}
	}
	return g
}
