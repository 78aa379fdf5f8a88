// Package network is the model type network: any list of the registered layers. Its options are an [nn.Network].
package network

import (
	"repro/models"
	"repro/nn"
	_ "repro/nn/grassmann" // its layers
	_ "repro/nn/spd"       // its layers
)

// Types returns the model type network.
func Types() []models.Type {
	return []models.Type{{
		Name:    "network",
		Summary: "A network of your own, from a list of layers",
		New:     func() models.Model { return nn.New() },
		Load:    nn.LoadPredictor,
	}}
}
