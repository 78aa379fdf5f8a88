// Package spdml reduces covariance matrices by a learned projection (SPDML), and classifies
// them by sparse representation with the Stein kernel (RSR).
package spdml

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/graph"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

const maxSamples = 20_000

// Types returns rsr-spdml.
func Types() []models.Type {
	return []models.Type{{
		Name:    "rsr-spdml",
		Summary: "Riemannian sparse representation after SPD manifold learning (Harandi, Salzmann and Hartley, 2014)",
		New:     func() models.Model { return New() },
	}}
}

// RSRSPDML learns an orthonormal W that minimises Σ g_ij·δ(WᵀX_iW, WᵀX_jW), where g is 1 for
// neighbours within a class and −1 for neighbours outside it. It codes a reduced query by the
// reduced training samples, and picks the class whose part of the code explains it best.
type RSRSPDML struct {
	models.OneView `yaml:",inline"`
	Dim            int     `yaml:"dim" min:"0" doc:"The size of the reduced matrices. 0 means two thirds of the features, at most 20."`
	Divergence     string  `yaml:"divergence" enum:"stein,airm" doc:"The δ that the projection is learned with: Stein's, or the squared affine-invariant distance."`
	Within         int     `yaml:"within" min:"0" doc:"The nearest other samples of its class that each sample is drawn to."`
	Between        int     `yaml:"between" min:"0" doc:"The nearest samples of other classes that each sample is pushed from."`
	Ridge          float64 `yaml:"ridge" min:"1e-12" max:"1" doc:"Added to each covariance's diagonal, as a share of its trace."`
	Iterations     int     `yaml:"iterations" min:"0" doc:"The most steps of conjugate gradients, from the principal directions."`
	Beta           float64 `yaml:"beta" above:"0" max:"1e6" doc:"The kernel is exp(−beta·Stein). Multiples of 0.5 make it positive definite."`
	Lambda         float64 `yaml:"lambda" above:"0" max:"1" doc:"The penalty that makes a code sparse."`
}

// New returns the defaults.
func New() *RSRSPDML {
	return &RSRSPDML{Divergence: "stein", Within: 10, Between: 3, Ridge: 1e-3, Iterations: 50, Beta: 0.5, Lambda: 0.01}
}

// Deterministic implements [models.Seedless].
func (*RSRSPDML) Deterministic() bool { return true }

// Accepts implements [models.Model].
func (*RSRSPDML) Accepts() []models.Form { return []models.Form{models.Covariance} }

// Verifies implements [models.Verifier].
func (*RSRSPDML) Verifies() bool { return true }

// Check implements [models.Checker].
func (m *RSRSPDML) Check(shape models.Shape) error {
	view, err := m.PickShape(shape)
	if err != nil {
		return err
	}
	if m.Dim > view.Rows {
		return fmt.Errorf("dim: %d is more than the number of features, %d", m.Dim, view.Rows)
	}
	return input.AtMost(maxSamples, shape, input.TrainLess)
}

// Memory implements [models.Sizer]: the training kernel, and a few sets of reduced matrices.
func (m *RSRSPDML) Memory(shape models.Shape) int64 {
	view, _ := m.PickShape(shape) // Check reports a missing view.
	n, dim := int64(shape.Samples), int64(m.dimension(view.Rows))
	return 8 * n * (n + 9*dim*dim)
}

func (m *RSRSPDML) dimension(features int) int { return cmp.Or(m.Dim, min(20, max(1, 2*features/3))) }

// Fit implements [models.Classifier].
func (m *RSRSPDML) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	view, err := input.TrainingView(ctx, m, train, labels, classes)
	if err != nil {
		return nil, err
	}
	f := &objective{covariances: covariances{view.Items, m.Ridge}, divergence: divergences[m.Divergence]}
	d, _ := view.Items[0].Dims()
	if m.Dim == 0 {
		env.Watch().Note(fmt.Sprintf("dim: %d, from the number of features", m.dimension(d)))
	}
	start, err := principal(view.Items, m.dimension(d))
	if err != nil {
		return nil, err
	}
	if f.pairs, err = m.neighbourGraph(ctx, f.covariances, start, labels); err != nil {
		return nil, err
	}
	w, report, err := solver.Minimize(ctx, f.evaluate, solver.Grassmann, start, m.Iterations)
	if err != nil {
		return nil, err
	}
	report.Tell(env)
	return &predictor{options: *m, env: env, reader: input.Reader{OneView: m.OneView, Trained: train.Shape(classes)}, w: w, training: f.covariances, labels: labels}, nil
}

// principal returns the leading eigenvectors of the sum of the covariances, each scaled to trace 1.
func principal(items []*mat.Dense, dim int) (*mat.Dense, error) {
	d, _ := items[0].Dims()
	sum := mat.NewDense(d, d, nil)
	for _, x := range items {
		scale := 1 / max(mat.Trace(x), leastTrace)
		for i := range d {
			linalg.Axpy(scale, x.RawRowView(i), sum.RawRowView(i))
		}
	}
	_, vectors, err := linalg.Leading(sum, dim)
	return vectors, err
}

// neighbourGraph returns (g + gᵀ)/2. Neighbours are found among the matrices as w reduces them,
// since each pair costs a factorisation.
func (m *RSRSPDML) neighbourGraph(ctx context.Context, c covariances, w *mat.Dense, labels []int) (graph.Sparse, error) {
	points, err := c.reduce(ctx, w)
	if err != nil {
		return nil, err
	}
	all, err := gallery.Pairwise(ctx, len(points), closeness(points, points))
	if err != nil {
		return nil, err
	}
	found, err := gallery.ClassNeighbours(ctx, labels, m.Within, m.Between, gallery.Rows(all))
	if err != nil {
		return nil, err
	}
	return graph.Build(len(found), func(i int, dense []float64) {
		for _, j := range found[i].Within {
			dense[j] = 1
		}
		for _, j := range found[i].Between {
			dense[j] = -1
		}
	}).Symmetrized(), nil
}
