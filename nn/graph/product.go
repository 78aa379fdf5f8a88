package graph

import (
	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/internal/linalg/lanes"
	"repro/nn/internal/flat"
)

// Mul returns the matrix product XY.
func (x *Node) Mul(y *Node) *Node {
	require(x.shape.Cols == y.shape.Rows, "%v cannot be multiplied by %v", x.shape, y.shape)
	shape := common(x.shape.With(1, 1), y.shape.With(1, 1)).With(x.shape.Rows, y.shape.Cols)
	switch {
	case !x.shape.Batched:
		return mulByWeight(shape, x, y)
	case !y.shape.Batched:
		return mulByWeight(shape.With(shape.Cols, shape.Rows), y.T(), x.T()).T()
	case x.transposeOf == y:
		return y.gram(false)
	case y.transposeOf == x:
		return x.gram(true)
	}
	return mulSamples(shape, x.withChannels(shape.Channels), y.withChannels(shape.Channels))
}

func (x *Node) withChannels(channels int) *Node {
	shape := x.shape
	shape.Channels = channels
	return x.Broadcast(shape)
}

// operand is a node, which may stand for its transpose.
type operand struct {
	*Node
	transposed bool
}

// inPlace looks through a transposition, so that it need not be computed.
func inPlace(x *Node) operand {
	if x.transposeOf != nil {
		return operand{x.transposeOf, true}
	}
	return operand{x, false}
}

// as returns the flag for the operand, or for its transpose.
func (o operand) as(transposed bool) blas.Transpose {
	if o.transposed != transposed {
		return blas.Trans
	}
	return blas.NoTrans
}

// part views one of the equal parts of the rows of data, which has the node's shape. A batch
// is one wide matrix, since its samples lie side by side.
func (x *Node) part(data []float64, i, parts int) flat.Matrix {
	return flat.Nth(data, i, x.shape.Channels*x.shape.Rows/parts, x.shape.Cols*x.samples())
}

// mulByWeight is WX for a W that all samples share: one large product for each channel,
// or a single one if all channels read the same X.
func mulByWeight(shape Shape, weight, batch *Node) *Node {
	w, x, parts := operand{Node: weight}, operand{Node: batch}, batch.shape.Channels
	if parts == shape.Channels {
		w = inPlace(weight.withChannels(parts))
	}
	if !shape.Batched {
		x = inPlace(batch)
	}
	y := w.graph.record(shape, w.Node, x.Node)
	y.descends = true
	forward := task(func(i int) {
		linalg.Gemm(w.as(false), x.as(false), 1, w.part(w.data, i, parts), x.part(x.data, i, parts), 0, y.part(y.data, i, parts))
	})
	backward := task(func(i int) {
		left, right, gradient := w.part(w.data, i, parts), x.part(x.data, i, parts), y.part(y.gradient, i, parts)
		switch target := y.targets[1]; {
		case target == nil:
		case x.transposed:
			linalg.Gemm(blas.Trans, w.as(false), 1, gradient, left, 0, x.part(target, i, parts))
		default:
			linalg.Gemm(w.as(true), blas.NoTrans, 1, left, gradient, 0, x.part(target, i, parts))
		}
		switch target, alpha, beta := y.sink(0); {
		case target == nil:
		case w.transposed:
			linalg.Gemm(x.as(false), blas.Trans, alpha, right, gradient, beta, w.part(target, i, parts))
		default:
			linalg.Gemm(blas.NoTrans, x.as(true), alpha, gradient, right, beta, w.part(target, i, parts))
		}
	})
	y.forward = func() { forward.run(parts) }
	y.backward = func() { backward.run(parts) }
	return y
}

// mulSamples is XY for two batches.
func mulSamples(shape Shape, left, right *Node) *Node {
	a, b := inPlace(left), inPlace(right)
	load := func(ws *workspace, o operand) lanes.Matrix {
		if o.transposed {
			return ws.load(o.Node)
		}
		return ws.load(o.Node).T()
	}
	// storeProduct stores p·q as the gradient by an operand.
	storeProduct := func(ws *workspace, i int, o operand, p, q lanes.Matrix) {
		stored := ws.matrix(o.shape.Cols, o.shape.Rows)
		if o.transposed {
			mulInto(stored, p, q)
		} else {
			mulInto(stored.T(), p, q)
		}
		ws.storeGradient(i, stored)
	}
	return perMatrix(shape, func(ws *workspace) {
		product := ws.matrix(shape.Cols, shape.Rows)
		mulInto(product.T(), load(ws, a), load(ws, b))
		ws.store(product)
	}, func(ws *workspace) {
		gradient := ws.gradient().T()
		if a.variable {
			storeProduct(ws, 0, a, gradient, load(ws, b).T())
		}
		if b.variable {
			storeProduct(ws, 1, b, load(ws, a).T(), gradient)
		}
	}, a.Node, b.Node)
}

// mulInto sets c = ab, turned so that the kernel's strips run along the longer side.
func mulInto(c, a, b lanes.Matrix) {
	if c.Cols > c.Rows {
		c, a, b = c.T(), b.T(), a.T()
	}
	lanes.Mul(c, a, b)
}

// gram is XᵀX, or XXᵀ if outer is set, with half the work of another product.
func (x *Node) gram(outer bool) *Node {
	n := x.shape.Cols
	turn := func(m lanes.Matrix) lanes.Matrix { return m }
	if outer {
		n, turn = x.shape.Rows, lanes.Matrix.T
	}
	return perMatrix(x.shape.With(n, n), func(ws *workspace) {
		factor, product := turn(ws.load(x)), ws.matrix(n, n)
		lanes.MulMirrored(product, factor, factor.T())
		ws.store(product)
	}, func(ws *workspace) {
		gradient, out := ws.gradient(), ws.matrix(x.shape.Cols, x.shape.Rows)
		addTranspose(gradient, 1)
		mulInto(turn(out), gradient, turn(ws.load(x)))
		ws.storeGradient(0, out)
	}, x)
}

// PackedOuter returns XXᵀ in the form of [Node.Pack], without ever holding it whole.
func (x *Node) PackedOuter() *Node {
	if !x.shape.Batched {
		return x.Mul(x.T()).Pack()
	}
	y := perMatrix(x.shape.With(lanes.Packed(x.shape.Rows), 1), func(ws *workspace) {
		factor := ws.load(x)
		ws.group(ws.node, ws.node.data).StoreProduct(factor, factor, &ws.strip)
	}, func(ws *workspace) {
		out := ws.matrix(x.shape.Cols, x.shape.Rows)
		ws.group(ws.node, ws.node.gradient).MulSymmetric(out, ws.load(x), &ws.strip)
		ws.storeGradient(0, out)
	}, x)
	y.outerOf = x
	return y
}
