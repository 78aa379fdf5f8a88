package grassmann

import (
	"math"

	"repro/nn/graph"
)

// Projections is a batch of matrices FFᵀ: projection matrices, or means of them. Unless folding is
// off, only the thin factor F is computed.
type Projections struct {
	factor Points
	order  int         // of the subspaces
	whole  *graph.Node // FFᵀ, if folding is off
}

// Project returns XXᵀ.
func (p Points) Project() Projections {
	projections := Projections{factor: p, order: p.shape.Cols}
	if !p.scope.Folds() {
		projections.whole = projections.Tensor()
	}
	return projections
}

// Kind returns "projections".
func (Projections) Kind() string { return "projections" }

// Shape returns channels × dimension × dimension.
func (p Projections) Shape() graph.Shape {
	return p.factor.shape.With(p.factor.shape.Rows, p.factor.shape.Rows)
}

// Tensor returns the whole matrices.
func (p Projections) Tensor() *graph.Node {
	if p.whole != nil {
		return p.whole
	}
	factor := p.factor.node(product)
	return factor.Mul(factor.T())
}

// Features returns the packed upper triangles.
func (p Projections) Features() *graph.Node {
	if p.whole != nil {
		return p.whole.Pack()
	}
	return p.factor.node(product).PackedOuter()
}

// PoolWithin averages 2×2 patches. That gives (PF)(PF)ᵀ, where P averages pairs of rows.
func (p Projections) PoolWithin() Projections {
	p.factor = p.factor.Halve()
	if p.whole != nil {
		p.whole = p.whole.Pool(graph.Rows, 2).Pool(graph.Cols, 2)
	}
	return p
}

// PoolAcross averages each run of so many channels. That gives BBᵀ, with B = [F₁ … Fₙ]/√n.
func (p Projections) PoolAcross(channels int) Projections {
	apart, shape := p.factor, p.factor.shape
	shape.Channels, shape.Cols = shape.Channels/channels, shape.Cols*channels
	p.factor = apart.then(shape, func(need) pending {
		return pending{base: apart.node(product).Gather(shape.Channels, shape.Rows, shape.Cols, func(to graph.Index) (graph.Index, float64) {
			from := graph.Index{Channel: to.Channel*channels + to.Col/apart.shape.Cols, Row: to.Row, Col: to.Col % apart.shape.Cols}
			return from, 1 / math.Sqrt(float64(channels))
		})}
	})
	if p.whole != nil {
		p.whole = p.whole.Pool(graph.Channels, channels)
	}
	return p
}

// Leading returns the eigenvectors of the q largest eigenvalues.
//
// They are the left singular vectors of F. If F has q columns they span the same subspace as F, and
// otherwise they are those of FV, made of length 1, where V holds the leading eigenvectors of the smaller FᵀF.
func (p Projections) Leading(q int) Points {
	f := p.factor
	if p.whole != nil || f.shape.Cols > f.shape.Rows || q > f.shape.Cols {
		return Leading(f.scope, p.Tensor(), q)
	}
	return f.then(f.shape.With(f.shape.Rows, q), func(n need) pending {
		if n != exact && q == f.shape.Cols {
			f.scope.Note("needs no eigenvectors, since the rank is the order")
			return f.unapplied(span)
		}
		f.scope.Note("decomposes the Gram matrix of the factor")
		factor := f.node(product)
		return pending{base: factor.Mul(Leading(f.scope, factor.T().Mul(factor), q).node(n))}
	}).Orthonormalize()
}
