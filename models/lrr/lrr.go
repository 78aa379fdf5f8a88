// Package lrr clusters by low-rank representation: on Grassmann manifolds, on their products, and of plain vectors.
//
// With Δ the sum of the views' projection kernels, or of their linear kernels if the samples are
// vectors, [GLRR], [PGLRR] and [PGMFLRR] minimise
//
//	f(Z) = ½·tr((I − Z)ᵀ·Δ·(I − Z)) + α·‖Z‖_*
//
// and cut the graph (|Z| + |Z|ᵀ)/2 by spectral clustering. For Δ = Q·diag(σ)·Qᵀ the minimiser is
// Z = Q·diag(max(1 − α/σ, 0))·Qᵀ, and under a limit on the rank only the largest σ are kept.
// [LRR] does not square the samples' errors, and has to iterate.
//
// The zero value of each model holds its defaults.
package lrr

import (
	"cmp"
	"context"
	"fmt"

	"repro/models"
	"repro/models/internal/input"
)

// Types returns lrr, g-lrr, pg-lrr and pg-mflrr.
func Types() []models.Type {
	return []models.Type{{
		Name:    "lrr",
		Summary: "Low-rank representation of vectors, with an error term that lets whole samples be outliers (Liu, Lin and Yu, 2010)",
		New:     func() models.Model { return &LRR{} },
	}, {
		Name:    "g-lrr",
		Summary: "Low-rank representation of one view on a Grassmann manifold (Wang, Hu, Gao, Sun and Yin, 2014)",
		New:     func() models.Model { return &GLRR{} },
	}, {
		Name:    "pg-lrr",
		Summary: "Low-rank representation of all views on a product of Grassmann manifolds (Wang, Hu, Gao, Sun and Yin, 2016)",
		New:     func() models.Model { return &PGLRR{} },
	}, {
		Name:    "pg-mflrr",
		Summary: "PG-LRR with the representation factorised to a limited rank (Guo, Sun, Gao, Hu and Yin, 2020)",
		New:     func() models.Model { return &PGMFLRR{Solver: Exact} },
	}}
}

// The most samples that the models take. Memory grows with their square, and time with up to their cube.
const (
	maxSamples       = 20000
	maxADMMSamples   = 3000
	maxRobustSamples = 5000
)

// PGLRR is low-rank representation on the product of all views' manifolds.
type PGLRR struct {
	Alpha float64 `yaml:"alpha" min:"0" doc:"The weight of the nuclear norm: eigenvalues of the kernel up to it are dropped. 0 chooses it from their spectrum, to keep two for each cluster."`
}

// Accepts implements [models.Model].
func (*PGLRR) Accepts() []models.Form { return []models.Form{models.Subspace, models.Vector} }

// Check implements [models.Checker].
func (*PGLRR) Check(shape models.Shape) error {
	return input.AtMost(maxSamples, shape, input.Subsample)
}

// Memory implements [models.Sizer].
func (*PGLRR) Memory(shape models.Shape) int64 {
	const matrices = 6 // a view's kernel, the sum, and four in the eigendecomposition
	return matrices * 8 * int64(shape.Samples) * int64(shape.Samples)
}

// Cluster implements [models.Clusterer].
func (m *PGLRR) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	if err := input.Clustering(ctx, m, samples, clusters); err != nil {
		return nil, err
	}
	p := problem{samples: samples, clusters: clusters, alpha: m.Alpha}
	return p.cluster(ctx, env)
}

// GLRR is [PGLRR] on a single view.
type GLRR struct {
	PGLRR          `yaml:",inline"`
	models.OneView `yaml:",inline"`
}

// Check implements [models.Checker].
func (m *GLRR) Check(shape models.Shape) error {
	if err := m.OneView.Check(shape); err != nil {
		return err
	}
	return m.PGLRR.Check(shape)
}

// Cluster implements [models.Clusterer].
func (m *GLRR) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	if err := input.Clustering(ctx, m, samples, clusters); err != nil {
		return nil, err
	}
	view, err := m.Pick(samples)
	if err != nil {
		return nil, err
	}
	samples.Views = []models.View{view}
	p := problem{samples: samples, clusters: clusters, alpha: m.Alpha}
	return p.cluster(ctx, env)
}

// Solver is a way to minimise PG-MFLRR's objective.
type Solver string

// The solvers.
const (
	// Exact takes the global minimum from the kernel's eigenvectors.
	Exact Solver = "exact"
	// ADMM approaches the same minimum by the alternating direction method of multipliers.
	ADMM Solver = "admm"
)

// PGMFLRR is [PGLRR] with Z = U·M·Vᵀ, where U and V have Rank orthonormal columns.
type PGMFLRR struct {
	PGLRR  `yaml:",inline"`
	Rank   int    `yaml:"rank" min:"0" doc:"The largest rank of the representation. 0 means the number of clusters."`
	Solver Solver `yaml:"solver" enum:"exact,admm" doc:"exact gives the global minimum in closed form; admm iterates towards it."`
}

// Check implements [models.Checker].
func (m *PGMFLRR) Check(shape models.Shape) error {
	if m.Solver == ADMM {
		return input.AtMost(maxADMMSamples, shape, fmt.Sprintf("use the solver %s", Exact))
	}
	return m.PGLRR.Check(shape)
}

// Cluster implements [models.Clusterer].
func (m *PGMFLRR) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	options := *m
	options.Solver = cmp.Or(m.Solver, Exact)
	if err := input.Clustering(ctx, &options, samples, clusters); err != nil {
		return nil, err
	}
	rank := min(cmp.Or(m.Rank, clusters), samples.Len())
	p := problem{samples: samples, clusters: clusters, alpha: m.Alpha, rank: rank, iterate: m.Solver == ADMM}
	return p.cluster(ctx, env)
}
