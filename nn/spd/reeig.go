package spd

import (
	"repro/models"
	"repro/nn"
)

func init() {
	nn.Register(nn.LayerType{Name: "reeig", Summary: "Raises each eigenvalue to a threshold (SPDNet)",
		New: func() nn.Layer { return &ReEig{Threshold: 1e-4} }})
}

// ReEig raises eigenvalues to a threshold.
type ReEig struct {
	Threshold float64 `yaml:"threshold" above:"0" doc:"The least eigenvalue that the layer lets through."`
}

// Reads returns the covariance form.
func (*ReEig) Reads() models.Form { return models.Covariance }

// Build records U·max(Λ, threshold)·Uᵀ.
func (l *ReEig) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	return points.Floor(l.Threshold), nil
}
