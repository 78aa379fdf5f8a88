// Package graph records a computation on batches of matrices, replays it, and differentiates it.
//
// A [Node] stands for a matrix in each channel, and, if it is batched, for each sample too. Its
// methods compute nothing: they record a primitive and return the node of its result.
//
//	whitener := mean.Cholesky().InverseLower()
//	y := x.Congruence(whitener).Spectral(graph.Log)
//
// Operands broadcast. One that has a single channel serves all the channels of the other, one that is
// not batched serves all samples, and in entrywise arithmetic a single row or column repeats too.
// A method panics with a [ShapeError] if its operands do not fit, which package nn reports as an
// error in the layer that called it.
//
// Each primitive has one backward pass, so code that uses them needs none. The passes are exact
// where eigenvalues tie. After [Graph.Keep] has named the results, a graph runs for batches of any size.
// It allocates nothing once it has seen a batch as large, and its results do not depend on the
// number of cores. A graph is not safe for concurrent use.
package graph

import (
	"slices"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/nn/internal/flat"
)

// Graph is a recorded computation. The zero value is empty and ready.
type Graph struct {
	recorded []*Node
	needed   []*Node // by the results, in the order of recording
	batch    []Sample
	samples  int
	fresh    bool // whether the nodes that depend on constants alone are up to date
	idle     map[Shape][][]float64
	channels int // of the input
}

// Node is a value in a graph. Its numbers are laid out as channels × rows × columns × samples, so a
// product with a weight takes all samples at once, and neighbouring samples fill a vector register.
type Node struct {
	graph  *Graph
	shape  Shape
	inputs []*Node

	// forward fills data from the data of the inputs. A leaf has none.
	forward func()
	// backward overwrites each of targets that is not nil with the gradient by that input.
	backward func()
	targets  [][]float64

	data, gradient []float64
	borrows        bool // data belongs to the caller or to another node
	constant       bool // data changes only after Graph.Refresh
	variable       bool // a gradient flows into it
	uses           int
	extra          int // numbers that the primitive keeps for each sample, beyond its result

	transposeOf *Node // so that a product can read that in place
	outerOf     *Node // so that Dense can make the packed outer products itself
	detachedOf  *Node
	eigenpairs  *Node // shared by all the functions of its eigenvalues
	isInput     bool
	isSource    bool
	descends    bool // whether its backward pass honours the descent of its first input
	descent     *Descent
}

// Shape returns the node's size.
func (x *Node) Shape() Shape { return x.shape }

// Graph returns the graph that the node belongs to.
func (x *Node) Graph() *Graph { return x.graph }

// Data returns the node's numbers after [Graph.Forward], in the layout that [Node] describes.
func (x *Node) Data() []float64 { return x.data }

// Gradient returns a variable's gradient after [Graph.Backward], or nil if the result does not depend on it.
// The caller may overwrite it.
func (x *Node) Gradient() []float64 { return x.gradient }

// Uses returns how often the results of [Graph.Keep], and the nodes that they need, read the node.
func (x *Node) Uses() int { return x.uses }

// IsFixed reports whether each sample's value depends on that sample and on constants alone, and so
// is the same in every batch and at every step.
func (x *Node) IsFixed() bool {
	fixed := map[*Node]bool{}
	for _, y := range x.graph.recorded {
		fixed[y] = y.constant || y.shape.Batched && !y.isSource && !slices.ContainsFunc(y.inputs, func(x *Node) bool { return !fixed[x] })
	}
	return fixed[x]
}

// samples returns the length of the node's last axis.
func (x *Node) samples() int {
	if x.shape.Batched {
		return x.graph.samples
	}
	return 1
}

// record adds a node that is computed from the inputs. The caller sets its two passes.
func (g *Graph) record(shape Shape, inputs ...*Node) *Node {
	require(min(shape.Channels, shape.Rows, shape.Cols) > 0, "the result would have the size %v", shape)
	y := &Node{graph: g, shape: shape, inputs: inputs, targets: make([][]float64, len(inputs)), constant: !shape.Batched}
	for _, x := range inputs {
		require(x.graph == g, "an operand belongs to another graph")
		y.constant, y.variable = y.constant && x.constant, y.variable || x.variable
	}
	g.recorded = append(g.recorded, y)
	return y
}

