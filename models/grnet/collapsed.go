package grnet

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models/internal/sgd"
)

// collapsed trains the stages of plan.go, a whole batch at a time.
type collapsed struct {
	*pass
	stages   []stage
	chains   []*chain     // one for each stage, or none in a network without blocks
	products []sgd.Matrix // those of the chains
	update   string
	composed bool
}

func newCollapsed(a architecture, maps []sgd.Matrix, update string, training Training, bases []*mat.Dense) *collapsed {
	c := &collapsed{stages: a.stages(), update: update}
	for _, s := range c.stages {
		if len(s.links) > 0 {
			chain := newChain(s, maps, update, training)
			c.chains, c.products = append(c.chains, chain), append(c.products, chain.product)
		}
	}
	c.pass = newPass(a, c.stages, c.products)
	c.bases = bases
	return c
}

func (c *collapsed) compose() {
	for _, chain := range c.chains {
		parallel.For(chain.channels, chain.compose)
	}
	c.composed = true
}

// Encode runs the forward pass.
func (c *collapsed) Encode(batch []int) sgd.Matrix {
	if !c.composed { // only now, since a checkpoint may have replaced the weights
		c.compose()
	}
	return c.pass.Encode(batch)
}

// Learn runs the backward pass and updates the maps.
func (c *collapsed) Learn(step sgd.Step, gradient sgd.Matrix) {
	for i, chain := range slices.Backward(c.chains) {
		s := c.runs[i]
		s.backward(gradient)
		if i > 0 {
			gradient = sgd.Resize(&s.inputGradient, s.input.Rows, s.input.Cols)
			for part := range s.parts {
				linalg.Gemm(blas.Trans, blas.NoTrans, 1, s.rowsOf(s.product, part), s.part(s.mapped, part), 0, s.part(gradient, part))
			}
		}
		chain.learn(step, s)
	}
}

// Weights returns what the steps move.
func (c *collapsed) Weights() (weights []sgd.Weights) {
	for _, chain := range c.chains {
		for j := 0; j < len(chain.factors) && c.update != UpdateFrozen; j++ {
			weights = append(weights, *chain.trained(&chain.factors[j]))
		}
	}
	return weights
}

func (c *collapsed) export() {
	if c.update != UpdatePSD && c.update != UpdateEuclidean {
		return
	}
	for _, chain := range c.chains {
		for j := range chain.factors {
			chain.factors[j].join()
		}
	}
}

// encoders holds on to the products alone, and not to what trains them.
func (c *collapsed) encoders() encoders {
	a, stages, products := c.architecture, c.stages, c.products
	idle := &sync.Pool{New: func() any { return newPass(a, stages, products) }}
	return func(bases []*mat.Dense) (sgd.Encoder, func()) {
		p := idle.Get().(*pass)
		p.bases = bases
		return p, func() {
			p.bases = nil
			idle.Put(p)
		}
	}
}

// pass is the workspace of the collapsed form for one batch.
//
// Between stages a batch is a matrix with a column for each sample, and a row for each entry of
// each channel's basis. Read as dimension × (order·samples), it is multiplied by a map in one product.
type pass struct {
	architecture architecture
	runs         []*stageRun
	bases        []*mat.Dense
	batch        []int
	input        sgd.Matrix
}

// gatheredRows is the number of rows of the input that one task lays out.
const gatheredRows = 8

func newPass(a architecture, stages []stage, products []sgd.Matrix) *pass {
	p := &pass{architecture: a}
	for i, s := range stages {
		run := &stageRun{stage: s, projMap: a.ProjMap, entries: s.dim() * a.Order, parts: 1}
		if len(s.links) > 0 {
			run.product = products[i]
		}
		if i > 0 {
			run.parts = s.channels
		}
		if s.last {
			run.entries = a.channelFeatures(s.dim())
		}
		p.runs = append(p.runs, run)
	}
	return p
}

// Encode returns the features of a batch.
func (p *pass) Encode(batch []int) sgd.Matrix {
	a := &p.architecture
	p.batch = batch
	values := sgd.Resize(&p.input, a.Input*a.Order, len(batch))
	parallel.Run((a.Input+gatheredRows-1)/gatheredRows, (*gathering)(p))
	for _, run := range p.runs {
		values = run.forward(values)
	}
	return values
}

type gathering pass

func (g *gathering) Do(i int) {
	first := i * gatheredRows
	sgd.Interleave(g.input, g.bases, g.batch, first, min(gatheredRows, g.architecture.Input-first))
}
