package graph

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/nn/internal/flat"
)

// Add returns x + y.
func (x *Node) Add(y *Node) *Node { return x.Mix(1, y, 1) }

// Sub returns x − y.
func (x *Node) Sub(y *Node) *Node { return x.Mix(1, y, -1) }

// Mix returns a·x + b·y.
func (x *Node) Mix(a float64, y *Node, b float64) *Node {
	shape := common(x.shape, y.shape)
	return combine(shape, func(t *terms) {
		t.add(0, 0, 0, shape.Size(), a)
		t.add(1, 0, 0, shape.Size(), b)
	}, x.Broadcast(shape), y.Broadcast(shape))
}

// Scale returns factor·x.
func (x *Node) Scale(factor float64) *Node {
	if factor == 1 {
		return x
	}
	return combine(x.shape, func(t *terms) { t.add(0, 0, 0, x.shape.Size(), factor) }, x)
}

// Shift adds a number to every entry.
func (x *Node) Shift(amount float64) *Node { return x.Add(x.graph.Scalar(amount)) }

// Times returns the entrywise product.
func (x *Node) Times(y *Node) *Node {
	shape := common(x.shape, y.shape)
	x, y = x.Broadcast(shape), y.Broadcast(shape)
	z := x.graph.record(shape, x, y)
	z.forward = z.inParts(func(low, high int) { linalg.Products(z.data[low:high], x.data[low:high], y.data[low:high]) })
	z.backward = z.inParts(func(low, high int) {
		for i, target := range z.targets {
			if target != nil {
				linalg.Products(target[low:high], z.gradient[low:high], z.inputs[1-i].data[low:high])
			}
		}
	})
	return z
}

// Over returns the entrywise quotient x/y.
func (x *Node) Over(y *Node) *Node { return x.Times(y.Entrywise(Power(-1))) }

// Dot returns ⟨X, Y⟩, the sum of the entrywise product, as 1×1 in each channel.
func (x *Node) Dot(y *Node) *Node {
	shape := common(x.shape, y.shape)
	x, y = x.Broadcast(shape), y.Broadcast(shape)
	z := x.graph.record(shape.With(1, 1), x, y)
	// entries views a channel with a row for each entry, and a column for each sample.
	entries := func(data []float64, c int) flat.Matrix { return flat.Nth(data, c, shape.Rows*shape.Cols, z.samples()) }
	forward := task(func(c int) {
		a, b, sums := entries(x.data, c), entries(y.data, c), flat.Nth(z.data, c, 1, z.samples()).Data
		if !shape.Batched {
			sums[0] = linalg.Dot(a.Data, b.Data)
			return
		}
		clear(sums)
		for i := range a.Rows {
			linalg.AddProducts(sums, flat.Row(a, i), flat.Row(b, i))
		}
	})
	backward := task(func(c int) {
		gradient := flat.Nth(z.gradient, c, 1, z.samples()).Data
		for i, target := range z.targets {
			if target == nil {
				continue
			}
			out, other := entries(target, c), entries(z.inputs[1-i].data, c)
			if !shape.Batched {
				copy(out.Data, other.Data)
				linalg.Scale(gradient[0], out.Data)
				continue
			}
			for j := range out.Rows {
				linalg.Products(flat.Row(out, j), gradient, flat.Row(other, j))
			}
		}
	})
	z.forward = func() { forward.run(shape.Channels) }
	z.backward = func() { backward.run(shape.Channels) }
	return z
}

// Entrywise applies a function to every entry.
func (x *Node) Entrywise(f Func) *Node {
	y := x.graph.record(x.shape, x)
	y.forward = y.inParts(func(low, high int) {
		for i := low; i < high; i++ {
			y.data[i] = f.At(x.data[i])
		}
	})
	y.backward = y.inParts(func(low, high int) {
		for i := low; i < high; i++ {
			y.targets[0][i] = y.gradient[i] * f.Slope(x.data[i], x.data[i])
		}
	})
	return y
}

// Softmax returns each row's exponentials, divided by their sum.
func (x *Node) Softmax() *Node {
	largest := x.Compute(x.shape.Rows, 1, func(dst, src *mat.Dense) {
		for i := range x.shape.Rows {
			dst.Set(i, 0, floats.Max(src.RawRowView(i)))
		}
	})
	powers := x.Sub(largest).Entrywise(Exp)
	return powers.Over(powers.Sum(Cols))
}

// inParts returns a pass that divides the node's numbers among the cores.
func (x *Node) inParts(do func(low, high int)) func() {
	var parts int
	part := task(func(i int) { do(len(x.data)*i/parts, len(x.data)*(i+1)/parts) })
	return func() {
		parts = partsFor(len(x.data))
		part.run(parts)
	}
}
