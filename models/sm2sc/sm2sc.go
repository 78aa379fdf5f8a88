// Package sm2sc is split multiplicative multi-view subspace clustering.
package sm2sc

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/cluster"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

const maxSamples = 5000

// Types returns sm2sc.
func Types() []models.Type {
	return []models.Type{{
		Name:    "sm2sc",
		Summary: "Split multiplicative multi-view subspace clustering (Yang, Xu, Zhang, Cao and Huang, 2019)",
		New:     func() models.Model { return New() },
	}}
}

// SM2SC ties each view's self-representation Z_v to the entrywise product of a shared C and the
// view's own D_v, and pushes C towards one block for each cluster. It lowers
//
//	Σ_v [½‖X_v − X_v·Z_v‖² + ½λ₁‖Z_v − C∘D_v‖² + ½λ₂‖D_v‖²] + λ₃·tr(FᵀL(C)F),
//
// where the samples X_v have length 1, F is orthonormal, and L is the Laplacian.
type SM2SC struct {
	Lambda1    float64 `yaml:"lambda1" min:"1e-9" max:"1e9" doc:"The weight that ties each view's representation to the shared one."`
	Lambda2    float64 `yaml:"lambda2" above:"0" max:"1e9" doc:"The penalty on each view's own factor."`
	Lambda3    float64 `yaml:"lambda3" min:"0" max:"1e9" doc:"The weight of the block structure."`
	Tau1       float64 `yaml:"tau1" min:"0" doc:"Added to the denominator in the update of the shared factor."`
	Tau2       float64 `yaml:"tau2" min:"0" max:"10" doc:"The least entry of the shared factor, off its diagonal."`
	Iterations int     `yaml:"iterations" min:"1" doc:"The most rounds. The authors stop at 10, well before convergence."`
}

// New returns the defaults.
func New() *SM2SC { return &SM2SC{Lambda1: 10, Lambda2: 0.2, Lambda3: 0.4, Tau1: 0.01, Iterations: 10} }

// Accepts implements [models.Model].
func (*SM2SC) Accepts() []models.Form { return []models.Form{models.Subspace, models.Vector} }

// Check implements [models.Checker].
func (*SM2SC) Check(shape models.Shape) error {
	return input.AtMost(maxSamples, shape, input.Subsample)
}

// Memory implements [models.Sizer].
func (*SM2SC) Memory(shape models.Shape) int64 {
	n := int64(shape.Samples)
	return 8 * n * n * int64(4*len(shape.Views)+5)
}

type outcome struct {
	affinity, embedding *mat.Dense
	report              solver.Report
}

// Cluster implements [models.Clusterer].
func (m *SM2SC) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	if err := input.Clustering(ctx, m, samples, clusters); err != nil {
		return nil, err
	}
	stage := fmt.Sprintf("%#v of %s into %d", m, samples.Form, clusters)
	out, err := models.Share(ctx, samples.Key(), stage, func() (out outcome, bytes int64, err error) {
		f, err := m.factorize(ctx, samples, clusters, &out.report)
		if err != nil {
			return out, 0, err
		}
		out.affinity = sharpen(f.meanProduct())
		if out.embedding, err = cluster.SpectralEmbedding(ctx, out.affinity, clusters); err != nil {
			return out, 0, err
		}
		f.placeIsolated(out.embedding, &out.report)
		return out, linalg.Bytes(out.affinity), nil
	})
	if err != nil {
		return nil, err
	}
	out.report.Tell(env)
	env.Watch().Affinity(func() *mat.Dense { return mat.DenseCopyOf(out.affinity) })
	return cluster.Cut(ctx, env, out.embedding)
}

// sharpen scales each row of a symmetric matrix to a largest entry of about 1, and adds the transpose.
func sharpen(a *mat.Dense) *mat.Dense {
	for i := range a.RawMatrix().Rows {
		row := a.RawRowView(i)
		linalg.Scale(2/(slices.Max(row)+1e-5), row)
	}
	linalg.Symmetrize(a)
	return a
}

// placeIsolated embeds each sample that C leaves without edges among those that represent it in the Z_v.
// The method tends to cut off the first samples, one for each cluster, whose labels would otherwise be arbitrary.
func (s *factors) placeIsolated(embedding *mat.Dense, report *solver.Report) {
	n, _ := embedding.Dims()
	connected := mat.DenseCopyOf(embedding)
	isolated := 0
	for i := range n {
		if slices.Max(s.c.RawRowView(i)) > 0 {
			continue
		}
		isolated++
		place := embedding.RawRowView(i)
		for _, v := range s.views {
			for j := range n {
				linalg.Axpy(math.Abs(v.z.At(i, j))+math.Abs(v.z.At(j, i)), connected.RawRowView(j), place)
			}
		}
		if length := floats.Norm(place, 2); length > 0 {
			linalg.Scale(1/length, place)
		}
	}
	if isolated > n/2 && isolated > s.clusters {
		report.Notef("the shared graph leaves %d of %d samples without edges; lower lambda3", isolated, n)
	}
}