// Keep names the results. Only the nodes that they need will be computed.
func (g *Graph) Keep(results ...*Node) {
	for _, x := range g.recorded {
		x.uses, x.gradient = 0, nil
	}
	for _, x := range results {
		x.uses++
	}
	g.needed, g.fresh, g.idle = nil, false, map[Shape][][]float64{}
	for _, y := range slices.Backward(g.recorded) {
		if y.uses > 0 {
			g.needed = append(g.needed, y)
			for _, x := range y.inputs {
				x.uses++
			}
		}
	}
	slices.Reverse(g.needed)
}

// Refresh says that the data of constants has changed.
func (g *Graph) Refresh() { g.fresh = false }

// Forward computes the results for a batch, in which each sample's channels follow each other.
func (g *Graph) Forward(batch []Sample) {
	g.batch, g.samples = batch, len(batch)/max(g.channels, 1)
	for _, y := range g.needed {
		if y.forward == nil || y.constant && g.fresh {
			continue
		}
		if !y.borrows {
			flat.Resize(&y.data, y.shape.Size()*y.samples())
		}
		y.forward()
	}
	g.batch, g.fresh = nil, true
}

// Backward finds the gradient of a loss by each variable, given its gradient by one result.
func (g *Graph) Backward(result *Node, gradient []float64) {
	for _, x := range g.needed {
		g.release(x, &x.gradient)
	}
	result.gradient = g.borrow(result)
	copy(result.gradient, gradient)
	for _, y := range slices.Backward(g.needed) {
		if y.variable && y.backward != nil && y.gradient != nil {
			g.propagate(y)
		}
	}
}

// propagate runs one backward pass, and adds what it gives to the gradients by the inputs.
func (g *Graph) propagate(y *Node) {
	for i, x := range y.inputs {
		if x.variable && x.descent == nil {
			y.targets[i] = g.borrow(x)
		}
	}
	y.backward()
	g.release(y, &y.gradient)
	for i, x := range y.inputs {
		if x.gradient == nil {
			x.gradient, y.targets[i] = y.targets[i], nil
		} else {
			linalg.Axpy(1, y.targets[i], x.gradient)
			g.release(x, &y.targets[i])
		}
	}
}

// borrow returns a buffer of the node's size. Gradients are short-lived, so they take turns in
// buffers that are still in the cache.
func (g *Graph) borrow(x *Node) []float64 {
	var buffer []float64
	if idle := g.idle[x.shape]; len(idle) > 0 {
		buffer, g.idle[x.shape] = idle[len(idle)-1], idle[:len(idle)-1]
	} else {
		g.idle[x.shape] = make([][]float64, 0, cap(idle)+1) // room for its return
	}
	return flat.Resize(&buffer, x.shape.Size()*x.samples())
}

func (g *Graph) release(x *Node, buffer *[]float64) {
	if *buffer != nil {
		g.idle[x.shape], *buffer = append(g.idle[x.shape], *buffer), nil
	}
}

// Memory estimates the bytes that the graph takes for a batch of so many samples, without those of its leaves.
func (g *Graph) Memory(samples int) float64 {
	var total float64
	for _, x := range g.needed {
		size, copies := x.shape.Count(), 0.0
		if !x.borrows {
			copies++
		}
		if x.variable && x.descent == nil {
			copies++
		}
		if size = size*copies + float64(x.extra); x.shape.Batched {
			size *= float64(samples)
		}
		total += size
	}
	return 8 * total
}

// task is the body of a parallel loop. A primitive makes its tasks while recording, so that a pass allocates nothing.
type task func(i int)

func (t task) Do(i int) { t(i) }

func (t task) run(n int) { parallel.Run(n, t) }
