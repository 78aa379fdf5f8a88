// Package lcrsr clusters multi-view samples by latent complete row space recovery.
package lcrsr

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/cluster"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

// maxSubspaces limits the order of the kernels, whose square roots need all their eigenvectors.
const maxSubspaces = 5000

// Types returns lcrsr.
func Types() []models.Type {
	return []models.Type{{
		Name:    "lcrsr",
		Summary: "Latent complete row space recovery for multi-view subspace clustering (IEEE TIP, 2020)",
		New:     func() models.Model { return New() },
	}}
}

// LCRSR finds the orthonormal n×r matrix R, and sparse errors E_v, that minimise
//
//	Σ_v ‖(X_v − E_v)(I − RRᵀ)‖ + λ·Σ_v ‖E_v‖₁,
//
// and runs k-means on the rows of R. The columns of X_v are the samples, scaled to length 1.
// For subspaces they are the columns of the projection kernel's symmetric square root.
type LCRSR struct {
	Rank       int     `yaml:"rank" min:"0" doc:"The dimension of the shared row space. 0 means the number of clusters."`
	Lambda     float64 `yaml:"lambda" above:"0" doc:"The penalty on sparse errors. From 1 upwards there are none."`
	Iterations int     `yaml:"iterations" min:"1" doc:"The most rounds."`
}

// New returns the defaults.
func New() *LCRSR { return &LCRSR{Lambda: 0.01, Iterations: 50} }

// Accepts implements [models.Model].
func (*LCRSR) Accepts() []models.Form { return []models.Form{models.Subspace, models.Vector} }

// Check implements [models.Checker].
func (m *LCRSR) Check(shape models.Shape) error {
	if limit := largestRank(shape); m.Rank > limit {
		return fmt.Errorf("rank: %d is more than the %d dimensions that the samples can span", m.Rank, limit)
	}
	if shape.Form == models.Subspace {
		return input.AtMost(maxSubspaces, shape, input.Subsample)
	}
	return nil
}

// Memory implements [models.Sizer].
func (*LCRSR) Memory(shape models.Shape) int64 {
	return 8 * 5 * int64(shape.Samples) * int64(features(shape))
}

// features returns the number of features of all views together.
func features(shape models.Shape) int {
	if shape.Form == models.Subspace {
		return shape.Samples * len(shape.Views)
	}
	return input.Features(shape)
}

func largestRank(shape models.Shape) int { return min(shape.Samples, features(shape)) }

type outcome struct {
	rows   *mat.Dense
	report solver.Report
}

// Cluster implements [models.Clusterer].
func (m *LCRSR) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	const restarts = 10
	if err := input.Clustering(ctx, m, samples, clusters); err != nil {
		return nil, err
	}
	resolved := *m
	if m.Rank == 0 {
		resolved.Rank = min(clusters, largestRank(samples.Shape(clusters)))
	}
	stage := fmt.Sprintf("%#v of %s", resolved, samples.Form)
	out, err := models.Share(ctx, samples.Key(), stage, func() (out outcome, bytes int64, err error) {
		out.rows, err = resolved.rowSpace(ctx, samples, &out.report)
		return out, 8 * int64(samples.Len()*resolved.Rank), err
	})
	if err != nil {
		return nil, err
	}
	out.report.Tell(env)
	env.Watch().Affinity(func() *mat.Dense {
		projector := linalg.Gram(out.rows.T())
		projector.Apply(func(_, _ int, x float64) float64 { return math.Abs(x) }, projector)
		return projector
	})
	return cluster.KMeans(ctx, out.rows, clusters, restarts, env.Rand("k-means"))
}
