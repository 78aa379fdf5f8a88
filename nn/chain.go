package nn

import (
	"slices"

	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/nn/graph"
	"repro/nn/internal/flat"
)

// Factor is a matrix that all samples share. If Halved is set, each pair of its rows is averaged.
type Factor struct {
	Matrix *graph.Node
	Halved bool
}

// product is a call of [Scope.Product].
type product struct {
	node    *graph.Node
	factors []Factor
}

// Product multiplies maps into one, which applies the first factor first.
//
// The result is that of [graph.Node.Mul] and [graph.Node.Pool]. But where the factors are plain weights
// that nothing else reads, training never forms their gradients, which are large and of low rank.
func (s *Scope) Product(factors ...Factor) *graph.Node {
	var node *graph.Node
	for _, f := range slices.Backward(factors) {
		matrix := f.Matrix
		if f.Halved {
			matrix = matrix.Pool(graph.Rows, 2)
		}
		if node == nil {
			node = matrix
		} else {
			node = node.Mul(matrix)
		}
	}
	if node != factors[0].Matrix {
		s.pass.products = append(s.pass.products, product{node, slices.Clone(factors)})
	}
	return node
}

// link is a weight W as a factor S of a chain. Its matrices hold those of all channels, one below the other.
//
// If it is halved, S is the mean of each pair of rows of W. Both rows get the same gradient, so
// half their difference, H, never changes. Training moves S alone, and W is put together when it is needed.
type link struct {
	weight       *Weight
	rows         int     // of S, in one channel
	pair         float64 // the number of rows of W that make one of S
	mean, spread Matrix  // S and H
	above        Matrix  // L, the product of the later factors; empty for the last
	memory       memory
}

// chain keeps a product A = Sₖ ⋯ S₁ up to date, and trains its factors.
type chain struct {
	*step
	node     *graph.Node
	links    []link
	product  Matrix
	psd      bool
	descent  graph.Descent
	descends bool // whether the graph takes the step itself
	work     parallel.Scratch[Workspace]
}

// chainOf takes over a product, or returns nil if its factors need their whole gradients.
func chainOf(p *pass, of product, s *step) *chain {
	shape := of.node.Shape()
	c := &chain{step: s, node: of.node}
	for _, f := range of.factors {
		w := p.weightOf(f.Matrix)
		if w == nil || f.Matrix.Uses() != 1 || w.Shape.Channels != shape.Channels || f.Halved && w.Shape.Rows%2 != 0 {
			return nil
		}
		if w.On != PSD && (w.On != Euclidean || s.Decay > 0) || len(c.links) > 0 && w.On != c.links[0].weight.On {
			return nil
		}
		c.links, c.psd = append(c.links, link{weight: w, rows: w.Shape.Rows, pair: 1}), w.On == PSD
	}
	if s.clips() || of.node.Uses() == 0 {
		return nil
	}
	matrix := func(rows, cols int) Matrix { return flat.In(new([]float64), shape.Channels*rows, cols) }
	for j, f := range of.factors {
		l := &c.links[j]
		cols := l.weight.Shape.Cols
		l.mean = flat.Of(l.weight.Data, shape.Channels*l.rows, cols)
		if f.Halved {
			l.rows, l.pair = l.rows/2, 2
			l.mean, l.spread = matrix(l.rows, cols), matrix(l.rows, cols)
			l.split()
		}
		if j < len(c.links)-2 {
			l.above = matrix(shape.Rows, l.rows)
		}
		l.memory = newMemory(s.slots, len(l.mean.Data))
	}
	c.product = c.links[0].mean
	if k := len(c.links); k > 1 {
		c.links[k-2].above, c.product = c.links[k-1].mean, matrix(shape.Rows, shape.Cols)
	}
	of.node.Cut(c.product.Data)
	return c
}

// descendInPlace lets the graph take plain steps on a lone factor, so that its gradient is not stored either.
func (c *chain) descendInPlace() {
	c.descends = len(c.links) == 1 && !c.psd && c.slots == 0 && c.node.Descend(&c.descent)
}

// pairs visits each row of S and H, with the two rows of W.
func (l *link) pairs(visit func(mean, spread, even, odd []float64)) {
	whole := flat.Of(l.weight.Data, len(l.weight.Data)/l.mean.Cols, l.mean.Cols)
	for i := range l.spread.Rows {
		visit(flat.Row(l.mean, i), flat.Row(l.spread, i), flat.Row(whole, 2*i), flat.Row(whole, 2*i+1))
	}
}

func (l *link) split() {
	l.pairs(func(mean, spread, even, odd []float64) {
		for j := range mean {
			mean[j], spread[j] = (even[j]+odd[j])/2, (even[j]-odd[j])/2
		}
	})
}

func (l *link) join() {
	l.pairs(func(mean, spread, even, odd []float64) {
		for j := range mean {
			even[j], odd[j] = mean[j]+spread[j], mean[j]-spread[j]
		}
	})
}

// of returns one channel's part of a matrix.
func (c *chain) of(m Matrix, channel int) Matrix {
	rows := m.Rows / c.node.Shape().Channels
	return flat.Rows(m, channel*rows, rows)
}

// compose brings one channel's product up to date with its factors.
func (c *chain) compose(channel int) {
	for j := len(c.links) - 2; j >= 0; j-- {
		l, out := &c.links[j], c.product
		if j > 0 {
			out = c.links[j-1].above
		}
		linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, c.of(l.above, channel), c.of(l.mean, channel), 0, c.of(out, channel))
	}
}

// update takes the step, after the backward pass.
func (c *chain) update() {
	if c.node.Gradient() != nil {
		parallel.Run(c.node.Shape().Channels, c)
	}
}

// Do updates the factors of one channel, and then their product.
//
// With G the gradient by the product, that by Sⱼ is Lⱼᵀ·Rⱼ, where R₁ = G and Rⱼ₊₁ = Rⱼ·Sⱼᵀ.
// Both have only the product's rows, and the PSD rule acts on R alone, since WᵀW = 2(SᵀS + HᵀH).
func (c *chain) Do(channel int) {
	work := c.work.Get()
	defer c.work.Put(work)
	work.used = 0
	right := c.of(flat.Of(c.node.Gradient(), c.product.Rows, c.product.Cols), channel)
	for j := range c.links {
		l, last := &c.links[j], j == len(c.links)-1
		mean := c.of(l.mean, channel)
		var next Matrix
		if !last || c.psd {
			next = work.product(blas.NoTrans, blas.Trans, right, mean)
		}
		if c.psd {
			if l.pair > 1 {
				spread := c.of(l.spread, channel)
				linalg.Gemm(blas.NoTrans, blas.NoTrans, -l.pair, work.product(blas.NoTrans, blas.Trans, right, spread), spread, 1, right)
			}
			linalg.Gemm(blas.NoTrans, blas.NoTrans, -l.pair, next, mean, 1, right)
		}
		switch {
		case c.slots == 0 && last:
			linalg.Axpy(-c.rate/l.pair, right.Data, mean.Data)
		case c.slots == 0:
			linalg.Gemm(blas.Trans, blas.NoTrans, -c.rate/l.pair, c.of(l.above, channel), right, 1, mean)
		default:
			if !last {
				right = work.product(blas.Trans, blas.NoTrans, c.of(l.above, channel), right)
			}
			linalg.Scale(1/l.pair, right.Data)
			c.descend(mean.Data, right.Data, l.memory.part(channel*len(mean.Data), len(mean.Data)))
		}
		right = next
	}
	c.compose(channel)
}
