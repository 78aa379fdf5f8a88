package spd

import (
	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

func init() {
	nn.Register(nn.LayerType{Name: "spd_bn", Summary: "Moves the batch's Riemannian mean to a learned matrix (SPDNetBN)",
		New: func() nn.Layer { return new(BatchNorm) }})
}

// BatchNorm is the layer of Brooks and others (NeurIPS 2019): X → B^½·M^−½·X·M^−½·B^½,
// where M is the mean of the batch and the bias B is learned.
type BatchNorm struct{}

// Reads returns the covariance form.
func (*BatchNorm) Reads() models.Form { return models.Covariance }

// Build records the two congruences as one.
func (*BatchNorm) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	mean := s.Running("mean", karcherStep(points.Tensor()), nn.Identity, geodesic)
	bias := s.Weight("bias", mean.Shape(), nn.SPD, nn.Identity)
	return points.Congruence(bias.Spectral(graph.Power(0.5)).Mul(mean.Spectral(graph.Power(-0.5)))), nil
}
