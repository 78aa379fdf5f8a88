package grassmann

import (
	"repro/models"
	"repro/nn"
)

func init() {
	nn.Register(nn.LayerType{Name: "basis", Summary: "Passes bases on as they are, for a linear layer that is to read them",
		New: func() nn.Layer { return new(Basis) }})
}

// Basis passes on the bases of the samples, or the factor of projection matrices that have had no OrthMap.
type Basis struct{}

// Reads returns the subspace form.
func (*Basis) Reads() models.Form { return models.Subspace }

// Build records nothing.
func (*Basis) Build(s *nn.Scope, x nn.Value) (nn.Value, error) { return From(s, x) }
