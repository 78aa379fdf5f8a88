package spd

import (
	"fmt"
	"math"

	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

func init() {
	nn.Register(nn.LayerType{Name: "spd_mlr", Summary: "A head that scores each class by the side of a hyperplane on the manifold (RMLR)",
		New: func() nn.Layer { return NewMLR() }})
}

// MLR is the Riemannian multinomial logistic regression of Chen and others (NeurIPS 2024), which replaces LogEig and Linear.
// Each class has a point P and a symmetric normal A, and gives the score ⟨ψ(X) − ψ(P), A⟩ in the metric's chart ψ and inner product.
type MLR struct {
	Metric      string `yaml:"metric" enum:"lem,pem,lcm" doc:"The log-Euclidean, power-Euclidean or log-Cholesky metric. lcm uses neither alpha nor beta."`
	Deformation `yaml:",inline"`
}

// NewMLR returns the head with the standard log-Euclidean metric.
func NewMLR() *MLR { return &MLR{Metric: "lem", Deformation: undeformed} }

// Reads returns the covariance form.
func (*MLR) Reads() models.Form { return models.Covariance }

// Build records the scores as a linear layer on ψ(X), with the biases −⟨ψ(P), A⟩.
func (l *MLR) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	n, classes := points.Shape().Rows, s.Classes()
	if points.Shape().Channels > 1 {
		return nil, fmt.Errorf("it needs one matrix for each sample, but gets %v", points.Shape())
	}
	if err := l.fits(n); err != nil {
		return nil, err
	}
	anchors := Matrices(s, s.Weight("points", graph.Matrices(classes, n, n), nn.SPD, nn.Identity))
	// The lower triangle stands for A. With its diagonal halved, it gives half the inner product with a symmetric matrix.
	normals := s.Weight("normals", graph.Matrices(classes, n, n), nn.Euclidean, nn.Uniform(math.Sqrt(6)/float64(n))).Lower(0.5)
	z, anchor := l.chart(l.Metric, points), l.chart(l.Metric, anchors)
	scores := normals.Reshape(1, classes, n*n).Mul(z.Reshape(1, n*n, 1)).Reshape(classes, 1, 1).Sub(normals.Dot(anchor))
	if l.Metric != "lcm" {
		scores = scores.Mix(2*l.Alpha, normals.Trace().Times(z.Trace().Sub(anchor.Trace())), 2*l.Beta)
	}
	return nn.Features{Node: scores.Scale(1/l.power(l.Metric)).Reshape(1, classes, 1)}, nil
}
