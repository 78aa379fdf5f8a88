package graphlearn

import (
	"context"

	"gonum.org/v1/gonum/blas"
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
	// embed updates each U_v from the operator made of its view's graph, and returns them side by side.
	embed := func(operator func(view graph.Sparse) linalg.Operator) (all *mat.Dense, err error) {
		all = mat.NewDense(n, len(views)*clusters, nil)
		for v, view := range views {
			if _, embeddings[v], err = linalg.LeadingOf(ctx, operator(view), clusters, embeddings[v]); err != nil {
				return nil, err
			}
			all.Slice(0, n, v*clusters, (v+1)*clusters).(*mat.Dense).Copy(embeddings[v])
		}
		return all, nil
	}
	first, err := embed(func(view graph.Sparse) linalg.Operator { return view })
	if err != nil {
		return nil, err
	}
	// Until the first round ends, the consensus is β·Σ U_v·U_vᵀ: dense, but of low rank.
	search := graph.Search{Gamma: 1}
	if search.F, err = graph.Lowest(ctx, lowRank{scale: m.Beta, u: first}, clusters, nil); err != nil {
		return nil, err
	}
	var consensus graph.Sparse
	withConsensus := func(view graph.Sparse) linalg.Operator {
		if consensus == nil {
			return lowRank{view, m.Beta * m.Beta, first}
		}
		return graph.Build(n, func(i int, dense []float64) {
			view[i].AddTo(dense, 1)
			consensus[i].AddTo(dense, m.Beta)
		})
	}
	err = report.Repeat(ctx, m.Iterations, func() error {
		all, err := embed(withConsensus)
		if err != nil {
			return err
		}
		agreement := linalg.Gram(all.T())
		row := func(i int, dense []float64) { linalg.Axpy(m.Beta, agreement.RawRowView(i), dense) }
		directed, err := search.Run(ctx, graph.Target{Row: row}, searchLimit)
		consensus = directed.Symmetrized()
		return err
	})
	return consensus, err
}

// lowRank is the operator base + scale·u·uᵀ. A nil base is zero.
type lowRank struct {
	base  linalg.Operator
	scale float64
	u     *mat.Dense
}

func (l lowRank) Size() int { return l.u.RawMatrix().Rows }

func (l lowRank) Apply(dst, x *mat.Dense) {
	if l.base == nil {
		dst.Zero()
	} else {
		l.base.Apply(dst, x)
	}
	linalg.Gemm(blas.NoTrans, blas.NoTrans, l.scale, l.u.RawMatrix(), linalg.Mul(l.u.T(), x).RawMatrix(), 1, dst.RawMatrix())
}
