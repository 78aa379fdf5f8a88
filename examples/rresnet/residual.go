package main

import (
	"math"

	"repro/models"
	"repro/nn"
	"repro/nn/graph"
	"repro/nn/spd"
)

func init() {
	nn.Register(nn.LayerType{
		Name:    "spd_residual",
		Summary: "Moves each matrix along a learned vector field (RResNet)",
		New:     func() nn.Layer { return &Residual{Metric: "lem"} },
	})
}

// Residual is the layer of Katsman and others (NeurIPS 2023). It takes a step from X along V = Fᵀ·diag(Aλ + b)·F,
// where λ holds the eigenvalues of X, and the orthogonal frame F, A and b are learned.
type Residual struct {
	Metric string `yaml:"metric" enum:"lem,aim" doc:"The log-Euclidean or the affine-invariant metric."`
}

// Reads asks for covariances if the layer comes first.
func (*Residual) Reads() models.Form { return models.Covariance }

// Build records the forward pass.
func (l *Residual) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := spd.From(s, x)
	if err != nil {
		return nil, err
	}
	n := points.Shape().Rows
	start := nn.Uniform(1 / math.Sqrt(float64(n)))
	frame := s.Weight("frame", graph.Matrices(1, n, n), nn.CanonicalStiefel, nn.Orthonormal)
	a := s.Weight("a", graph.Matrices(1, n, n), nn.Euclidean, start)
	b := s.Weight("b", graph.Matrices(1, n, 1), nn.Euclidean, start)
	v := a.Mul(points.Tensor().Eigenvalues()).Add(b).Diag().Congruence(frame.T())
	if l.Metric == "lem" {
		return spd.Exp(s, points.Log().Add(v)), nil
	}
	// With X = LLᵀ, the step of length 1 leads to L·exp(T/‖T‖)·Lᵀ, where T = L⁻¹VL⁻ᵀ.
	factor := points.Tensor().Cholesky()
	t := v.Congruence(factor.InverseLower())
	step := t.Over(t.Dot(t).Entrywise(graph.Power(0.5))).Spectral(graph.Exp)
	return spd.Matrices(s, step.Congruence(factor)), nil
}
