package spd_test

import (
	"testing"

	"repro/models"
	"repro/nn"
	"repro/nn/graph"
	"repro/nn/nntest"
	"repro/nn/spd"
)

// shift has an SPD weight for each of two channels, and leaves an exponential and a power pending.
type shift struct{}

func (*shift) Reads() models.Form { return models.Covariance }

func (*shift) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := spd.From(s, x)
	if err != nil {
		return nil, err
	}
	n := x.Shape().Rows
	bias := s.Weight("bias", graph.Matrices(2, n, n), nn.SPD, nn.Identity)
	centre := s.State("mean", graph.Matrices(1, n, n), nn.Filled(0))
	if s.Training() {
		mean := points.Log().Detach().MeanOverSamples()
		s.Update(centre, centre.Mix(0.9, mean, 0.1))
	}
	return spd.Exp(s, points.Power(0.5).Log().Sub(centre).Add(bias.Spectral(graph.Log))).Power(2), nil
}

func init() { nn.Register(nn.LayerType{Name: "shift", New: func() nn.Layer { return new(shift) }}) }

func TestLayers(t *testing.T) {
	first, second, log := &spd.BiMap{Size: 6}, &spd.BiMap{Size: 4, Canonical: true}, &spd.LogEig{}
	idle, busy := &spd.ReEig{Threshold: 1e-4}, &spd.ReEig{Threshold: 0.5}
	for name, layers := range map[string]nn.Layers{
		"idle ReEig":       {first, idle, second, idle, log},
		"busy ReEig":       {first, busy, second, idle, log},
		"ReEig and LogEig": {busy, log},
		"no LogEig":        {first, busy},
		"exp and log":      {first, &shift{}, log},
		"exp and a map":    {&shift{}, idle, second, log},
	} {
		t.Run(name, func(t *testing.T) { nntest.Run(t, append(layers, &nn.Linear{})...) })
	}
}

func TestWeightsOnManifoldsWithEveryOptimizer(t *testing.T) {
	for _, optimizer := range []string{nn.Momentum, nn.Adam, nn.AMSGrad} {
		t.Run(optimizer, func(t *testing.T) {
			n := nn.New(&spd.BiMap{Size: 3, Canonical: true}, &shift{}, &spd.LogEig{}, &nn.Linear{})
			n.Optimizer, n.Conditioning = optimizer, nn.Conditioning{}
			nntest.RunOn(t, n, nntest.Data{Rows: 7, Cols: 7, Views: 1})
		})
	}
}
