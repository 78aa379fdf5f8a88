package grassmann

import (
	"repro/models"
	"repro/nn"
)

func init() {
	nn.Register(nn.LayerType{Name: "projmap", Summary: "The projection matrix of each basis (GrNet)", New: func() nn.Layer { return new(ProjMap) }})
}

// ProjMap is Eq. 5 of the GrNet paper, X → XXᵀ.
type ProjMap struct{}

// Reads returns the subspace form.
func (*ProjMap) Reads() models.Form { return models.Subspace }

// Build records XXᵀ.
func (*ProjMap) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	if s.Folds() {
		s.Note("kept as its factor")
	}
	return points.Project(), nil
}
