package grnet

import (
	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models/internal/sgd"
)

// factor is one block's maps as a factor S of a stage's product.
//
// If the block is halved, S = PW is the mean of each pair of rows of W. Both rows get the same
// gradient, so half their difference, H, changes only under the Stiefel update. The other
// updates therefore train S alone, and W is put together again at the end.
type factor struct {
	rows, wholeRows int
	whole           sgd.Weights // W
	mean            sgd.Weights // S; the same as W if not halved
	spread          sgd.Matrix  // H
	above           sgd.Matrix  // L, the product of the later factors; empty for the last
}

func (f *factor) halved() bool { return f.rows < f.wholeRows }

// pair returns the number of rows of W that make one of S.
func (f *factor) pair() float64 { return float64(f.wholeRows / f.rows) }

// split derives S and H from W for one channel.
func (f *factor) split(channel int) {
	for i := channel * f.rows; i < (channel+1)*f.rows && f.halved(); i++ {
		even, odd := sgd.Rows(f.whole.Matrix, 2*i, 1).Data, sgd.Rows(f.whole.Matrix, 2*i+1, 1).Data
		mean, spread := sgd.Rows(f.mean.Matrix, i, 1).Data, sgd.Rows(f.spread, i, 1).Data
		for j := range mean {
			mean[j], spread[j] = (even[j]+odd[j])/2, (even[j]-odd[j])/2
		}
	}
}

// join is the reverse of split, for all channels.
func (f *factor) join() {
	for i := range f.spread.Rows {
		even, odd := sgd.Rows(f.whole.Matrix, 2*i, 1).Data, sgd.Rows(f.whole.Matrix, 2*i+1, 1).Data
		mean, spread := sgd.Rows(f.mean.Matrix, i, 1).Data, sgd.Rows(f.spread, i, 1).Data
		for j := range mean {
			even[j], odd[j] = mean[j]+spread[j], mean[j]-spread[j]
		}
	}
}

// chain keeps the product A = Sₖ ⋯ S₁ of a stage, and trains its factors.
// Every matrix holds those of all channels, one below the other.
type chain struct {
	channels, rows int
	update         string
	factors        []factor
	product        sgd.Matrix

	step     sgd.Step
	gradient sgd.Matrix // by the product
	scratch  parallel.Scratch[chainScratch]
}

type chainScratch struct {
	right          [2]sgd.Matrix
	overlap, whole sgd.Matrix
	updater        updater
}

func newChain(s stage, maps []sgd.Matrix, update string, training Training) *chain {
	c := &chain{channels: s.channels, rows: s.rows, update: update}
	for j, link := range s.links {
		w := maps[link.block]
		f := factor{rows: w.Rows / s.channels, wholeRows: w.Rows / s.channels, whole: sgd.Weights{Matrix: w}}
		f.mean = f.whole
		if link.halved {
			f.rows /= 2
			sgd.Resize(&f.spread, w.Rows/2, w.Cols)
			f.mean.Matrix = sgd.Resize(new(sgd.Matrix), w.Rows/2, w.Cols)
			parallel.For(s.channels, f.split)
		}
		if update != UpdateFrozen {
			trained := c.trained(&f)
			*trained = training.Track(trained.Matrix)
		}
		if j < len(s.links)-2 {
			sgd.Resize(&f.above, s.channels*s.rows, f.rows)
		}
		c.factors = append(c.factors, f)
	}
	if k := len(c.factors); k == 1 {
		c.product = c.factors[0].mean.Matrix
	} else {
		c.factors[k-2].above = c.factors[k-1].mean.Matrix
		sgd.Resize(&c.product, s.channels*s.rows, s.cols)
	}
	return c
}

// trained returns the weights that the steps move, from which the others follow.
func (c *chain) trained(f *factor) *sgd.Weights {
	if c.update == UpdateStiefel {
		return &f.whole
	}
	return &f.mean
}

// of returns one channel's part of a matrix that has as many rows as the product.
func (c *chain) of(m sgd.Matrix, channel int) sgd.Matrix { return sgd.Rows(m, channel*c.rows, c.rows) }

