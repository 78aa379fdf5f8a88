package graphlearn

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/graph"
	"repro/models/internal/solver"
)

// MCGC alternates between an embedding U_v of each view, the leading eigenvectors of S_v + β·S,
// and the consensus S: the graph with one component for each cluster that is nearest to β·Σ_v U_v·U_vᵀ.
type MCGC struct {
	ViewGraphs `yaml:",inline"`
	Beta       float64 `yaml:"beta" above:"0" max:"1e6" doc:"The weight of agreement between the views."`
	Iterations int     `yaml:"iterations" min:"1" doc:"The rounds of updating the embeddings and then the consensus; all of them run."`
}

// NewMCGC returns the defaults.
func NewMCGC() *MCGC { return &MCGC{ViewGraphs: ViewGraphs{Local: true}, Beta: 0.6, Iterations: 5} }

// Cluster implements [models.Clusterer].
func (m *MCGC) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	return m.cluster(ctx, m, env, samples, clusters)
}

func (m *MCGC) fuse(ctx context.Context, views []graph.Sparse, clusters int, report *solver.Report) (graph.Sparse, error) {
	const searchLimit = 50
	n := len(views[0])
	embeddings := make([]*mat.Dense, len(views))
	agreement := outerProduct{scale: m.Beta, u: mat.NewDense(n, len(views)*clusters, nil)}
	embed := func(operator func(view graph.Sparse) linalg.Operator) (err error) {
		for v, view := range views {
			if _, embeddings[v], err = linalg.LeadingOf(ctx, operator(view), clusters, embeddings[v]); err != nil {
				return err
			}
			agreement.u.Slice(0, n, v*clusters, (v+1)*clusters).(*mat.Dense).Copy(embeddings[v])
		}
		return nil
	}
	if err := embed(func(view graph.Sparse) linalg.Operator { return view }); err != nil {
		return nil, err
	}
	f, err := graph.Lowest(ctx, agreement, clusters, nil)
	if err != nil {
		return nil, err
	}
	search := graph.Search{F: f, Gamma: 1}

	var learned graph.Sparse
	var consensus linalg.Operator = outerProduct{m.Beta, mat.DenseCopyOf(agreement.u)}
	err = report.Iterate(ctx, m.Iterations, func() (models.Stop, error) {
		if err := embed(func(view graph.Sparse) linalg.Operator { return &weightedSum{view, m.Beta, consensus} }); err != nil {
			return solver.Continue, err
		}
		target := linalg.Gram(agreement.u.T())
		row := func(i int, dense []float64) { linalg.Axpy(m.Beta, target.RawRowView(i), dense) }
		directed, err := search.Run(ctx, graph.Target{Row: row}, searchLimit)
		learned = directed.Symmetrized()
		consensus = learned
		return solver.Continue, err
	})
	return learned, err
}

// outerProduct is the operator scale·u·uᵀ.
type outerProduct struct {
	scale float64
	u     *mat.Dense
}

func (o outerProduct) Size() int { return o.u.RawMatrix().Rows }

func (o outerProduct) Apply(dst, x *mat.Dense) {
	dst.Scale(o.scale, linalg.Mul(o.u, linalg.Mul(o.u.T(), x)))
}

// weightedSum is the operator Sparse + weight·second.
type weightedSum struct {
	graph.Sparse
	weight float64
	second linalg.Operator
}

func (s *weightedSum) Apply(dst, x *mat.Dense) {
	rows, cols := x.Dims()
	part := mat.NewDense(rows, cols, nil)
	s.Sparse.Apply(part, x)
	s.second.Apply(dst, x)
	dst.Scale(s.weight, dst)
	dst.Add(dst, part)
}
