package graph

import "math"

// For a square X = UΣVᵀ, the symmetric [0 X; Xᵀ 0] has the eigenvalues ±Σ. Unlike XᵀX, it keeps
// the digits of small singular values.
func (x *Node) doubled() *Node {
	n := x.requireSquare("a singular value decomposition")
	return x.Gather(x.shape.Channels, 2*n, 2*n, func(to Index) (Index, float64) {
		i, j := min(to.Row, to.Col), max(to.Row, to.Col)
		if i < n && j >= n {
			return Index{to.Channel, i, j - n}, 1
		}
		return Index{}, 0
	})
}

// Singular returns U·f(Σ)·Vᵀ for a square X = UΣVᵀ. Unless f(0) = 0, that needs an X of full rank.
func (x *Node) Singular(f Func) *Node {
	n := x.shape.Rows
	odd := Func{
		At: func(value float64) float64 { return math.Copysign(1, value) * f.At(math.Abs(value)) },
		Slope: func(a, b float64) float64 {
			if math.Signbit(a) == math.Signbit(b) {
				return f.Slope(math.Abs(a), math.Abs(b))
			}
			return (f.At(math.Abs(a)) + f.At(math.Abs(b))) / max(math.Abs(a-b), 1e-150)
		},
	}
	return x.doubled().Spectral(odd).Gather(x.shape.Channels, n, n, func(to Index) (Index, float64) {
		return Index{to.Channel, to.Row, n + to.Col}, 1
	})
}

// SingularValues returns the singular values of a square matrix as a column, ascending.
func (x *Node) SingularValues() *Node {
	return x.doubled().Eigenvalues().Slice(Rows, x.shape.Rows, 2*x.shape.Rows)
}
