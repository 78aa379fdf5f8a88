package graph

import (
	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/nn/internal/flat"
)

// Congruence returns WXWᵀ for symmetric X.
//
// It keeps XWᵀ, so the gradient by W does not read X again. The graph's input, which may be far
// larger than anything after it, is read where the caller holds it.
func (x *Node) Congruence(w *Node) *Node {
	if !x.shape.Batched || w.shape.Batched || w.shape.Channels > 1 {
		return w.Mul(x).Mul(w.T())
	}
	g, channels, k, d := x.graph, x.shape.Channels, w.shape.Rows, x.requireSquare("a congruence")
	require(w.shape.Cols == d, "%v cannot be multiplied by %v", w.shape, x.shape)
	inputs := []*Node{w, x}
	if x.isInput && !x.variable {
		inputs = inputs[:1]
	}
	y := g.record(x.shape.With(k, k), inputs...)
	y.extra = channels * (k*(d+k) + (len(inputs)-1)*d*d)
	var (
		packed        linalg.Packed
		plain, halves []float64 // Wᵀ; and each matrix's XWᵀ, side by side
		squares       []float64 // each matrix's result, and then its gradient, one below the other
		wholes        []float64 // likewise each X that is not the graph's input, and then the gradient by it
		scratch       parallel.Scratch[[]float64]
	)
	count := func() int { return channels * g.samples }
	forward := task(func(i int) {
		sample := Sample{Scale: 1}
		if len(inputs) == 1 {
			sample = g.batch[i]
		} else {
			sample.Matrix = flat.Nth(wholes, i, d, d)
		}
		half := flat.Matrix{Rows: d, Cols: k, Stride: count() * k, Data: halves[i*k:]}
		for row := 0; row < d && sample.Ridge != 0; row++ {
			copy(flat.Row(half, row), plain[row*k:])
		}
		linalg.GemmPackedSerial(blas.NoTrans, sample.Scale, sample.Matrix, &packed, sample.Ridge, half)
		linalg.GemmSerial(blas.NoTrans, blas.NoTrans, 1, flat.Of(w.data, k, d), half, 0, flat.Nth(squares, i, k, k))
	})
	backward := task(func(i int) {
		gradient := flat.Nth(squares, i, k, k)
		flat.Symmetrize(gradient)
		if x.variable {
			buffer := scratch.Get()
			defer scratch.Put(buffer)
			weight, half := flat.Of(w.data, k, d), flat.In(buffer, k, d)
			linalg.GemmSerial(blas.NoTrans, blas.NoTrans, 1, gradient, weight, 0, half)
			linalg.GemmSerial(blas.Trans, blas.NoTrans, 1, weight, half, 0, flat.Nth(wholes, i, d, d))
		}
	})
	y.forward = func() {
		linalg.Transpose(flat.In(&plain, d, k), flat.Of(w.data, k, d))
		packed.Pack(blas.NoTrans, flat.Of(plain, d, k))
		flat.Resize(&halves, count()*d*k)
		flat.Resize(&squares, count()*k*k)
		if len(inputs) > 1 {
			x.separate(flat.Resize(&wholes, len(x.data)), x.data)
		}
		forward.run(count())
		y.interleave(y.data, squares)
	}
	y.backward = func() {
		y.separate(squares, y.gradient)
		backward.run(count())
		if x.variable {
			x.interleave(y.targets[1], wholes)
		}
		if w.variable {
			linalg.Gemm(blas.Trans, blas.Trans, 2, flat.Of(squares, count()*k, k), flat.Of(halves, d, count()*k), 0, flat.Of(y.targets[0], k, d))
		}
	}
	return y
}

// separate copies data, which has the node's shape, so that each sample's entries lie together.
func (x *Node) separate(samples, data []float64) {
	linalg.Transpose(flat.Of(samples, x.samples(), x.shape.Size()), flat.Of(data, x.shape.Size(), x.samples()))
}

// interleave is the reverse of separate.
func (x *Node) interleave(data, samples []float64) {
	linalg.Transpose(flat.Of(data, x.shape.Size(), x.samples()), flat.Of(samples, x.samples(), x.shape.Size()))
}
