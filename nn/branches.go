package nn

import (
	"errors"

	"repro/models"
	"repro/nn/graph"
)

func init() {
	Register(LayerType{Name: "branches", Summary: "Gives its input to two lists of layers, and joins their features",
		New: func() Layer { return new(Branches) }})
}

// Branches gives its input to two lists of layers, and sets their features one after the other.
// An empty list passes the input on. For more than two, put branches in a branch.
type Branches struct {
	Left  Layers `yaml:"left" doc:"The layers of the first branch."`
	Right Layers `yaml:"right" doc:"The layers of the second branch. Default: none, which passes the input on."`
}

// Validate refuses a first branch without layers.
func (l *Branches) Validate() error {
	if len(l.Left) == 0 {
		return errors.New("left: the first branch needs layers")
	}
	return nil
}

// Reads returns the form that the first branch reads.
func (l *Branches) Reads() models.Form { return l.Left.Reads() }

// Build records both branches.
func (l *Branches) Build(s *Scope, x Value) (Value, error) {
	left, err := s.Build("left", l.Left, x)
	if err != nil {
		return nil, err
	}
	right, err := s.Build("right", l.Right, x)
	if err != nil {
		return nil, err
	}
	column := func(y Value) *graph.Node {
		features := FeaturesOf(y)
		return features.Reshape(1, features.Shape().Size(), 1)
	}
	return Features{graph.Join(graph.Rows, column(left), column(right))}, nil
}
