// Package pml is projection metric learning, with a bounded objective.
package pml

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/grassmann"
	"repro/models/internal/input"
	"repro/models/internal/mapping"
	"repro/models/internal/solver"
)

// Types returns pml.
func Types() []models.Type {
	return []models.Type{{
		Name:    "pml",
		Summary: "Projection metric learning (Huang, Wang, Shan and Chen, 2015), with a bounded objective",
		New:     func() models.Model { return New() },
	}}
}

// PML learns a linear map W that lowers the mean squared projection distance between the images
// of subspaces of one class, less Alpha times that between classes. It classifies by the nearest image.
//
// The paper lowers tr(P(S_w − α·S_b)P) for P = WWᵀ instead, a stand-in for the same aim that has no lower bound.
type PML struct {
	models.OneView `yaml:",inline"`
	mapping.Target `yaml:",inline"`
	Alpha          float64 `yaml:"alpha" min:"0" max:"1e6" doc:"The weight of the distances between classes. Well below 1, mapping everything to one subspace wins."`
	Iterations     int     `yaml:"iterations" min:"0" doc:"The most steps of conjugate gradients, from the principal directions."`
}

// New returns the defaults.
func New() *PML { return &PML{Alpha: 1, Iterations: 10} }

// Deterministic implements [models.Seedless].
func (*PML) Deterministic() bool { return true }

// Accepts implements [models.Model].
func (*PML) Accepts() []models.Form { return []models.Form{models.Subspace} }

// Verifies implements [models.Verifier].
func (*PML) Verifies() bool { return true }

// Check implements [models.Checker].
func (m *PML) Check(shape models.Shape) error {
	view, err := m.PickShape(shape)
	if err != nil {
		return err
	}
	return m.Fits(shape.Samples, view)
}

// Memory implements [models.Sizer].
func (m *PML) Memory(shape models.Shape) int64 {
	view, _ := m.PickShape(shape) // Check reports a missing view.
	return mapping.Memory(shape.Samples, view) + gallery.Memory(shape.Samples)
}

// Fit implements [models.Classifier].
func (m *PML) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	view, err := input.TrainingView(ctx, m, train, labels, classes)
	if err != nil {
		return nil, err
	}
	f := newObjective(view.Items, labels, classes, m.Alpha)
	d, q := view.Items[0].Dims()
	start, err := f.bases.Principal(m.Dimension(env, d, q))
	if err != nil {
		return nil, err
	}
	w, report, err := solver.Minimize(ctx, f.evaluate, solver.Euclidean, start, m.Iterations)
	if err != nil {
		return nil, err
	}
	report.Tell(env)
	learned, err := mapping.NewLearned(ctx, m.OneView, w, train, labels, classes)
	if err != nil {
		return nil, err
	}
	return predictor{learned}, nil
}

type predictor struct{ *mapping.Learned }

func (p predictor) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	queries, err := p.Images(ctx, samples)
	if err != nil {
		return nil, err
	}
	return gallery.Nearest(ctx, len(queries), p.Labels, func(lo, hi int) (*mat.Dense, error) {
		return grassmann.CrossKernel(ctx, queries[lo:hi], p.Train)
	})
}

func (p predictor) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	images, err := p.Images(ctx, samples)
	if err != nil {
		return nil, err
	}
	return grassmann.Kernel(ctx, images)
}
