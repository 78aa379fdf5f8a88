// Package spd holds the network layers on symmetric positive definite matrices, and the value that they hand each other.
//
// [Points] leaves its steps pending until a layer needs the matrices. Maps that follow each other are then
// multiplied into one, and functions of the eigenvalues share one decomposition, or cancel. It also carries a bound
// on the least eigenvalue, by which a ReEig that could change nothing is left out.
package spd

import (
	"fmt"
	"math"
	"slices"

	"repro/nn"
	"repro/nn/graph"
)

// Points is a batch of symmetric positive definite matrices. Its methods return new values and change nothing.
type Points struct {
	scope *nn.Scope // of the layer that holds it
	shape graph.Shape

	// The matrices are f(A·base·Aᵀ), where A is the product of the maps. There may be no maps, and no f.
	base   *graph.Node
	maps   []nn.Factor
	scopes []*nn.Scope // of the layers that gave the maps
	f      *graph.Func
	isExp  bool         // whether f is the exponential
	tensor **graph.Node // the matrices, once they are recorded

	floor   float64     // no eigenvalue is below it
	samples *nn.Samples // if not nil, no eigenvalue is below the least of theirs
}

// From returns a layer's input as positive definite matrices.
func From(s *nn.Scope, x nn.Value) (Points, error) {
	switch x := x.(type) {
	case Points:
		x.scope = s
		return x, nil
	case nn.Samples:
		if x.Semidefinite() {
			p := Matrices(s, x.Tensor())
			p.samples = &x
			return p, nil
		}
	}
	return Points{}, fmt.Errorf("it needs positive definite matrices, but gets %s of %v", x.Kind(), x.Shape())
}

// Matrices returns a node's matrices, which must be positive definite, as points.
func Matrices(s *nn.Scope, x *graph.Node) Points {
	return Points{scope: s, shape: x.Shape(), base: x, tensor: new(*graph.Node)}
}

// Exp returns the exponentials of symmetric matrices. A logarithm that follows cancels it.
func Exp(s *nn.Scope, x *graph.Node) Points {
	p := Matrices(s, x).Spectral(graph.Exp)
	p.isExp = s.Folds()
	return p
}

// Kind returns "SPD matrices".
func (Points) Kind() string { return "SPD matrices" }

// Shape returns channels × size × size.
func (p Points) Shape() graph.Shape { return p.shape }

// Tensor returns the matrices.
func (p Points) Tensor() *graph.Node {
	if *p.tensor == nil {
		x := p.base
		if len(p.maps) > 0 {
			x = x.Congruence(p.scope.Product(p.maps...))
		}
		for i := 0; i < len(p.maps) && len(p.maps) > 1; i++ {
			p.scopes[i].Note(fmt.Sprintf("folded into one map of %d×%d", p.shape.Rows, p.base.Shape().Rows))
		}
		if p.f != nil {
			x = x.Spectral(*p.f)
		}
		*p.tensor = x
	}
	return *p.tensor
}

// Features returns the packed upper triangles.
func (p Points) Features() *graph.Node { return p.Tensor().Pack() }

// next returns the points for a further step to change, without any bound. If the step cannot join
// the pending ones, those are recorded first.
func (p Points) next(joins bool) Points {
	if !joins || !p.scope.Folds() {
		return Matrices(p.scope, p.Tensor())
	}
	p.tensor, p.isExp, p.floor, p.samples = new(*graph.Node), false, 0, nil
	return p
}

// Congruence returns WXWᵀ, for a W of full rank that all samples share.
func (p Points) Congruence(w *graph.Node) Points {
	q := p.next(p.f == nil && *p.tensor == nil)
	q.maps, q.scopes = append(slices.Clip(q.maps), nn.Factor{Matrix: w}), append(slices.Clip(q.scopes), p.scope)
	q.shape = p.shape.With(w.Shape().Rows, w.Shape().Rows)
	q.shape.Channels = max(p.shape.Channels, w.Shape().Channels)
	return q
}

// Map is [Points.Congruence] for a W with orthonormal rows, which never lowers the least eigenvalue.
func (p Points) Map(w *graph.Node) Points {
	q := p.Congruence(w)
	q.floor, q.samples = p.floor, p.samples
	return q
}

// Spectral applies a positive function to the eigenvalues.
func (p Points) Spectral(f graph.Func) Points {
	q := p.next(p.f != nil || *p.tensor == nil)
	if q.f != nil {
		p.scope.Note("shares the decomposition before it")
		f = q.f.Then(f)
	}
	q.f = &f
	return q
}

// Power returns Xᵗ.
func (p Points) Power(t float64) Points {
	switch {
	case t == 1:
		return p
	case p.isExp:
		return Exp(p.scope, p.base.Scale(t))
	}
	return p.Spectral(p.guarded(graph.Power(t)))
}

// Floor raises the eigenvalues to a threshold.
func (p Points) Floor(threshold float64) Points {
	q, fromSamples := p, p.samples != nil && p.scope.Folds()
	if p.scope.Folds() && p.floor >= threshold || fromSamples && p.samples.Above(threshold) {
		p.scope.Note("skipped: no eigenvalue can be below the threshold")
	} else if q = p.Spectral(graph.Clamp(threshold, math.Inf(1))); fromSamples {
		p.scope.Note("skipped if no sample has an eigenvalue below the threshold")
	}
	q.floor = max(p.floor, threshold)
	return q
}

// guarded keeps f from an eigenvalue that should be at the floor, but that the rounding of a large one has taken to zero.
func (p Points) guarded(f graph.Func) graph.Func {
	if p.floor == 0 {
		return f
	}
	return graph.Clamp(p.floor/2, math.Inf(1)).Then(f)
}

// Log returns the logarithms, which are symmetric matrices.
func (p Points) Log() *graph.Node {
	if p.isExp {
		p.scope.Note("cancels the exponential before it")
		return p.base
	}
	return p.Spectral(p.guarded(graph.Log)).Tensor()
}