// compose brings one channel's product up to date with its trained weights.
func (c *chain) compose(channel int) {
	for j := 0; j < len(c.factors) && c.update == UpdateStiefel; j++ {
		c.factors[j].split(channel)
	}
	for j := len(c.factors) - 2; j >= 0; j-- {
		f, out := &c.factors[j], c.product
		if j > 0 {
			out = c.factors[j-1].above
		}
		linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, c.of(f.above, channel), sgd.Rows(f.mean.Matrix, channel*f.rows, f.rows), 0, c.of(out, channel))
	}
}

// learn takes a step after the stage's backward pass.
func (c *chain) learn(step sgd.Step, s *stageRun) {
	if f := &c.factors[0]; len(c.factors) == 1 && s.parts == 1 && c.update == UpdateEuclidean {
		// The product is the weights themselves, so its gradient need not be stored.
		step.DescendProduct(f.mean, 1/f.pair(), blas.NoTrans, blas.Trans, s.part(s.mapped, 0), s.part(s.input, 0), &c.gradient)
		return
	}
	sgd.Resize(&c.gradient, c.product.Rows, c.product.Cols)
	for part := range s.parts {
		linalg.Gemm(blas.NoTrans, blas.Trans, 1, s.part(s.mapped, part), s.part(s.input, part), 0, s.rowsOf(c.gradient, part))
	}
	c.step = step
	parallel.Run(c.channels, c)
}

// Do updates the factors of one channel, and then their product.
//
// With G the gradient by the product, that by Sⱼ is Lⱼᵀ·Rⱼ, where R₁ = G and Rⱼ₊₁ = Rⱼ·Sⱼᵀ.
// Both have only the product's rows, and Eq. 9 acts on R alone, since WᵀW = 2(SᵀS + HᵀH).
func (c *chain) Do(channel int) {
	w := c.scratch.Get()
	defer c.scratch.Put(w)
	right := c.of(c.gradient, channel)
	for j := range c.factors {
		f := &c.factors[j]
		mean, last := sgd.Rows(f.mean.Matrix, channel*f.rows, f.rows), j == len(c.factors)-1
		pair := f.pair()
		next := sgd.Resize(&w.right[j%2], c.rows, f.rows)
		if !last || c.update == UpdatePSD {
			linalg.Gemm(blas.NoTrans, blas.Trans, 1, right, mean, 0, next)
		}
		if c.update == UpdatePSD {
			if f.halved() {
				spread := sgd.Rows(f.spread, channel*f.rows, f.rows)
				linalg.Gemm(blas.NoTrans, blas.Trans, 1, right, spread, 0, sgd.Resize(&w.overlap, c.rows, f.rows))
				linalg.Gemm(blas.NoTrans, blas.NoTrans, -pair, w.overlap, spread, 1, right)
			}
			linalg.Gemm(blas.NoTrans, blas.NoTrans, -pair, next, mean, 1, right)
		}
		switch {
		case c.update == UpdateStiefel:
			c.descendWhole(f, channel, right, w)
		case last:
			c.step.Descend(f.mean.Part(channel*f.rows, f.rows), 1/pair, right.Data)
		default:
			c.step.DescendProduct(f.mean.Part(channel*f.rows, f.rows), 1/pair, blas.Trans, blas.NoTrans, c.of(f.above, channel), right, &w.overlap)
		}
		right = next
	}
	c.compose(channel)
}

// descendWhole updates W itself, along the gradient Pᵀ·Lᵀ·R.
func (c *chain) descendWhole(f *factor, channel int, right sgd.Matrix, w *chainScratch) {
	byMean := right
	if f.above.Rows > 0 {
		byMean = sgd.Resize(&w.overlap, f.rows, right.Cols)
		linalg.Gemm(blas.Trans, blas.NoTrans, 1, c.of(f.above, channel), right, 0, byMean)
	}
	sgd.Resize(&w.whole, f.wholeRows, right.Cols)
	for i := range f.wholeRows {
		copy(sgd.Rows(w.whole, i, 1).Data, sgd.Rows(byMean, i*f.rows/f.wholeRows, 1).Data)
	}
	linalg.Scale(1/f.pair(), w.whole.Data)
	w.updater.descend(c.update, c.step, f.whole.Part(channel*f.wholeRows, f.wholeRows), w.whole)
}
