package gda

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/grassmann"
	"repro/models/internal/solver"
)

// GGDA keeps neighbours of one class together and pushes those of different classes apart. With W_w
// and W_b for those two graphs, D for degrees and L for a Laplacian, A holds the leading solutions of
//
//	K(L_b + β·W_w)K·a = λ(K·D_w·K + ridge·I)·a.
type GGDA struct {
	Expansion  `yaml:",inline"`
	Neighbours int     `yaml:"neighbours" min:"1" doc:"The nearest samples, within its class and outside it, that each sample is joined to."`
	Beta       float64 `yaml:"beta" min:"0" max:"1e6" doc:"The weight of the graph within classes."`
	Dim        int     `yaml:"dim" min:"0" doc:"The dimension of the embedding. 0 means the number of classes."`
}

// NewGGDA returns the defaults.
func NewGGDA() *GGDA {
	return &GGDA{Expansion: Expansion{Landmarks: defaultLandmarks}, Neighbours: 10, Beta: 100}
}

// Check implements [models.Checker].
func (m *GGDA) Check(shape models.Shape) error {
	if size := min(shape.Samples, m.Landmarks); m.Dim > size {
		return fmt.Errorf("dim: %d is more than the %d training samples that the embedding is built on", m.Dim, size)
	}
	return m.Expansion.Check(shape)
}

// Fit implements [models.Classifier].
func (m *GGDA) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	return m.fit(ctx, env, m, train, labels, classes)
}

func (m *GGDA) directions(ctx context.Context, p problem) (*mat.Dense, error) {
	const ridgeShare = 1e-8
	n, landmarks := p.kernel.Dims()
	neighbours, err := gallery.ClassNeighbours(ctx, p.labels, m.Neighbours, m.Neighbours, func(lo, hi int) (*mat.Dense, error) {
		if landmarks == n {
			return gallery.Rows(p.kernel)(lo, hi)
		}
		return grassmann.CrossKernel(ctx, p.bases[lo:hi], p.bases)
	})
	if err != nil {
		return nil, err
	}
	joined := gallery.Join(neighbours)
	work := mat.NewDense(n, landmarks, nil)
	parallel.For(n, func(i int) { // row i of (L_b + β·W_w)·K
		row := work.RawRowView(i)
		for _, j := range joined[i].Within {
			linalg.Axpy(m.Beta, p.kernel.RawRowView(j), row)
		}
		for _, j := range joined[i].Between {
			linalg.Axpy(-1, p.kernel.RawRowView(j), row)
		}
		linalg.Axpy(float64(len(joined[i].Between)), p.kernel.RawRowView(i), row)
	})
	gain := linalg.Mul(p.kernel.T(), work)

	work.Copy(p.kernel)
	for i := range n {
		linalg.Scale(math.Sqrt(float64(len(joined[i].Within))), work.RawRowView(i))
	}
	constraint := linalg.Gram(work)
	m.regularise(constraint, ridgeShare)
	return solver.Generalized(ctx, gain, constraint, min(cmp.Or(m.Dim, p.classes), landmarks))
}
