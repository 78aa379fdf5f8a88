package spdnet

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/models/internal/input"
	"repro/models/internal/lanes"
	"repro/models/internal/sgd"
)

// network holds the maps, each with orthonormal rows: a BiMap is X → WXWᵀ.
type network struct {
	options Model
	reader  input.Reader
	maps    []sgd.Weights
	idle    sync.Pool // of *pass, for predictions
}

func (n *network) features() int { return lanes.Packed(n.maps[len(n.maps)-1].Rows) }

func (n *network) open(ctx context.Context, samples models.Samples) (sgd.Encoder, func(), error) {
	p, ok := n.idle.Get().(*pass)
	if !ok {
		p = new(pass)
	}
	return p, func() {
		p.samples = nil
		n.idle.Put(p)
	}, p.open(ctx, n, samples)
}

// pass takes batches of samples through a network and back.
//
// A BiMap never lowers the least eigenvalue, so every ReEig after the first is the identity, and
// the maps after it multiply into one. If no sample has an eigenvalue below the threshold, the
// first is the identity too, and a single BiMap is left.
type pass struct {
	*network
	samples   []conditioned
	rectifies bool // whether the first ReEig has work to do
	composed  bool

	later         []sgd.Matrix // later[j] is the product of the maps from j on
	first, second biMap        // the second only if the pass rectifies
	reEig, logEig spectral
	batch         []int
	rectified     sgd.Matrix // ReEig's output, packed, and then the gradient by it

	gradients []sgd.Matrix // by the maps
	carried   [2]sgd.Matrix
	stiefel   []sgd.Stiefel
	step      sgd.Step
	scratch   parallel.Scratch[[2]sgd.Matrix]
}

func (p *pass) open(ctx context.Context, n *network, samples models.Samples) error {
	items, err := n.reader.Items(ctx, samples)
	if err != nil {
		return err
	}
	if p.network == nil {
		k := len(n.maps)
		p.network, p.later, p.gradients, p.stiefel = n, make([]sgd.Matrix, k), make([]sgd.Matrix, k), make([]sgd.Stiefel, k)
		// With a single BiMap, LogEig also does the work of ReEig. Otherwise its floor only guards against rounding.
		p.reEig.floor, p.logEig.floor, p.logEig.logarithm = n.options.Threshold, n.options.Threshold/float64(min(k, 2)), true
	}
	p.samples, p.composed = make([]conditioned, len(items)), false
	var low atomic.Bool
	err = parallel.ForErr(ctx, len(items), func(i int) error {
		sum, err := trace(items[i], i)
		p.samples[i] = n.options.condition(items[i], sum)
		if err == nil && len(n.maps) > 1 && !low.Load() && !p.samples[i].above(n.options.Threshold) {
			low.Store(true)
		}
		return err
	})
	p.rectifies = low.Load()
	return err
}

func (p *pass) compose() {
	last := len(p.maps) - 1
	p.later[last] = p.maps[last].Matrix
	for j, w := range slices.Backward(p.maps[:last]) {
		linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, p.later[j+1], w.Matrix, 0, sgd.Resize(&p.later[j], p.later[last].Rows, w.Cols))
	}
	if p.rectifies {
		p.first.use(p.maps[0].Matrix)
		p.second.use(p.later[1])
	} else {
		p.first.use(p.later[0])
	}
	p.composed = true
}

// Encode returns the packed output of LogEig.
func (p *pass) Encode(batch []int) sgd.Matrix {
	if !p.composed {
		p.compose()
	}
	p.batch = batch
	p.first.resize(len(batch))
	parallel.Run(len(batch), (*firstForward)(p))
	if !p.rectifies {
		return p.logEig.forward(p.first.outputs)
	}
	p.rectified = p.reEig.forward(p.first.outputs)
	p.second.resize(len(batch))
	parallel.Run(len(batch), (*secondForward)(p))
	return p.logEig.forward(p.second.outputs)
}

// Learn runs the backward pass and takes a Stiefel step on each map.
func (p *pass) Learn(step sgd.Step, gradient sgd.Matrix) {
	p.logEig.backward(gradient)
	outer, from := &p.first, 0
	if p.rectifies {
		parallel.Run(len(p.batch), (*secondBackward)(p))
		p.reEig.backward(p.rectified)
		p.first.gradient(&p.gradients[0])
		outer, from = &p.second, 1
	}
	// The gradient by later[j] = later[j+1]·Wⱼ splits into those by its two factors.
	last := len(p.maps) - 1
	byLater := func(j int) *sgd.Matrix {
		if j == last {
			return &p.gradients[last]
		}
		return &p.carried[j%2]
	}
	outer.gradient(byLater(from))
	for j := from; j < last; j++ {
		w, g := p.maps[j], *byLater(j)
		linalg.Gemm(blas.Trans, blas.NoTrans, 1, p.later[j+1], g, 0, sgd.Resize(&p.gradients[j], w.Rows, w.Cols))
		linalg.Gemm(blas.NoTrans, blas.Trans, 1, g, w.Matrix, 0, sgd.Resize(byLater(j+1), g.Rows, w.Rows))
	}
	p.step, p.composed = step, false
	parallel.Run(len(p.maps), (*descent)(p))
}

// Weights returns the maps.
func (p *pass) Weights() []sgd.Weights { return p.maps }

// The parallel loops of a pass.
type (
	firstForward   pass
	secondForward  pass
	secondBackward pass
	descent        pass
)

func (p *firstForward) Do(s int) {
	c := p.samples[p.batch[s]]
	p.first.forward(s, c.x.RawMatrix(), c.scale, c.ridge)
}

func (p *secondForward) Do(s int) {
	w := p.scratch.Get()
	defer p.scratch.Put(w)
	n := p.second.w.Cols
	sgd.Unpack(sgd.Resize(&w[0], n, n), p.rectified.Data[s:], p.rectified.Cols)
	p.second.forward(s, w[0], 1, 0)
}

func (p *secondBackward) Do(s int) {
	w := p.scratch.Get()
	defer p.scratch.Put(w)
	sgd.Pack(p.rectified.Data[s:], p.rectified.Cols, p.second.backward(s, w))
}

func (p *descent) Do(j int) { p.stiefel[j].Descend(p.step, p.maps[j], p.gradients[j]) }
