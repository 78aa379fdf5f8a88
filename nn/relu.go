package nn

import (
	"math"

	"repro/nn/graph"
)

func init() {
	Register(LayerType{Name: "relu", Summary: "Sets negative features to zero", New: func() Layer { return new(ReLU) }})
}

// ReLU sets negative features to zero, as between two linear layers.
type ReLU struct{}

// Build records max(x, 0).
func (*ReLU) Build(_ *Scope, x Value) (Value, error) {
	return Features{FeaturesOf(x).Entrywise(graph.Clamp(0, math.Inf(1)))}, nil
}
