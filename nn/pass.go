package nn

import (
	"fmt"

	"repro/internal/strictyaml"
	"repro/nn/graph"
)

// mode says what a pass is recorded for.
type mode struct {
	training       bool // layers use batch statistics and dropout
	differentiates bool // weights get gradients
	probes         bool // and so does the input
}

// pass is one recording of a network.
type pass struct {
	graph.Graph
	mode
	owner *Trained

	input, logits *graph.Node
	last          Value // what the last layer reads
	leaves        map[*Weight]*graph.Node
	updates       []update
	products      []product
	head          head // the last linear layer
	layers        []LayerSummary
	ordinals      map[string]int
	masks         int

	// above says whether no sample has an eigenvalue below a threshold. The pass is right only for
	// samples that give the answers that it was recorded with.
	above   func(threshold float64) bool
	answers map[float64]bool

	step    int // of the training, for masks
	version int // of the weights that the constants were computed from
	batch   []graph.Sample
}

// update is the next value of a state.
type update struct {
	state *Weight
	value *graph.Node
}

// record builds all layers. The caller then keeps the results that it needs.
func (t *Trained) record(m mode, above func(float64) bool) (*pass, error) {
	p := &pass{mode: m, owner: t, above: above, leaves: map[*Weight]*graph.Node{}, ordinals: map[string]int{}, answers: map[float64]bool{}}
	view := t.shape.Views[0]
	p.input = p.Input(len(t.shape.Views), view.Rows, view.Cols, m.probes)
	layers := t.network.Layers
	scores, last, err := p.build(layers, Samples{t.shape.Form, p}, 0)
	if err == nil && (scores.Shape() != graph.Shape{Channels: 1, Rows: t.shape.Classes, Cols: 1, Batched: true}) {
		err = strictyaml.InOption(layerTypes.EntryName(layers, len(layers)-1), fmt.Errorf(
			"the last layer gives %s of %v, and not a score for each of the %d classes; end with a head such as linear", scores.Kind(), scores.Shape(), t.shape.Classes))
	}
	if err != nil {
		return nil, strictyaml.InOption("layers", err)
	}
	p.logits, p.last = scores.Tensor(), last
	return p, nil
}

// build records a list of layers. It returns the output of the last, and its input.
func (p *pass) build(layers Layers, x Value, depth int) (out, in Value, err error) {
	for i, layer := range layers {
		kind := layerTypes.Name(layer)
		s := &Scope{p, kind, p.ordinals[kind], len(p.layers)}
		p.ordinals[kind]++
		p.layers = append(p.layers, LayerSummary{Name: kind, Depth: depth})
		in = x
		if x, err = buildLayer(layer, s, x); err != nil {
			return nil, nil, strictyaml.InOption(layerTypes.EntryName(layers, i), err)
		}
		p.layers[s.index].Kind, p.layers[s.index].Shape = x.Kind(), x.Shape()
	}
	return x, in, nil
}

func buildLayer(layer Layer, s *Scope, x Value) (y Value, err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case graph.ShapeError:
			err = fault
		case tooLarge:
			err = fault.error
		default:
			panic(fault)
		}
	}()
	return layer.Build(s, x)
}

func (p *pass) leaf(w *Weight, add func(graph.Shape, []float64) *graph.Node) *graph.Node {
	p.leaves[w] = add(w.Shape, w.Data)
	return p.leaves[w]
}

// weightOf returns the weight that a node is the leaf of, or nil.
func (p *pass) weightOf(node *graph.Node) *Weight {
	for w, leaf := range p.leaves {
		if leaf == node {
			return w
		}
	}
	return nil
}

// keepForTraining keeps the logits and the new states, and any further results.
func (p *pass) keepForTraining(more ...*graph.Node) {
	for _, u := range p.updates {
		more = append(more, u.value)
	}
	p.Keep(append(more, p.logits)...)
}

// suits reports whether the pass is right for other samples.
func (p *pass) suits(above func(float64) bool) bool {
	for threshold, answer := range p.answers {
		if above(threshold) != answer {
			return false
		}
	}
	return true
}

// run computes the results for the samples with the given indices.
func (p *pass) run(in *input, indices []int) {
	p.batch = p.batch[:0]
	for _, i := range indices {
		p.batch = append(p.batch, in.samples[i*in.channels:][:in.channels]...)
	}
	p.Forward(p.batch)
	clear(p.batch) // an idle pass must not keep the caller's matrices alive
}
