package lrr

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/cluster"
	"repro/models/internal/solver"
)

// problem is one trial of any of the models that square the errors.
type problem struct {
	samples  models.Samples
	clusters int
	alpha    float64 // 0 until it is chosen
	rank     int     // 0 for no limit
	iterate  bool
}

// solution is what the trials that differ only in their seed have in common.
type solution struct {
	z         factors
	embedding *mat.Dense
	report    solver.Report
}

func (p *problem) cluster(ctx context.Context, env models.Env) ([]int, error) {
	s, err := p.prepare(ctx, env)
	if err != nil {
		return nil, err
	}
	solved, err := p.solve(ctx, s)
	if err != nil {
		return nil, err
	}
	if p.iterate {
		solved.report.Tell(env)
	}
	if kept := p.kept(s); kept < p.clusters && kept != p.rank {
		env.Watch().Note(fmt.Sprintf("the representation has rank %d, below the %d clusters: no more eigenvalues of the kernel exceed alpha", kept, p.clusters))
	}
	env.Watch().Affinity(solved.z.affinity)
	return cluster.Cut(ctx, env, solved.embedding)
}

// kept returns the rank of the exact solution.
func (p *problem) kept(s spectrum) int {
	if p.rank > 0 {
		return min(s.above(p.alpha), p.rank)
	}
	return s.above(p.alpha)
}

// prepare returns as much of the kernel's spectrum as the problem needs, and settles alpha.
func (p *problem) prepare(ctx context.Context, env models.Env) (spectrum, error) {
	n, defaultKept := p.samples.Len(), max(2*p.clusters, p.rank)
	need := p.rank
	if p.iterate {
		need = n
	} else if p.alpha == 0 {
		need = defaultKept + 1
	}
	s, err := leadingPairs(ctx, p.samples, need)
	if err != nil {
		return s, err
	}
	if p.alpha == 0 {
		p.alpha = s.defaultAlpha(p.clusters, defaultKept)
		env.Watch().Note(fmt.Sprintf("alpha %.4g, chosen from the kernel's spectrum", p.alpha))
	}
	if p.alpha >= s.values[0] {
		return s, fmt.Errorf("alpha: %g would make the representation zero; for these samples use a value above 0 and below %.6g, the kernel's largest eigenvalue",
			p.alpha, s.values[0])
	}
	if kept := p.kept(s); kept == len(s.values) && kept != p.rank {
		return leadingPairs(ctx, p.samples, n) // more eigenvalues may exceed alpha
	}
	return s, nil
}

// solve finds Z and the spectral embedding of its graph. Limits on the
// rank that leave the exact solution the same share one result.
func (p *problem) solve(ctx context.Context, s spectrum) (solution, error) {
	stage := fmt.Sprintf("lrr embedding in %d, alpha %x, rank %d of %d", p.clusters, p.alpha, p.kept(s), len(s.values))
	if p.iterate {
		stage += fmt.Sprintf(", admm with rank %d", p.rank)
	}
	return models.Share(ctx, p.samples.Key(), stage, func() (out solution, bytes int64, err error) {
		if p.iterate {
			if out.z, out.report, err = solveADMM(ctx, s, p.alpha, p.rank); err != nil {
				return out, 0, err
			}
		} else {
			out.z = s.shrink(p.alpha, p.kept(s))
		}
		return out.embed(ctx, p.clusters)
	})
}

// embed completes a solution that has its Z, and returns it as [models.Share] wants it.
func (s solution) embed(ctx context.Context, clusters int) (_ solution, bytes int64, err error) {
	if s.embedding, err = cluster.SpectralEmbedding(ctx, s.z.affinity(), clusters); err != nil {
		return s, 0, err
	}
	return s, linalg.Bytes(s.embedding) + 2*linalg.Bytes(s.z.left), nil
}

// factors is the representation Z = left·rightᵀ.
type factors struct {
	left, right *mat.Dense
}

// affinity returns (|Z| + |Z|ᵀ)/2.
func (f factors) affinity() *mat.Dense {
	if f.left == f.right {
		return absolute(linalg.Gram(f.left.T()))
	}
	graph := absolute(linalg.Mul(f.left, f.right.T()))
	linalg.Symmetrize(graph)
	return graph
}

// absolute drops the signs of a's entries, in place.
func absolute(a *mat.Dense) *mat.Dense {
	data := a.RawMatrix().Data
	for i, v := range data {
		data[i] = math.Abs(v)
	}
	return a
}
