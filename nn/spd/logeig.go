package spd

import (
	"repro/models"
	"repro/nn"
)

func init() {
	nn.Register(nn.LayerType{Name: "logeig", Summary: "The logarithm of each matrix, which leaves the manifold (SPDNet)",
		New: func() nn.Layer { return new(LogEig) }})
}

// LogEig is the matrix logarithm.
type LogEig struct{}

// Reads returns the covariance form.
func (*LogEig) Reads() models.Form { return models.Covariance }

// Build records U·log(Λ)·Uᵀ.
func (*LogEig) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	return nn.Symmetric{Node: points.Log()}, nil
}
