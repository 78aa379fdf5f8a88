package graph

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
)

// Target is what a learned graph should stay close to.
type Target struct {
	// Row adds row i of the target to dense. It is called concurrently. Nil means all zeros.
	Row func(i int, dense []float64)
	// Support, if not nil, has the only edges that may be used. Its weights are ignored.
	Support Sparse
}

// Search looks for the graph S with rows on the simplex that minimises
// ‖S − target‖² + 2γ·tr(FᵀL(S)F), adjusting γ until S has as many components as F has columns.
// Its state carries over from one target to the next.
type Search struct {
	F     *mat.Dense
	Gamma float64
}

// Run returns the graph, not symmetrised, after at most limit ≥ 1 values of γ. The graph
// is the last one tried if none had the right number of components.
func (s *Search) Run(ctx context.Context, target Target, limit int) (g Sparse, err error) {
	_, c := s.F.Dims()
	for range limit {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		g = s.project(target)
		f, components, err := g.Symmetrized().Embed(ctx, c, s.F)
		switch {
		case err != nil:
			return nil, err
		case components < c:
			s.F, s.Gamma = f, min(2*s.Gamma, maxGamma)
		case components > c:
			s.Gamma /= 2
		default:
			s.F = f
			return g, nil
		}
	}
	return g, nil
}

// maxGamma keeps a long search for components that the data lacks from overflowing.
const maxGamma = 1e100

// project sets row i to the simplex projection of target_i − ½γ·‖F_i − F_j‖².
func (s *Search) project(target Target) Sparse {
	n, _ := s.F.Dims()
	return mapRows(n, func(i int, dense []float64) Row {
		if target.Row != nil {
			target.Row(i, dense)
		}
		own := s.F.RawRowView(i)
		score := func(j int) float64 { return dense[j] - s.Gamma/2*linalg.SquaredDistance(own, s.F.RawRowView(j)) }
		if target.Support == nil {
			for j := range dense {
				dense[j] = score(j)
			}
			projectSimplex(dense)
			return compress(dense)
		}
		scores := make([]float64, len(target.Support[i]))
		for k, edge := range target.Support[i] {
			scores[k] = score(edge.To)
		}
		projectSimplex(scores)
		row := compress(scores)
		for k := range row {
			row[k].To = target.Support[i][row[k].To].To
		}
		return row
	})
}
