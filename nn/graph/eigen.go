package graph

import (
	"math"

	"repro/internal/linalg/lanes"
)

// The primitives of this file read the symmetric part of X = UΛUᵀ, and share one decomposition of it.
// None differentiates an eigenvector by itself, which has no derivative where eigenvalues tie.

// decomposition returns a node with the eigenvectors as columns, and then the eigenvalues, descending, as one more.
func (x *Node) decomposition() *Node {
	if x.detachedOf != nil {
		return x.detachedOf.decomposition()
	}
	if x.eigenpairs == nil {
		n := x.requireSquare("an eigendecomposition")
		x.eigenpairs = perMatrix(x.shape.With(n, n+1), func(ws *workspace) {
			both := ws.matrix(n+1, n)
			vectors := ws.loadInto(both.Slice(0, 0, n, n), x, x.data)
			addTranspose(vectors, 0.5)
			ws.eigen.Decompose(vectors, both.Row(n))
			ws.store(both)
		}, nil, x)
	}
	return x.eigenpairs
}

// eigenpairs loads a decomposition, which must be the second input, with the eigenvectors in rows.
func (ws *workspace) eigenpairs() (vectors lanes.Matrix, values []lanes.Vec) {
	both := ws.load(ws.node.inputs[1])
	return both.Slice(0, 0, both.Cols, both.Cols), both.Row(both.Cols)
}

// withEigenvalues returns U·diag(values)·Uᵀ.
func (ws *workspace) withEigenvalues(vectors lanes.Matrix, values []lanes.Vec) lanes.Matrix {
	n := len(values)
	scaled, out := ws.matrix(n, n), ws.matrix(n, n)
	for i, value := range values {
		lanes.Scale(scaled.Row(i), value, vectors.Row(i))
	}
	lanes.MulMirrored(out, vectors.T(), scaled)
	return out
}

// Spectral returns U·f(Λ)·Uᵀ: the function applied to the eigenvalues of a symmetric matrix.
func (x *Node) Spectral(f Func) *Node {
	return x.spectral(family{
		at:    func(value, _ float64) float64 { return f.At(value) },
		slope: func(a, b, _ float64) float64 { return f.Slope(a, b) },
	})
}

// Pow returns Xᵗ for a positive definite X and an exponent of 1×1, which gets a gradient too.
func (x *Node) Pow(t *Node) *Node {
	require(t.shape.Rows*t.shape.Cols == 1, "an exponent must be 1×1, not %v", t.shape)
	shape := common(x.shape, t.shape)
	byExponent := func(value, t float64) float64 { return math.Pow(value, t) * math.Log(value) }
	return x.Broadcast(shape).spectral(family{math.Pow, powerSlope, byExponent}, t.Broadcast(shape.With(1, 1)))
}

// family is a [Func] that may depend on a parameter t.
type family struct {
	at          func(x, t float64) float64
	slope       func(a, b, t float64) float64
	byParameter func(x, t float64) float64
}

// spectral applies a function to the eigenvalues. For the gradient G by the result, that by X is
// U(K ∘ UᵀGU)Uᵀ, where K holds the slopes of f between each two eigenvalues.
func (x *Node) spectral(f family, parameter ...*Node) *Node {
	apply := func(ws *workspace, values []lanes.Vec) (mapped []lanes.Vec, t lanes.Vec) {
		for _, node := range parameter {
			m := ws.load(node)
			t = *m.At(0, 0)
		}
		m := ws.matrix(1, len(values))
		mapped = m.Row(0)
		for i := range values {
			for lane, value := range values[i] {
				mapped[i][lane] = f.at(value, t[lane])
			}
		}
		return mapped, t
	}
	return perMatrix(x.shape, func(ws *workspace) {
		vectors, values := ws.eigenpairs()
		mapped, _ := apply(ws, values)
		ws.store(ws.withEigenvalues(vectors, mapped))
	}, func(ws *workspace) {
		vectors, values := ws.eigenpairs()
		mapped, t := apply(ws, values)
		gradient := ws.gradient()
		addTranspose(gradient, 0.5)
		inner := ws.sandwich(vectors, gradient)
		if len(parameter) > 0 {
			total := ws.matrix(1, 1)
			total.Zero()
			for i := range values {
				for lane, value := range values[i] {
					total.At(0, 0)[lane] += inner.At(i, i)[lane] * f.byParameter(value, t[lane])
				}
			}
			ws.storeGradient(2, total)
		}
		if x.variable {
			f.scaleBySlopes(inner, values, mapped, &t)
			ws.storeGradient(0, ws.sandwich(vectors.T(), inner))
		}
	}, append([]*Node{x, x.decomposition()}, parameter...)...)
}

