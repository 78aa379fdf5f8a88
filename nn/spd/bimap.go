package spd

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

func init() {
	nn.Register(nn.LayerType{Name: "bimap", Summary: "Maps each matrix to a smaller one by learned orthonormal rows (SPDNet)",
		New: func() nn.Layer { return new(BiMap) }})
}

// BiMap is X → WXWᵀ, where W has orthonormal rows, random at first. All channels share it.
type BiMap struct {
	Size      int  `yaml:"size,omitempty" min:"1" doc:"The size of the output. It must be given."`
	Canonical bool `yaml:"canonical" doc:"Follow the gradient of the canonical metric, as the networks after SPDNet do, and not the tangent projection."`
}

// Validate asks for the size.
func (l *BiMap) Validate() error {
	if l.Size == 0 {
		return errors.New("size: give the size of the output, as in bimap: {size: 30}")
	}
	return nil
}

// Reads returns the covariance form.
func (*BiMap) Reads() models.Form { return models.Covariance }

// Build records WXWᵀ.
func (l *BiMap) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	in, on := points.Shape().Rows, nn.Stiefel
	if l.Size > in {
		return nil, fmt.Errorf("size: the layer gets %d dimensions, so it cannot map to %d; use at most %d", in, l.Size, in)
	}
	if l.Canonical {
		on = nn.CanonicalStiefel
	}
	start := func(w *mat.Dense, d nn.Draw) { nn.FillOrthonormal(w, d.Env.Rand("initialisation", d.Layer)) }
	return points.Map(s.Weight("w", graph.Matrices(1, l.Size, in), on, start)), nil
}
