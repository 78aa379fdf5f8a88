package grassmann

import (
	"fmt"

	"repro/nn/graph"
)

// The gyrovector operations of Nguyen and Yang (ICML 2023) start from the origin E, the first q columns of the identity.
// A tangent there is a (D − q) × q block B. It stands for the skew matrix Ω with B below left and −Bᵀ above right.

// Gyration says how a tangent at the origin becomes a rotation.
type Gyration struct {
	Rotation string `yaml:"rotation" enum:"cayley,exp" doc:"The authors' Cayley form (I − Ω)(I + Ω)⁻¹, or the exact exp(Ω) of the theory."`
}

// Cayley returns the rotation of the authors' experiments.
func Cayley() Gyration { return Gyration{Rotation: "cayley"} }

// tangentShape returns the size of a tangent for each of so many channels.
func tangentShape(channels int, points graph.Shape) (graph.Shape, error) {
	if points.Rows <= points.Cols {
		return points, fmt.Errorf("it gets %d dimensions, too few to tell subspaces of order %d apart", points.Rows, points.Cols)
	}
	return graph.Matrices(channels, points.Rows-points.Cols, points.Cols), nil
}

// split returns the first q rows of bases of order q, and the rest.
func split(x *graph.Node) (top, bottom *graph.Node) {
	shape := x.Shape()
	return x.Slice(graph.Rows, 0, shape.Cols), x.Slice(graph.Rows, shape.Cols, shape.Rows)
}

// originLog returns the tangent at the origin that leads to the span of an orthonormal basis.
func originLog(x *graph.Node) *graph.Node {
	top, bottom := split(x)
	return bottom.Mul(top.T().Singular(angleOverSine))
}

// rotate returns R(B)·X.
func (g Gyration) rotate(b, x *graph.Node) *graph.Node {
	top, bottom := split(x)
	top, along := g.turn(b, top, b.T().Mul(bottom))
	return graph.Join(graph.Rows, top, bottom.Add(b.Mul(along)))
}

// rotateOrigin returns R(B)·E.
func (g Gyration) rotateOrigin(b *graph.Node) *graph.Node {
	q := b.Shape().Cols
	top, along := g.turn(b, b.Graph().Identity(q, q), b.Graph().Identity(q, q).Scale(0))
	return graph.Join(graph.Rows, top, b.Mul(along))
}

// turn does a rotation's work on q × q matrices, so that no D × D matrix is formed. Given X₁ and BᵀX₂ for X = [X₁; X₂],
// it returns Y₁ and C such that R(B)·X = [Y₁; X₂ + BC].
func (g Gyration) turn(b, top, pulled *graph.Node) (newTop, along *graph.Node) {
	squares := b.T().Mul(b)
	if g.Rotation == "exp" {
		sinc, drop := squares.Spectral(sincOfRoot), squares.Spectral(cosineDropOfRoot)
		return top.Add(squares.Mul(drop).Mul(top)).Sub(sinc.Mul(pulled)), sinc.Mul(top).Add(drop.Mul(pulled))
	}
	q := b.Shape().Cols
	along = squares.Add(b.Graph().Identity(q, q)).Solve(top.Mix(-2, pulled, -2))
	return along.Mix(-1, top, -1), along
}
