package graphlearn

import (
	"context"
	"fmt"

	"repro/models"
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

// Deterministic implements [models.Seedless].
func (ViewGraphs) Deterministic() bool { return true }

// Accepts implements [models.Model].
func (ViewGraphs) Accepts() []models.Form {
	return []models.Form{models.Subspace, models.Vector, models.Graph}
}

// Check implements [models.Checker].
func (o ViewGraphs) Check(shape models.Shape) error {
	if err := graph.CheckViews(shape, o.Neighbours); err != nil {
		return err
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
		return graph.Given(samples)
	}
	if o.Neighbours == 0 {
		var note string
		o.Neighbours, note = graph.UsualNeighbours(samples.Len(), clusters)
		report.Notef("%s", note)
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

// learn cuts a view's neighbour graph into components.
func (o ViewGraphs) learn(ctx context.Context, form models.Form, view models.View, clusters int) (graph.Sparse, error) {
	const searchLimit = 30
	gram, err := models.Gram(ctx, form, view)
	if err != nil {
		return nil, err
	}
	first := graph.Neighbours(gram, o.Neighbours)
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
