package grassmann

import (
	"repro/models"
	"repro/nn"
)

func init() {
	nn.Register(nn.LayerType{Name: "reorth", Summary: "Makes each basis orthonormal by QR (GrNet)", New: func() nn.Layer { return new(ReOrth) }})
}

// ReOrth is Eq. 4 of the GrNet paper: the Q of X = QR.
type ReOrth struct{}

// Reads returns the subspace form.
func (*ReOrth) Reads() models.Form { return models.Subspace }

// Build records the QR decomposition.
func (*ReOrth) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	return points.Orthonormalize(), nil
}
