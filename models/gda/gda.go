// Package gda holds discriminant analyses with the projection kernel. Each embeds a subspace as
// Aᵀk, where k holds its kernel values against training samples, and classifies by the nearest
// neighbour. They differ in the generalised eigenproblem that gives A.
package gda

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/solver"
)

// Types returns gda and ggda.
func Types() []models.Type {
	return []models.Type{
		{
			Name:    "gda",
			Summary: "Grassmann discriminant analysis (Hamm and Lee, 2008)",
			New:     func() models.Model { return NewGDA() },
		},
		{
			Name:    "ggda",
			Summary: "Graph-embedding Grassmann discriminant analysis (Harandi, Sanderson, Shirazi and Lovell, 2011)",
			New:     func() models.Model { return NewGGDA() },
		},
	}
}

// GDA is Fisher's discriminant analysis of the kernel's rows: A holds the leading solutions of
// S_b·a = λ(S_w + ridge·I)·a, one fewer than there are classes.
type GDA struct {
	Expansion `yaml:",inline"`
}

// NewGDA returns the defaults.
func NewGDA() *GDA { return &GDA{Expansion{Landmarks: defaultLandmarks}} }

// Fit implements [models.Classifier].
func (m *GDA) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	return m.fit(ctx, env, m, train, labels, classes)
}

func (m *GDA) directions(ctx context.Context, p problem) (*mat.Dense, error) {
	const ridgeShare = 1e-3
	n, landmarks := p.kernel.Dims()
	members := gallery.Members(p.labels, p.classes)
	centred := mat.DenseCopyOf(p.kernel)
	means := mat.NewDense(len(members), landmarks, nil)
	overall := make([]float64, landmarks)
	for c, class := range members {
		mean := means.RawRowView(c)
		for _, i := range class {
			linalg.Axpy(1/float64(len(class)), p.kernel.RawRowView(i), mean)
		}
		for _, i := range class {
			floats.Sub(centred.RawRowView(i), mean)
		}
		linalg.Axpy(float64(len(class))/float64(n), mean, overall)
	}
	// S_b is meansᵀ·means once each row is centred and weighted.
	for c, class := range members {
		floats.Sub(means.RawRowView(c), overall)
		linalg.Scale(math.Sqrt(float64(len(class))), means.RawRowView(c))
	}
	within := linalg.Gram(centred)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.regularise(within, ridgeShare)
	return solver.GeneralizedLowRank(linalg.Transposed(means), within, max(1, len(members)-1))
}
