package grassmann

import (
	"repro/models"
	"repro/nn"
)

func init() {
	nn.Register(nn.LayerType{Name: "gyro_bn", Summary: "Normalises the mean and variance of each channel's subspaces (GyroBN)",
		New: func() nn.Layer { return &GyroBN{Cayley()} }})
}

// GyroBN is the batch normalisation of Chen, Song, Wu and Sebe (ICLR 2025). It turns the batch's mean to the origin,
// rescales the tangents there, and turns the origin to a learned bias.
//
// Only the exact rotation really centres the batch. The Cayley form turns the other way, and about twice as far.
type GyroBN struct {
	Gyration `yaml:",inline"`
}

// Reads returns the subspace form.
func (*GyroBN) Reads() models.Form { return models.Subspace }

// Build records the three steps. The mean is one step of Karcher's method from the batch's first sample.
func (l *GyroBN) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	shape, err := tangentShape(points.Shape().Channels, points.Shape())
	if err != nil {
		return nil, err
	}
	basis := points.Basis()
	first := basis.FirstSample()
	mean := s.Running("mean", Exp(first, Log(first, basis).MeanOverSamples()), nn.Identity, geodesic)
	centred := l.rotate(originLog(mean).Scale(-1), basis)
	scaled := l.rotateOrigin(originLog(centred).Times(s.Rescaling(squaredDistance(mean, basis).MeanOverSamples())))
	return Orthonormal(s, l.rotate(s.Weight("b", shape, nn.Euclidean, nn.Filled(0)), scaled)), nil
}
