package spd

import (
	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

func init() {
	nn.Register(nn.LayerType{Name: "lie_bn", Summary: "Normalises the batch's mean and variance under a chosen metric (LieBN)",
		New: func() nn.Layer { return NewLieBN() }})
}

// LieBN is the batch normalisation of Chen, Song, Liu and Sebe (ICLR 2024). Each metric makes the matrices a Lie group,
// in which the layer moves the batch's mean to the identity, rescales the deviations, and moves the identity to a learned bias.
type LieBN struct {
	Metric      string `yaml:"metric" enum:"aim,lem,lcm" doc:"The affine-invariant, log-Euclidean or log-Cholesky metric."`
	Deformation `yaml:",inline"`
}

// NewLieBN returns the layer with the standard affine-invariant metric.
func NewLieBN() *LieBN { return &LieBN{Metric: "aim", Deformation: undeformed} }

// Reads returns the covariance form.
func (*LieBN) Reads() models.Form { return models.Covariance }

// Build records the normalisation in the metric's chart, and the way back.
func (l *LieBN) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	n := points.Shape().Rows
	if err := l.fits(n); err != nil {
		return nil, err
	}
	z := l.chart(l.Metric, points)
	bias := l.chart(l.Metric, Matrices(s, s.Weight("bias", graph.Matrices(1, n, n), nn.SPD, nn.Identity)))
	if l.Metric == "aim" {
		centred := z.Congruence(s.Running("mean", karcherStep(z), nn.Identity, geodesic).Cholesky().InverseLower())
		logs := centred.Eigenvalues().Entrywise(graph.Log)
		scaled := centred.Pow(l.rescaling(s, logs.Dot(logs), logs.Sum(graph.Rows)))
		return Matrices(s, scaled).Congruence(bias.Cholesky()).Power(1 / l.Theta), nil
	}
	// The running mean starts at I, as the authors' does, although the neutral element of these charts is 0.
	centred := z.Sub(s.Running("mean", meanOfAll(z), nn.Identity, nn.Straight))
	z = centred.Times(l.rescaling(s, centred.Dot(centred), centred.Trace())).Add(bias)
	if l.Metric == "lem" {
		return Exp(s, z), nil
	}
	factor := onDiagonal(z, graph.Exp)
	return Matrices(s, factor.Mul(factor.T())).Power(1 / l.Theta), nil
}

// rescaling takes each deviation's sum of squares, and its trace.
func (l *LieBN) rescaling(s *nn.Scope, squares, trace *graph.Node) *graph.Node {
	theta := l.power(l.Metric)
	return s.Rescaling(meanOfAll(squares.Mix(l.Alpha, trace.Times(trace), l.Beta)).Scale(1 / (theta * theta)))
}
