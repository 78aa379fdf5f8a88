package nn

import (
	"repro/internal/strictyaml"
	"repro/models"
	"repro/nn/graph"
)

// Layer is a struct of options, with the tags that a model has.
type Layer interface {
	// Build records the forward pass. It is called several times, for training and for prediction, and
	// must ask for the same weights each time. It must not change the options.
	Build(s *Scope, x Value) (Value, error)
}

// Reader is a Layer that chooses the form of the samples if it comes first. Other layers get vectors.
type Reader interface {
	Reads() models.Form
}

// LayerType is a kind of layer, as experiment files name it. Its New returns a pointer to the default options.
type LayerType = strictyaml.Kind[Layer]

var layerTypes = strictyaml.NewUnion[Layer]("layer")

// Register makes a layer available to experiment files and saved networks. It panics if the name is taken.
func Register(t LayerType) { layerTypes.Register(t) }

// LayerTypes returns the registered layers, sorted by name.
func LayerTypes() []LayerType { return layerTypes.Kinds() }

// Layers is a list of layers, each of which reads the value of the one before.
type Layers []Layer

// MarshalYAML writes each layer under its registered name.
func (l Layers) MarshalYAML() (any, error) { return strictyaml.Plain([]Layer(l)), nil }

// Value is what one layer hands to the next: a batch of matrices of some kind.
type Value interface {
	// Kind names the matrices in the plural, such as "subspaces".
	Kind() string
	Shape() graph.Shape
	// Tensor records any pending steps, and returns exactly what the layers so far compute.
	Tensor() *graph.Node
}

// Featurer is a Value that a linear layer should read in another form than its tensor.
type Featurer interface {
	Features() *graph.Node
}

// FeaturesOf returns the numbers that stand for a value in a linear layer or an embedding.
func FeaturesOf(x Value) *graph.Node {
	if featurer, ok := x.(Featurer); ok {
		return featurer.Features()
	}
	return x.Tensor()
}

// Features is a Value of plain numbers.
type Features struct{ *graph.Node }

// Kind returns "features".
func (Features) Kind() string { return "features" }

// Tensor returns the node.
func (f Features) Tensor() *graph.Node { return f.Node }

// Symmetric is a Value of symmetric matrices that lie on no manifold, such as logarithms.
type Symmetric struct{ *graph.Node }

// Kind returns "symmetric matrices".
func (Symmetric) Kind() string { return "symmetric matrices" }

// Tensor returns the node.
func (s Symmetric) Tensor() *graph.Node { return s.Node }

// Features returns the packed upper triangles.
func (s Symmetric) Features() *graph.Node { return s.Pack() }
