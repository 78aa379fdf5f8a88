package lrr

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/cluster"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

// LRR is the Euclidean low-rank representation. With the samples in the columns of X, it minimises
//
//	‖Z‖_* + α·Σᵢ‖Eᵢ‖₂  where X = X·Z + E.
type LRR struct {
	Alpha float64 `yaml:"alpha" min:"0" doc:"The weight of the errors: a larger one gives the representation a higher rank. 0 chooses it from the spectrum, to keep about two directions for each cluster."`
	View  string  `yaml:"view" doc:"The one view to read. Default: all, side by side."`
}

// Accepts implements [models.Model].
func (*LRR) Accepts() []models.Form { return []models.Form{models.Vector} }

// Check implements [models.Checker].
func (m *LRR) Check(shape models.Shape) error {
	if err := (models.OneView{View: m.View}).Check(shape); err != nil {
		return err
	}
	return input.AtMost(maxRobustSamples, shape, input.Subsample)
}

// Memory implements [models.Sizer].
func (*LRR) Memory(shape models.Shape) int64 {
	const iterates = 8 // of n×rank
	return new(PGLRR).Memory(shape) + iterates*8*int64(shape.Samples)*int64(largestRank(shape))
}

func largestRank(shape models.Shape) int { return min(shape.Samples, input.Features(shape)) }

// Cluster implements [models.Clusterer].
func (m *LRR) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	if err := input.Clustering(ctx, m, samples, clusters); err != nil {
		return nil, err
	}
	samples, err := input.Narrow(samples, m.View)
	if err != nil {
		return nil, err
	}
	stage := fmt.Sprintf("robust lrr embedding in %d, alpha %x", clusters, m.Alpha)
	solved, err := models.Share(ctx, samples.Key(), stage, func() (solution, int64, error) {
		out, err := m.solve(ctx, samples, clusters)
		if err != nil {
			return out, 0, err
		}
		return out.embed(ctx, clusters)
	})
	if err != nil {
		return nil, err
	}
	solved.report.Tell(env)
	env.Watch().Affinity(solved.z.affinity)
	return cluster.Cut(ctx, env, solved.embedding)
}

// solve finds Z. It lies in the row space of X, so the inner products of the samples are all that it needs.
func (m *LRR) solve(ctx context.Context, samples models.Samples, clusters int) (out solution, err error) {
	s, err := leadingPairs(ctx, samples, max(largestRank(samples.Shape(clusters)), 2*clusters+1))
	if err != nil {
		return out, err
	}
	n, rank := samples.Len(), s.above(0)
	span := spectrum{s.values[:rank], mat.DenseCopyOf(s.vectors.Slice(0, n, 0, rank))}
	least, err := span.leastErrorWeight()
	if err != nil {
		return out, err
	}
	alpha := m.Alpha
	if alpha == 0 {
		alpha = max(span.errorWeight(s.defaultAlpha(clusters, 2*clusters)), 2*least)
		out.report.Notef("alpha %.4g, chosen from the samples' spectrum", alpha)
	}
	if alpha <= least {
		return out, fmt.Errorf("alpha: %g would make the representation zero; for these samples use a value above %.6g", alpha, least)
	}
	split := newSplitting(span, alpha)
	if err := out.report.Iterate(ctx, splittingIterations, func() (models.Stop, error) { return split.step(ctx) }); err != nil {
		return out, err
	}
	if split.rank < clusters {
		out.report.Notef("the representation has rank %d, below the %d clusters; the samples have rank %d, which a larger alpha approaches", split.rank, clusters, rank)
	}
	out.z = factors{span.vectors, split.kept}
	return out, nil
}

// errorWeight returns the α at which LRR would keep the eigenvalues above a threshold, if all samples
// had errors of one length ε. For then α·‖e‖ pulls as (α/2ε)·‖e‖² does, whose threshold is ε/α.
func (s spectrum) errorWeight(threshold float64) float64 {
	n, _ := s.vectors.Dims()
	squares := 0.0 // of all errors, divided by the threshold
	for _, value := range s.values {
		squares += min(value/threshold, threshold/value)
	}
	return math.Sqrt(squares/float64(n)) / math.Sqrt(threshold)
}

// leastErrorWeight returns the α up to which Z = 0 is the minimum: 1/‖XᵀX̂‖₂, where X̂ has columns of length 1.
func (s spectrum) leastErrorWeight() (float64, error) {
	relative, pulls := s.relative(), mat.DenseCopyOf(s.vectors)
	solver.ScaleColumns(pulls, relative)
	for i := range pulls.RawMatrix().Rows {
		pull := pulls.RawRowView(i)
		if square := linalg.Dot(pull, s.vectors.RawRowView(i)); square > 0 {
			linalg.Scale(1/math.Sqrt(square), pull)
		}
	}
	top, _, err := linalg.Leading(linalg.Gram(pulls), 1)
	if err != nil {
		return 0, err
	}
	return 1 / math.Sqrt(top[0]) / math.Sqrt(s.values[0]), nil
}

// relative returns the eigenvalues as shares of the largest, which keeps their products in range.
func (s spectrum) relative() []float64 {
	shares := slices.Clone(s.values)
	for i := range shares {
		shares[i] /= s.values[0]
	}
	return shares
}
