package grassmann

import (
	"fmt"

	"repro/models"
	"repro/nn"
)

func init() {
	nn.Register(nn.LayerType{Name: "projpool", Summary: "Averages 2×2 patches of each projection matrix, or several channels (GrNet, GyroGr)",
		New: func() nn.Layer { return new(ProjPool) }})
}

// ProjPool is Eq. 6 of the GrNet paper: a mean of entries of projection matrices. An odd size first gets
// a row and a column of zeros in front.
//
// Given bases, it puts ProjMap before the mean and OrthMap after it, and so returns bases, as GyroGr's pooling does.
type ProjPool struct {
	Across int `yaml:"across,omitempty" min:"2" doc:"Average each run of so many channels. Default: average 2×2 patches within each matrix, which halves its size."`
}

// Reads returns the subspace form.
func (*ProjPool) Reads() models.Form { return models.Subspace }

// Build records the mean.
func (l *ProjPool) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	if projections, ok := x.(Projections); ok {
		projections.factor.scope = s
		return l.pool(projections)
	}
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	pooled, err := l.pool(points.Project())
	if err != nil {
		return nil, err
	}
	return new(OrthMap).Build(s, pooled)
}

func (l *ProjPool) pool(p Projections) (nn.Value, error) {
	switch channels := p.Shape().Channels; {
	case l.Across == 0:
		return p.PoolWithin(), nil
	case channels%l.Across != 0:
		return nil, fmt.Errorf("across: the layer gets %d channels, which is no multiple of %d", channels, l.Across)
	}
	return p.PoolAcross(l.Across), nil
}
