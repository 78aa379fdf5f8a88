package graph

import (
	"repro/internal/linalg"
	"repro/internal/linalg/lanes"
	"repro/internal/parallel"
	"repro/nn/internal/flat"
)

// workspace is where a primitive works on a few small matrices at once, one to a lane of a
// vector register. The lanes hold neighbouring samples, or neighbouring channels if there is no batch.
//
// A matrix is loaded and stored transposed, so that its columns, which the factorisations work on, are rows.
type workspace struct {
	node  *Node
	index int
	kept  *lanes.Matrix // stays with these matrices from the forward to the backward pass

	temporaries []lanes.Matrix
	used        int
	strip       lanes.Matrix
	interleaved []float64
	eigen       lanes.Eigen
}

// perMatrix records a primitive on inputs that have the channels and samples of its result.
// If backward is nil, no gradient flows through it.
func perMatrix(shape Shape, forward, backward func(*workspace), inputs ...*Node) *Node {
	y := inputs[0].graph.record(shape, inputs...)
	y.variable = y.variable && backward != nil
	var scratch parallel.Scratch[workspace]
	var kept []lanes.Matrix
	pass := func(kernel func(*workspace)) func() {
		one := task(func(i int) {
			ws := scratch.Get()
			defer scratch.Put(ws)
			ws.node, ws.index, ws.kept, ws.used = y, i, &kept[i], 0
			kernel(ws)
		})
		return func() {
			groups := lanes.Groups(shape.Channels)
			if shape.Batched {
				groups = shape.Channels * lanes.Groups(y.samples())
			}
			if missing := groups - len(kept); missing > 0 {
				kept = append(kept, make([]lanes.Matrix, missing)...)
			}
			one.run(groups)
		}
	}
	y.forward, y.backward = pass(forward), pass(backward)
	return y
}

// matrix returns a matrix of unspecified content, which lasts until the kernel returns.
func (ws *workspace) matrix(rows, cols int) lanes.Matrix {
	if ws.used == len(ws.temporaries) {
		ws.temporaries = append(ws.temporaries, lanes.Matrix{})
	}
	ws.used++
	ws.temporaries[ws.used-1].Resize(rows, cols)
	return ws.temporaries[ws.used-1]
}

// load returns the transposes of the present matrices of x.
func (ws *workspace) load(x *Node) lanes.Matrix {
	return ws.loadInto(ws.matrix(x.shape.Cols, x.shape.Rows), x, x.data)
}

// gradient returns the transposes of the gradient by the result.
func (ws *workspace) gradient() lanes.Matrix {
	return ws.loadInto(ws.matrix(ws.node.shape.Cols, ws.node.shape.Rows), ws.node, ws.node.gradient)
}

// store sets the result, from its transposes.
func (ws *workspace) store(m lanes.Matrix) { ws.storeInto(ws.node.data, ws.node, m) }

// storeGradient sets the gradient by an input, from its transposes.
func (ws *workspace) storeGradient(input int, m lanes.Matrix) {
	if target := ws.node.targets[input]; target != nil {
		ws.storeInto(target, ws.node.inputs[input], m)
	}
}

// group returns the present matrices' place in data, which has the shape of the batched x.
func (ws *workspace) group(x *Node, data []float64) lanes.Group {
	groups := lanes.Groups(x.samples())
	return lanes.GroupOf(data, x.samples(), ws.index%groups).From(ws.index / groups * x.shape.Rows * x.shape.Cols)
}

func (ws *workspace) loadInto(m lanes.Matrix, x *Node, data []float64) lanes.Matrix {
	if x.shape.Batched {
		ws.group(x, data).Load(m)
		return m
	}
	channels, interleaved := ws.channels(x, data)
	linalg.Transpose(interleaved, channels)
	lanes.GroupOf(interleaved.Data, channels.Rows, 0).Load(m)
	return m
}

// channels views the present matrices' part of data, which has the shape of an x that is not batched, with a row for each channel.
// It also lends room for the transpose of that, which is laid out as a batch is.
func (ws *workspace) channels(x *Node, data []float64) (channels, interleaved flat.Matrix) {
	first, size := ws.index*lanes.Width, x.shape.Rows*x.shape.Cols
	count := min(lanes.Width, x.shape.Channels-first)
	return flat.Of(data[first*size:], count, size), flat.In(&ws.interleaved, size, count)
}

func (ws *workspace) storeInto(data []float64, x *Node, m lanes.Matrix) {
	if x.shape.Batched {
		ws.group(x, data).Store(m)
		return
	}
	channels, interleaved := ws.channels(x, data)
	lanes.GroupOf(interleaved.Data, channels.Rows, 0).Store(m)
	linalg.Transpose(channels, interleaved)
}

// addTranspose replaces the square m by factor·(m + mᵀ).
func addTranspose(m lanes.Matrix, factor float64) {
	minusOne := lanes.All(-1)
	var column [64]lanes.Vec
	for i := range m.Rows {
		for first := 0; first <= i; first += len(column) {
			row := m.Row(i)[first:min(first+len(column), i+1)]
			for j := range row {
				column[j] = *m.At(first+j, i)
			}
			lanes.Subtract(row, minusOne, column[:len(row)])
		}
	}
	mirrorLower(m, factor)
}

// mirrorLower multiplies the lower triangle of m by a factor, and copies it over the upper.
func mirrorLower(m lanes.Matrix, factor float64) {
	for i := range m.Rows {
		lower := m.Row(i)[:i+1]
		lanes.Scale(lower, lanes.All(factor), lower)
		for j := range i {
			*m.At(j, i) = lower[j]
		}
	}
}

// sandwich returns A·S·Aᵀ for a symmetric S.
func (ws *workspace) sandwich(a, s lanes.Matrix) lanes.Matrix {
	half, whole := ws.matrix(a.Rows, s.Cols), ws.matrix(a.Rows, a.Rows)
	lanes.Mul(half, a, s)
	lanes.MulMirrored(whole, half, a.T())
	return whole
}
