package nn

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/nn/graph"
)

func init() {
	Register(LayerType{Name: "linear", Summary: "A linear map of all entries of all channels; as the last layer, a score for each class",
		New: func() Layer { return new(Linear) }})
}

// Linear is a linear map of all of a sample's features. Its zero value is the head of GrNet and SPDNet.
type Linear struct {
	Size    int  `yaml:"size,omitempty" min:"1" doc:"The number of outputs. Default: one for each class."`
	Bias    bool `yaml:"bias" doc:"Add a learned number to each output."`
	Uniform bool `yaml:"uniform" doc:"Start the weights within ±1/√entries, as PyTorch does, and not at 0.01·N(0, 1)."`
	Full    bool `yaml:"full" doc:"Read every entry of a symmetric matrix, and not its packed triangle. That takes twice the weights, and only Adam and its variants can tell."`
}

// Build records Wᵀx + b.
func (l *Linear) Build(s *Scope, x Value) (Value, error) {
	features := FeaturesOf
	if l.Full {
		features = Value.Tensor
	}
	in, size := features(x), l.Size
	start := func(w *mat.Dense, d Draw) {
		rng := d.Rand()
		if l.Size == 0 && d.Layer == 0 {
			rng = d.Env.Rand("initialisation") // the stream that GrNet's and SPDNet's stored scores come from
		}
		fill(w, func() float64 { return 0.01 * rng.NormFloat64() })
	}
	startBias := Filled(0)
	if l.Uniform {
		start = Uniform(1 / math.Sqrt(x.Shape().Count()))
		startBias = start
	}
	if size == 0 {
		size = s.Classes()
	}
	if in.Shape().Size() < x.Shape().Size() {
		s.Note("reads packed triangles")
	}
	h := head{in: in, weight: s.Weight("weight", graph.Matrices(1, in.Shape().Size(), size), Euclidean, start)}
	h.out = in.Dense(h.weight)
	if l.Bias {
		h.bias = s.Weight("bias", graph.Matrices(1, size, 1), Euclidean, startBias)
		h.out = h.out.Add(h.bias)
	}
	s.pass.head = h
	return Features{h.out}, nil
}

// head is what a linear layer has recorded. The bias may be nil.
type head struct{ in, weight, bias, out *graph.Node }
