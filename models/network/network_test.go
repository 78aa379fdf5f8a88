package network

import (
	"testing"

	"repro/models/modeltest"
	"repro/nn"
	"repro/nn/grassmann"
	"repro/nn/spd"
)

func TestConformance(t *testing.T) {
	for name, layers := range map[string]nn.Layers{
		"subspaces":   {&grassmann.ProjMap{}, &nn.Dropout{Rate: 0.1}, &nn.Linear{}},
		"covariances": {&spd.LogEig{}, &nn.Linear{Bias: true}},
		"vectors":     {&nn.Linear{}},
	} {
		t.Run(name, func(t *testing.T) {
			n := nn.New(layers...)
			n.Epochs = 20
			modeltest.Run(t, n)
			modeltest.RunRefusals(t, n)
		})
	}
}
