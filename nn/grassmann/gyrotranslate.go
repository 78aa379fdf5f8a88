package grassmann

import (
	"cmp"
	"fmt"
	"math"

	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

func init() {
	nn.Register(nn.LayerType{Name: "gyro_translate", Summary: "Turns each subspace by a learned rotation (GyroGr)",
		New: func() nn.Layer { return &GyroTranslate{Gyration: Cayley()} }})
}

// GyroTranslate is the layer of GyroGr (Nguyen and Yang, ICML 2023): X → R(B)·X, with a free tangent B for each channel.
type GyroTranslate struct {
	Channels int `yaml:"channels,omitempty" min:"1" max:"4096" doc:"The number of rotations, each of which reads the one input channel. Default: one for each input channel."`
	Gyration `yaml:",inline"`
}

// Reads returns the subspace form.
func (*GyroTranslate) Reads() models.Form { return models.Subspace }

// Build records the rotations.
func (l *GyroTranslate) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	in := points.Shape()
	channels := cmp.Or(l.Channels, in.Channels)
	if in.Channels > 1 && channels != in.Channels {
		return nil, fmt.Errorf("channels: the layer gets %d channels, and has one rotation for each; leave channels out", in.Channels)
	}
	shape, err := tangentShape(channels, in)
	if err != nil {
		return nil, err
	}
	b := s.Weight("b", shape, nn.Euclidean, nn.Uniform(math.Sqrt(6/shape.Count())))
	return points.Rotate(channels, func(x *graph.Node) *graph.Node { return l.rotate(b, x) }), nil
}
