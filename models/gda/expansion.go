package gda

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/grassmann"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

const (
	defaultLandmarks = 4000
	maxSamples       = 50_000
)

// Expansion holds the options for writing an embedding in terms of training samples.
type Expansion struct {
	models.OneView `yaml:",inline"`
	Ridge          float64 `yaml:"ridge" min:"0" doc:"Added to the diagonal on the right of the eigenproblem. 0 means a small share of that diagonal's mean."`
	Landmarks      int     `yaml:"landmarks" min:"1" max:"20000" doc:"The most training samples that the embedding is built on. All of them still train it."`
}

// Deterministic implements [models.Seedless].
func (Expansion) Deterministic() bool { return true }

// Accepts implements [models.Model].
func (Expansion) Accepts() []models.Form { return []models.Form{models.Subspace} }

// Verifies implements [models.Verifier].
func (Expansion) Verifies() bool { return true }

// Check implements [models.Checker].
func (e Expansion) Check(shape models.Shape) error {
	return cmp.Or(e.OneView.Check(shape), input.AtMost(maxSamples, shape, input.TrainLess))
}

// Memory implements [models.Sizer].
func (e Expansion) Memory(shape models.Shape) int64 {
	n, m := int64(shape.Samples), int64(min(shape.Samples, e.Landmarks))
	return 8 * (2*n*m + 6*m*m)
}

// problem is a training set, with its kernel values against the landmarks.
type problem struct {
	bases   []*mat.Dense
	kernel  *mat.Dense
	labels  []int
	classes int
}

type analysis interface {
	input.SingleView
	// directions returns A, with a row for each landmark.
	directions(ctx context.Context, p problem) (*mat.Dense, error)
}

func (e Expansion) fit(ctx context.Context, env models.Env, m analysis, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	view, err := input.TrainingView(ctx, m, train, labels, classes)
	if err != nil {
		return nil, err
	}
	p := &predictor{reader: input.Reader{OneView: e.OneView, Trained: train.Shape(classes)}, landmarks: view.Items, labels: labels}
	var kernel *mat.Dense
	if len(labels) <= e.Landmarks {
		kernel, err = models.Gram(ctx, models.Subspace, view)
	} else {
		env.Watch().Note(fmt.Sprintf("the embedding is built on %d of the %d training samples; raise landmarks to use all", e.Landmarks, len(labels)))
		p.landmarks = e.spread(view.Items, labels, classes)
		kernel, err = grassmann.CrossKernel(ctx, view.Items, p.landmarks)
	}
	if err != nil {
		return nil, err
	}
	p.directions, err = m.directions(ctx, problem{view.Items, kernel, labels, classes})
	if errors.Is(err, linalg.ErrNotPositiveDefinite) {
		return nil, fmt.Errorf("ridge: %g is too small for this kernel; raise it, or leave it out", e.Ridge)
	} else if err != nil {
		return nil, err
	}
	p.train = linalg.Mul(kernel, p.directions)
	return p, nil
}

// spread picks landmarks evenly from the samples in order of class, so that each class gets its share.
func (e Expansion) spread(bases []*mat.Dense, labels []int, classes int) []*mat.Dense {
	order := slices.Concat(gallery.Members(labels, classes)...)
	landmarks := make([]*mat.Dense, e.Landmarks)
	for k := range landmarks {
		landmarks[k] = bases[order[(2*k+1)*len(order)/(2*len(landmarks))]]
	}
	return landmarks
}

// regularise adds the ridge to a scatter matrix, or by default a share of its mean eigenvalue.
func (e Expansion) regularise(scatter *mat.Dense, share float64) {
	const least = 1e-9 // for classes of one sample, or of identical ones, which have no scatter
	mean := mat.Trace(scatter) / float64(scatter.RawMatrix().Rows)
	solver.AddRidge(scatter, cmp.Or(e.Ridge, max(share*mean, least)))
}
