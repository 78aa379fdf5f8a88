package graphlearn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/models/internal/graph"
	"repro/models/internal/solver"
)

// MVGL minimises Σ_j ‖A_:j − Σ_v w_vj·(S_v)_:j‖² over graphs A that have one component for each
// cluster, and over weights w, one for each view v and sample j, that sum to 1 over the views.
type MVGL struct {
	ViewGraphs `yaml:",inline"`
	Iterations int `yaml:"iterations" min:"1" doc:"The most rounds of fitting the graph and then the weights."`
}

// NewMVGL returns the defaults.
func NewMVGL() *MVGL { return &MVGL{ViewGraphs: ViewGraphs{Local: true}, Iterations: 50} }

// Cluster implements [models.Clusterer].
func (m *MVGL) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	return m.cluster(ctx, m, env, samples, clusters)
}

func (m *MVGL) fuse(ctx context.Context, views []graph.Sparse, clusters int, report *solver.Report) (graph.Sparse, error) {
	const tolerance = 1e-3
	n := len(views[0])
	blend := graph.Build(n, func(i int, dense []float64) {
		for _, view := range views {
			view[i].AddTo(dense, 1/float64(len(views)))
		}
	})
	var fitted graph.Sparse
	search := new(graph.Search)
	previous := math.Inf(1)
	err := report.Iterate(ctx, m.Iterations, func() (stop models.Stop, err error) {
		if fitted, err = m.fit(ctx, search, blend, clusters); err != nil {
			return stop, err
		}
		var loss float64
		blend, loss = reweigh(fitted, views)
		stop = solver.ConvergedIf(math.Abs(loss-previous) <= tolerance*loss+negligibleLoss)
		previous = loss
		return stop, nil
	})
	return fitted.Symmetrized(), err
}

// negligibleLoss ends the iteration when a view is matched exactly, and only rounding changes.
const negligibleLoss = 1e-18

// fit returns the graph of the right number of components that is nearest to the blend without its loops.
func (m *MVGL) fit(ctx context.Context, search *graph.Search, blend graph.Sparse, clusters int) (graph.Sparse, error) {
	const searchLimit = 30
	loopless := filter(blend, func(i int, edge graph.Edge) bool { return edge.To != i })
	f, components, err := loopless.Symmetrized().Embed(ctx, clusters, search.F)
	if err != nil || components >= clusters {
		return loopless, err
	}
	target := graph.Target{Row: func(i int, dense []float64) { loopless[i].AddTo(dense, 1) }}
	if m.Local {
		target.Support = filter(loopless, func(_ int, edge graph.Edge) bool { return edge.Weight > 0 })
	}
	*search = graph.Search{F: f, Gamma: 1}
	return search.Run(ctx, target, searchLimit)
}

func filter(g graph.Sparse, keep func(from int, edge graph.Edge) bool) graph.Sparse {
	kept := make(graph.Sparse, len(g))
	for i, row := range g {
		kept[i] = slices.DeleteFunc(slices.Clone(row), func(edge graph.Edge) bool { return !keep(i, edge) })
	}
	return kept
}

// reweigh blends the views, column by column, to come nearest to the fitted graph.
// It also returns the squared distance that is left.
func reweigh(fitted graph.Sparse, views []graph.Sparse) (blend graph.Sparse, loss float64) {
	n := len(fitted)
	columns := fitted.Transposed()
	losses := make([]float64, n)
	var spare parallel.Scratch[mat.Dense]
	blend = graph.Build(n, func(j int, dense []float64) {
		gaps := spare.Get()
		defer spare.Put(gaps)
		gaps.Reset()
		gaps.ReuseAs(len(views), n)
		for v, view := range views {
			columns[j].AddTo(gaps.RawRowView(v), 1)
			view[j].AddTo(gaps.RawRowView(v), -1)
		}
		gram := linalg.Gram(gaps.T())
		weights := leastAffineCombination(gram)
		for v, view := range views {
			view[j].AddTo(dense, weights.AtVec(v))
		}
		losses[j] = max(0, mat.Inner(weights, gram, weights))
	})
	return blend.Transposed(), floats.Sum(losses)
}

// leastAffineCombination minimises wᵀ·gram·w among the w that sum to 1.
func leastAffineCombination(gram *mat.Dense) *mat.VecDense {
	const ridge = 1e-14
	views, _ := gram.Dims()
	weights := slices.Repeat([]float64{1}, views)
	definite := mat.DenseCopyOf(gram)
	solver.AddRidge(definite, ridge*mat.Trace(gram))
	// Only a zero matrix has no solution, and then equal weights are as good as any.
	if solved, err := linalg.SolveSPD(definite, mat.NewDense(views, 1, weights)); err == nil {
		weights = solved.RawMatrix().Data
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return mat.NewVecDense(views, weights)
}
