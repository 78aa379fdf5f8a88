package graph

import (
	"repro/internal/linalg"
	"repro/nn/internal/flat"
)

// Variable adds a leaf that [Graph.Backward] finds the gradient by. Each pass reads data in place.
func (g *Graph) Variable(shape Shape, data []float64) *Node {
	x := g.Changing(shape, data)
	x.variable = true
	return x
}

// Changing adds a leaf that gets no gradient. Each pass reads data in place.
func (g *Graph) Changing(shape Shape, data []float64) *Node {
	x := g.Constant(shape, data)
	x.constant = false
	return x
}

// Constant adds a leaf whose data changes only before a call of [Graph.Refresh]. What depends on
// constants alone is computed once.
func (g *Graph) Constant(shape Shape, data []float64) *Node {
	require(!shape.Batched, "only the input differs between samples")
	x := g.record(shape)
	x.data, x.borrows = data, true
	return x
}

// Table adds a constant whose entries come from a function.
func (g *Graph) Table(shape Shape, entry func(at Index) float64) *Node {
	x := g.Constant(shape, nil)
	x.borrows = false
	x.forward = func() { shape.each(func(at Index) { x.data[shape.offset(at)] = entry(at) }) }
	return x
}

// Scalar adds a constant of 1×1.
func (g *Graph) Scalar(value float64) *Node { return g.Constant(Matrices(1, 1, 1), []float64{value}) }

// Identity adds the constant with ones on its diagonal.
func (g *Graph) Identity(rows, cols int) *Node {
	return g.Table(Matrices(1, rows, cols), func(at Index) float64 {
		if at.Row == at.Col {
			return 1
		}
		return 0
	})
}

// Source adds a leaf that fill overwrites in each pass, such as a random mask. It gets no gradient.
func (g *Graph) Source(shape Shape, fill func(data []float64)) *Node {
	x := g.record(shape)
	x.constant, x.isSource = false, true
	x.forward = func() { fill(x.data) }
	return x
}

// Cut makes a variable leaf of a node that is computed from weights, for a trainer that keeps
// data up to date by itself. Call [Graph.Keep] afterwards.
func (x *Node) Cut(data []float64) {
	x.inputs, x.forward, x.backward, x.descends = nil, nil, nil, false
	x.data, x.borrows = data, true
}

// Descent is the step w ← Keep·w − Rate·gradient.
type Descent struct{ Rate, Keep float64 }

// Descend asks [Graph.Backward] to take a step on a variable leaf, with the values that step then has.
// That spares storing the gradient, and a large weight a second trip through the cache.
// It reports false, and changes nothing, unless one product is all that reads the leaf.
func (x *Node) Descend(step *Descent) bool {
	for _, y := range x.graph.needed {
		if y.descends && y.inputs[0] == x && x.uses == 1 {
			x.descent = step
		}
	}
	return x.descent != nil
}

// sink says where the gradient by input i goes, as a product that is to be alpha·product + beta·dst.
// If dst is nil, the gradient is not wanted.
func (x *Node) sink(i int) (dst []float64, alpha, beta float64) {
	if input := x.inputs[i]; input.descent != nil {
		return input.data, -input.descent.Rate, input.descent.Keep
	}
	return x.targets[i], 1, 0
}

// Sample is one channel of one sample. It stands for Scale·Matrix + Ridge·I, and is read in place.
type Sample struct {
	Matrix       flat.Matrix
	Scale, Ridge float64
}

// Input adds the leaf that holds the batch of [Graph.Forward]. If variable is set, it gets a gradient.
func (g *Graph) Input(channels, rows, cols int, variable bool) *Node {
	x := g.record(Shape{channels, rows, cols, true})
	g.channels, x.variable, x.isInput = channels, variable, true
	band := max(1, 512/cols) // rows whose entries, for all samples, stay in the cache
	bands := (rows + band - 1) / band
	interleave := task(func(t int) {
		c, top, n := t/bands, t%bands*band, g.samples
		end, out := min(top+band, rows), x.data[c*rows*cols*n:]
		run := end - top // rows that can be read as one, in every sample
		for s := range n {
			if g.batch[s*channels+c].Matrix.Stride != cols {
				run = 1
			}
		}
		for i := top; i < end; i += run {
			linalg.SetColumns(flat.Of(out[i*cols*n:], run*cols, n), func(s int) ([]float64, float64) {
				sample := &g.batch[s*channels+c]
				return sample.Matrix.Data[i*sample.Matrix.Stride:], sample.Scale
			})
		}
		for s := range n {
			for i, ridge := top, g.batch[s*channels+c].Ridge; i < end && ridge != 0; i++ {
				out[(i*cols+i)*n+s] += ridge
			}
		}
	})
	x.forward = func() { interleave.run(channels * bands) }
	return x
}

// Detach returns x as a value through which no gradient flows.
func (x *Node) Detach() *Node {
	y := x.Reshape(x.shape.Channels, x.shape.Rows, x.shape.Cols)
	y.variable, y.detachedOf = false, x
	return y
}
