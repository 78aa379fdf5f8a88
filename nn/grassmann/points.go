// Package grassmann holds the network layers on subspaces, and the values that they hand each other.
//
// A subspace is given by a basis X, but most layers depend only on its span. So [Points] leaves its steps
// pending until a layer asks for the span, for some orthonormal basis, or for the exact basis. It then
// records only the steps that can make a difference, and multiplies the maps between them into one.
// A layer that asks for the exact basis is always right, and slows down only the steps before it.
package grassmann

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

// need says how much of a basis X matters to its reader.
type need int

const (
	span    need = iota // the subspace alone
	product             // XXᵀ
	exact               // X itself
)

// Points is a batch of bases of dimension × order. Its methods return new values and change nothing.
type Points struct {
	scope       *nn.Scope // of the layer that holds it
	shape       graph.Shape
	orthonormal bool
	// resolve returns a basis that serves the need.
	resolve func(need) pending
	nodes   *[3]*graph.Node // those that have been recorded, by need
}

// pending is a node, and maps that have yet to be applied to it.
type pending struct {
	base    *graph.Node
	factors []nn.Factor
	scopes  []*nn.Scope // of the layers that gave the factors
}

// From returns a layer's input as bases. Projection matrices that have had no OrthMap give
// their factor, which is the basis with the same pooling.
func From(s *nn.Scope, x nn.Value) (Points, error) {
	switch x := x.(type) {
	case Points:
		x.scope = s
		return x, nil
	case Projections:
		if x.factor.shape.Cols == x.order {
			return From(s, x.factor)
		}
		return Points{}, fmt.Errorf("it needs subspaces, but gets %s; put orthmap before it", x.Kind())
	case nn.Samples:
		if x.Form == models.Subspace {
			return Orthonormal(s, x.Tensor()), nil
		}
	}
	return Points{}, fmt.Errorf("it needs subspaces, but gets %s of %v", x.Kind(), x.Shape())
}

// Bases returns the subspaces that the columns of a node span.
func Bases(s *nn.Scope, x *graph.Node) Points {
	return Points{scope: s}.then(x.Shape(), func(need) pending { return pending{base: x} })
}

// Orthonormal is [Bases] for columns that are known to be orthonormal.
func Orthonormal(s *nn.Scope, x *graph.Node) Points {
	p := Bases(s, x)
	p.orthonormal = true
	return p
}

func (p Points) then(shape graph.Shape, resolve func(need) pending) Points {
	return Points{scope: p.scope, shape: shape, resolve: resolve, nodes: new([3]*graph.Node)}
}

// node records a basis that serves the need.
func (p Points) node(n need) *graph.Node {
	if p.nodes[n] == nil {
		x := p.resolve(n)
		if p.nodes[n] = x.base; len(x.factors) > 0 {
			p.nodes[n] = p.scope.Product(x.factors...).Mul(x.base)
		}
		for i := 0; i < len(x.scopes) && len(x.scopes) > 1; i++ {
			x.scopes[i].Note(fmt.Sprintf("folded into one map of %d×%d", p.shape.Rows, x.base.Shape().Rows))
		}
	}
	return p.nodes[n]
}

// unapplied is resolve for a step that can join the pending maps, if the network folds.
func (p Points) unapplied(n need) pending {
	if !p.scope.Folds() || p.nodes[n] != nil {
		return pending{base: p.node(n)}
	}
	return p.resolve(n)
}

// Kind returns "subspaces".
func (Points) Kind() string { return "subspaces" }

// Shape returns channels × dimension × order.
func (p Points) Shape() graph.Shape { return p.shape }

// Span returns some basis of each subspace, which need not be orthonormal. It is the cheapest to ask for.
func (p Points) Span() *graph.Node { return p.node(span) }

// Basis returns some orthonormal basis of each subspace.
func (p Points) Basis() *graph.Node { return p.Orthonormalize().node(product) }

// Tensor returns exactly the bases that the layers so far compute.
func (p Points) Tensor() *graph.Node { return p.node(exact) }

// Features returns the bases with the largest entry of each column positive, since an eigenvector's sign is arbitrary.
func (p Points) Features() *graph.Node {
	x := p.Tensor()
	return x.Times(x.Compute(1, p.shape.Cols, func(signs, basis *mat.Dense) {
		entries, order := basis.RawMatrix().Data, p.shape.Cols
		for j := range order {
			var largest float64
			for i := j; i < len(entries); i += order {
				if math.Abs(entries[i]) > math.Abs(largest) {
					largest = entries[i]
				}
			}
			signs.Set(0, j, math.Copysign(1, largest))
		}
	}))
}

// Map returns WX, for a W that all samples share.
func (p Points) Map(w *graph.Node) Points {
	shape := p.shape.With(w.Shape().Rows, p.shape.Cols)
	shape.Channels = max(shape.Channels, w.Shape().Channels)
	return p.then(shape, func(n need) pending {
		x := p.unapplied(n)
		return pending{x.base, append(slices.Clip(x.factors), nn.Factor{Matrix: w}), append(slices.Clip(x.scopes), p.scope)}
	})
}

// Halve averages each pair of rows. An odd dimension first gets a row of zeros in front.
func (p Points) Halve() Points {
	return p.then(p.shape.With((p.shape.Rows+1)/2, p.shape.Cols), func(n need) pending {
		x := p.unapplied(n)
		last := len(x.factors) - 1
		if last < 0 || x.factors[last].Halved {
			return pending{base: p.node(n).Pool(graph.Rows, 2)}
		}
		factors := slices.Clone(x.factors)
		factors[last].Halved = true
		return pending{x.base, factors, append(slices.Clip(x.scopes), p.scope)}
	})
}

// Rotate returns RX for an orthogonal R that is cheaper to apply than to form. The function applies it to any
// basis, and may fill the given number of channels from one.
func (p Points) Rotate(channels int, apply func(x *graph.Node) *graph.Node) Points {
	shape := p.shape
	shape.Channels = channels
	rotated := p.then(shape, func(n need) pending { return pending{base: apply(p.node(n))} })
	rotated.orthonormal = p.orthonormal
	return rotated
}

// Orthonormalize returns the Q of X = QR.
func (p Points) Orthonormalize() Points {
	if p.orthonormal {
		return p
	}
	var q Points
	q = p.then(p.shape, func(n need) pending {
		switch {
		case n == span && p.scope.Folds():
			p.scope.Note("skipped: only the span matters")
			return p.unapplied(span)
		case n == span:
			return pending{base: q.node(product)}
		case n == product:
			return pending{base: p.node(span).QR()}
		}
		return pending{base: p.node(exact).QR()}
	})
	q.orthonormal = true
	return q
}
