package nn

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"repro/internal/formats/array"
	"repro/internal/seed"
	"repro/internal/strictyaml"
	"repro/models"
	"repro/nn/graph"
)

// Scope is a layer's access to the network around it, while it records.
type Scope struct {
	pass    *pass
	kind    string // the layer's type
	ordinal int    // among the layers of that type
	index   int    // of the layer's summary
}

// Graph returns the graph that is being recorded, for constants.
func (s *Scope) Graph() *graph.Graph { return &s.pass.Graph }

// Training reports whether the pass will train, and so should use the statistics of its batch.
func (s *Scope) Training() bool { return s.pass.training }

// Folds reports whether values may rewrite their pending steps into a faster form.
func (s *Scope) Folds() bool { return s.pass.owner.network.Fold }

// Classes returns the number of classes, which the last layer must give a score each.
func (s *Scope) Classes() int { return s.pass.owner.shape.Classes }

// Note tells `repro plan` how the layer is computed, where that is not as it is written.
func (s *Scope) Note(text string) {
	if notes := &s.pass.layers[s.index].Notes; !slices.Contains(*notes, text) {
		*notes = append(*notes, text)
	}
}

// Weight returns matrices that training moves on a manifold. The name must be unique within the layer.
func (s *Scope) Weight(name string, shape graph.Shape, on Manifold, start Init) *graph.Node {
	w := s.declare(name, shape, on, start)
	s.pass.layers[s.index].Weights += shape.Size()
	if on == Frozen || !s.pass.differentiates {
		return s.pass.leaf(w, s.pass.Constant)
	}
	return s.pass.leaf(w, s.pass.Variable)
}

// State returns matrices that are saved with the weights, but change only by [Scope.Update], such as a running mean.
func (s *Scope) State(name string, shape graph.Shape, start Init) *graph.Node {
	w := s.declare(name, shape, nil, start)
	if s.pass.training {
		return s.pass.leaf(w, s.pass.Changing)
	}
	return s.pass.leaf(w, s.pass.Constant)
}

// Update gives a state a new value after each training step. It does nothing in a pass that does not train.
func (s *Scope) Update(state, value *graph.Node) {
	w := s.pass.weightOf(state)
	if w == nil || w.On != nil || value.Shape() != w.Shape {
		panic(graph.ShapeError(fmt.Sprintf("an update needs a state, and a value of its size that is not batched; got %v for %v", value.Shape(), state.Shape())))
	}
	if s.pass.training {
		s.pass.updates = append(s.pass.updates, update{w, value})
	}
}

// Mask returns random numbers that are 1/keep with the probability keep, and otherwise 0.
// They are drawn anew for each step, from the seed, the layer and the step's number.
func (s *Scope) Mask(shape graph.Shape, keep float64) *graph.Node {
	p, stream := s.pass, new(rand.PCG)
	rng, first := rand.New(stream), seed.Derive(p.owner.seed, "mask/"+s.kind, s.ordinal, p.masks)
	p.masks++
	return p.Source(shape, func(data []float64) {
		const spread = 0x9e3779b97f4a7c15 // so that the states of successive steps differ in many bits
		stream.Seed(first, uint64(p.step)*spread)
		for i := range data {
			if data[i] = 0; rng.Float64() < keep {
				data[i] = 1 / keep
			}
		}
	})
}

// Build records layers of the layer's own, which its option of the given key holds.
func (s *Scope) Build(key string, layers Layers, x Value) (Value, error) {
	y, _, err := s.pass.build(layers, x, s.pass.layers[s.index].Depth+1)
	return y, strictyaml.InOption(key, err)
}

// tooLarge is what a scope panics with, so that layers need not check each weight.
type tooLarge struct{ error }

// declare finds a weight of the network, or adds it if the network is being laid out.
func (s *Scope) declare(name string, shape graph.Shape, on Manifold, start Init) *Weight {
	t := s.pass.owner
	name = fmt.Sprint(s.kind, s.ordinal+1, ".", name)
	w := t.weight(name)
	if w == nil && !t.laidOut {
		if t.count += shape.Count(); t.count > array.MaxElements {
			panic(tooLarge{fmt.Errorf("%w: the network would have %.3g weights or more, and the limit is %d; use smaller layers",
				models.ErrUnsuitable, t.count, array.MaxElements)})
		}
		w = &Weight{Name: name, Shape: shape, On: on, start: start, ordinal: s.ordinal}
		t.weights = append(t.weights, w)
	}
	if w == nil || w.Shape != shape || s.pass.leaves[w] != nil {
		panic(graph.ShapeError(fmt.Sprintf("%s must be asked for once in each pass, with the same size", name)))
	}
	return w
}
