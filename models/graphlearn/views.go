package graphlearn

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/graph"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

const maxSamples = 10_000

// ViewGraphs holds the options for the graph of each view. Samples of the form
// [models.Graph] are those graphs already.
type ViewGraphs struct {
	Neighbours int  `yaml:"neighbours" min:"0" doc:"The neighbours of a sample in each view's first graph. 0 means half the mean cluster size, kept within 2 to 20."`
	Local      bool `yaml:"local" doc:"Let the learned graphs use only edges of those first graphs."`
}

// Accepts implements [models.Model].
func (ViewGraphs) Accepts() []models.Form {
	return []models.Form{models.Subspace, models.Vector, models.Graph}
}

// Check implements [models.Checker].
func (o ViewGraphs) Check(shape models.Shape) error {
	if shape.Form != models.Graph && o.Neighbours >= shape.Samples {
		return fmt.Errorf("neighbours: %d samples cannot have %d neighbours each", shape.Samples, o.Neighbours)
	}
	for _, view := range shape.Views {
		if shape.Form == models.Graph && view.Rows != shape.Samples {
			return fmt.Errorf("a graph of %d samples needs as many weights for each, not %d", shape.Samples, view.Rows)
		}
	}
	return input.AtMost(maxSamples, shape, input.Subsample)
}

// Memory implements [models.Sizer]: a Gram matrix for each view, and graphs that may fill up.
func (ViewGraphs) Memory(shape models.Shape) int64 {
	n := int64(shape.Samples)
	return 8 * n * n * int64(len(shape.Views)+4)
}

// graphs returns a symmetric graph for each view.
func (o ViewGraphs) graphs(ctx context.Context, samples models.Samples, clusters int, report *solver.Report) ([]graph.Sparse, error) {
	if samples.Form == models.Graph {
		return givenGraphs(samples)
	}
	if o.Neighbours == 0 {
		o.Neighbours = min(max(samples.Len()/(2*clusters), 2), 20)
		report.Notef("neighbours: %d, from the mean cluster size", o.Neighbours)
	}
	stage := fmt.Sprintf("%#v of %s into %d", o, samples.Form, clusters)
	graphs := make([]graph.Sparse, len(samples.Views))
	var missed []int
	for v, view := range samples.Views {
		var err error
		graphs[v], err = models.Share(ctx, view.Key, stage, func() (graph.Sparse, int64, error) {
			g, err := o.learn(ctx, samples.Form, view, clusters)
			return g, g.Bytes(), err
		})
		if err != nil {
			return nil, err
		}
		if _, found := graphs[v].Components(); found != clusters {
			missed = append(missed, v+1)
		}
	}
	if missed != nil {
		report.Notef("the graphs of views %v did not reach %d components", missed, clusters)
	}
	return graphs, nil
}

func givenGraphs(samples models.Samples) ([]graph.Sparse, error) {
	graphs := make([]graph.Sparse, len(samples.Views))
	for v, view := range samples.Views {
		if i := slices.IndexFunc(view.Items, func(item *mat.Dense) bool { return mat.Min(item) < 0 }); i >= 0 {
			return nil, fmt.Errorf("sample %d of view %d has a negative weight; a graph holds affinities of 0 or more", i+1, v+1)
		}
		graphs[v] = graph.Build(samples.Len(), func(i int, dense []float64) { mat.Col(dense, 0, view.Items[i]) }).Symmetrized()
	}
	return graphs, nil
}

// learn cuts a view's neighbour graph into components.
func (o ViewGraphs) learn(ctx context.Context, form models.Form, view models.View, clusters int) (graph.Sparse, error) {
	const searchLimit = 30
	gram, err := models.Gram(ctx, form, view)
	if err != nil {
		return nil, err
	}
	first := neighbourGraph(gram, o.Neighbours)
	search := graph.Search{Gamma: 1}
	if search.F, _, err = first.Symmetrized().Embed(ctx, clusters, nil); err != nil {
		return nil, err
	}
	var target graph.Target
	if o.Local {
		target.Support = first
	}
	learned, err := search.Run(ctx, target, searchLimit)
	return learned.Symmetrized(), err
}

// neighbourGraph joins each sample to its k nearest, with weights that sum to 1 and fall
// linearly with the squared distance, to 0 at the next one's. Without such a fall they are equal.
func neighbourGraph(gram *mat.Dense, k int) graph.Sparse {
	n, _ := gram.Dims()
	g := make(graph.Sparse, n)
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
			g[i] = append(g[i], graph.Edge{To: j, Weight: weight})
		}
	}
	return g
}