func (f family) scaleBySlopes(m lanes.Matrix, values, mapped []lanes.Vec, t *lanes.Vec) {
	const distinct = 1e-4 // function values that differ by this share lose only four digits in the plain quotient
	for i := range values {
		row, a, fa := m.Row(i), &values[i], &mapped[i]
		for j := range i + 1 {
			entry, b, fb := &row[j], &values[j], &mapped[j]
			for lane := range lanes.Width {
				if rise := fa[lane] - fb[lane]; math.Abs(rise) > distinct*(1+math.Abs(fa[lane])) {
					entry[lane] *= rise / (a[lane] - b[lane])
				} else {
					entry[lane] *= f.slope(a[lane], b[lane], t[lane])
				}
			}
			*m.At(j, i) = *entry
		}
	}
}

// Eigenvalues returns the eigenvalues of a symmetric matrix as a column, ascending.
func (x *Node) Eigenvalues() *Node {
	return perMatrix(x.shape.With(x.shape.Rows, 1), func(ws *workspace) {
		_, values := ws.eigenpairs()
		out := ws.matrix(1, len(values))
		copy(out.Row(0), values)
		ws.store(out)
	}, func(ws *workspace) {
		vectors, _ := ws.eigenpairs()
		gradient := ws.gradient()
		ws.storeGradient(0, ws.withEigenvalues(vectors, gradient.Row(0)))
	}, x, x.decomposition()).Flip(Rows)
}

// Shares of the largest eigenvalue.
const (
	// Two eigenvalues this close are tied, and no gradient flows between their vectors.
	tied = 1e-10
	// An eigenvalue this small is rounding, and its vector is replaced by zeros.
	vanishing = 1e-14
)

// LeadingSpan returns the eigenvectors of the q largest eigenvalues of a positive semidefinite matrix,
// for code that depends only on their span. Its gradient is exact unless the q-th eigenvalue ties with the next.
func (x *Node) LeadingSpan(q int) *Node { return x.leading(q, false) }

// LeadingVectors is [Node.LeadingSpan] for code that depends on each vector. Their signs are
// arbitrary, and eigenvalues that tie exchange no gradient.
func (x *Node) LeadingVectors(q int) *Node { return x.leading(q, true) }

// leading returns U₁. For the gradient G by it, that by X is sym(U·(UᵀG / gaps)·U₁ᵀ).
// The terms between two of the kept vectors cancel if only the span matters.
func (x *Node) leading(q int, eachVector bool) *Node {
	n := x.shape.Rows
	require(q <= n, "%v has no %d eigenvectors", x.shape, q)
	return perMatrix(x.shape.With(n, q), func(ws *workspace) {
		vectors, values := ws.eigenpairs()
		for i := range q {
			var keep lanes.Vec
			for lane, value := range values[i] {
				if math.IsNaN(value) {
					keep[lane] = value
				} else if value > vanishing*values[0][lane] {
					keep[lane] = 1
				}
			}
			lanes.Scale(vectors.Row(i), keep, vectors.Row(i))
		}
		ws.store(vectors.Slice(0, 0, q, n))
	}, func(ws *workspace) {
		vectors, values := ws.eigenpairs()
		inner, turned, out := ws.matrix(q, n), ws.matrix(q, n), ws.matrix(n, n)
		mulInto(inner, ws.gradient(), vectors.T())
		for i := range q {
			row := inner.Row(i)
			for j := range row {
				for lane, largest := range values[0] {
					if gap := values[i][lane] - values[j][lane]; (eachVector || j >= q) && math.Abs(gap) > tied*largest {
						row[j][lane] /= gap
					} else {
						row[j][lane] = 0
					}
				}
			}
		}
		mulInto(turned, inner, vectors)
		lanes.Mul(out, turned.T(), ws.load(ws.node))
		addTranspose(out, 0.5)
		ws.storeGradient(0, out)
	}, x, x.decomposition())
}
