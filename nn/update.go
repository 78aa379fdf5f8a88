package nn

import (
	"math"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/nn/graph"
	"repro/nn/internal/flat"
)

// step is one step of the optimiser.
type step struct {
	*Training
	optimizer
	number int     // from 1
	rate   float64 // after the schedule
	shrink float64 // the factor of norm clipping
}

// descend moves free weights against their gradient, which it overwrites.
func (s *step) descend(w, gradient []float64, m memory) {
	s.direct(s.number, gradient, m)
	linalg.Axpy(-s.rate, gradient, w)
}

func (s *step) clip(gradient []float64) {
	if s.shrink != 1 {
		linalg.Scale(s.shrink, gradient)
	}
	for i := 0; i < len(gradient) && s.ClipValue > 0; i++ {
		if math.Abs(gradient[i]) > s.ClipValue {
			gradient[i] = math.Copysign(s.ClipValue, gradient[i])
		}
	}
}

// piece is the part of a weight that one task moves: a matrix on a manifold, or a run of free weights.
type piece struct {
	on     Manifold
	w      Matrix
	leaf   *graph.Node
	first  int // within the leaf
	memory memory
}

func (p *piece) gradient() Matrix { return flat.Of(p.leaf.Gradient()[p.first:], p.w.Rows, p.w.Cols) }

// updater moves the weights whose gradients the graph stores.
type updater struct {
	*step
	pieces []piece
	work   parallel.Scratch[Workspace]
}

func (u *updater) add(w *Weight, leaf *graph.Node) {
	const run = 1 << 13
	m := newMemory(u.slots, len(w.Data))
	for first := 0; first < len(w.Data); {
		rows, cols := w.Shape.Rows, w.Shape.Cols
		if w.On == Euclidean {
			rows, cols = 1, min(run, len(w.Data)-first)
		}
		part := flat.Of(w.Data[first:], rows, cols)
		u.pieces = append(u.pieces, piece{w.On, part, leaf, first, m.part(first, len(part.Data))})
		first += len(part.Data)
	}
}

// update takes the step, after the backward pass.
func (u *updater) update() {
	u.shrink = 1
	if u.ClipNorm > 0 {
		var square float64
		for i := range u.pieces {
			if p := &u.pieces[i]; p.leaf.Gradient() != nil {
				square += linalg.Dot(p.gradient().Data, p.gradient().Data)
			}
		}
		u.shrink = min(1, u.ClipNorm/(math.Sqrt(square)+1e-6))
	}
	parallel.Run(len(u.pieces), u)
}

// Do moves one piece.
func (u *updater) Do(i int) {
	p := &u.pieces[i]
	if p.leaf.Gradient() == nil { // the loss does not depend on it
		return
	}
	gradient := p.gradient()
	u.clip(gradient.Data)
	if p.on == Euclidean {
		if u.Decay > 0 {
			linalg.Axpy(u.Decay, p.w.Data, gradient.Data)
		}
		u.descend(p.w.Data, gradient.Data, p.memory)
		return
	}
	work := u.work.Get()
	defer u.work.Put(work)
	work.used = 0
	if transporter, ok := p.on.(Transporter); ok && u.Optimizer == AMSGrad {
		u.transport(transporter, p, work)
		return
	}
	p.on.Project(p.w, gradient, work)
	u.direct(u.number, gradient.Data, p.memory)
	p.on.Retract(p.w, gradient, -u.rate, work)
}

// transport is Riemannian AMSGrad. Its second moment is that of the gradient's Riemannian norm.
func (u *updater) transport(on Transporter, p *piece, work *Workspace) {
	gradient := p.gradient()
	euclidean := work.copyOf(gradient)
	on.Project(p.w, gradient, work)
	momentum, square, peak := flat.Of(p.memory[0], p.w.Rows, p.w.Cols), &p.memory[1][0], &p.memory[2][0]
	for i, g := range gradient.Data {
		momentum.Data[i] = flushed(firstDecay*momentum.Data[i] + (1-firstDecay)*g)
	}
	*square = secondDecay**square + (1-secondDecay)*linalg.Dot(gradient.Data, euclidean.Data)
	*peak = max(*peak, *square)
	first, second := unbiased(u.number)
	on.Transport(p.w, momentum, -u.rate*first/(math.Sqrt(second**peak)+adamFloor), work)
}
