package graph

import (
	"math"

	"repro/internal/linalg/lanes"
)

// Cholesky returns the lower triangular L with X = LLᵀ. A matrix that is not positive definite gives NaN.
//
// For the gradient G by L, that by X is L⁻ᵀSL⁻¹, where 2S mirrors the lower triangle of LᵀG.
func (x *Node) Cholesky() *Node {
	n := x.requireSquare("a Cholesky factorisation")
	return perMatrix(x.shape, func(ws *workspace) {
		upper := ws.load(x)
		for i := range n {
			row := upper.Row(i)
			var factor lanes.Vec
			for lane, pivot := range row[i] {
				factor[lane] = math.Sqrt(pivot) / pivot
			}
			clear(row[:i])
			lanes.Scale(row[i:], factor, row[i:])
			for j := i + 1; j < n; j++ {
				lanes.Subtract(upper.Row(j)[j:], row[j], row[j:])
			}
		}
		ws.store(upper)
	}, func(ws *workspace) {
		upper, middle := ws.load(ws.node), ws.matrix(n, n)
		lanes.Mul(middle, upper, ws.gradient().T())
		mirrorLower(middle, 0.5)
		ws.storeGradient(0, ws.sandwich(ws.invertUpper(upper), middle))
	}, x)
}

// InverseLower returns L⁻¹, where L is the lower triangle of x.
func (x *Node) InverseLower() *Node {
	n := x.requireSquare("an inverse")
	return perMatrix(x.shape, func(ws *workspace) { ws.store(ws.invertUpper(ws.load(x))) }, func(ws *workspace) {
		inverse, half, out := ws.load(ws.node).T(), ws.matrix(n, n), ws.matrix(n, n)
		lanes.Mul(half, inverse, ws.gradient())
		lanes.Mul(out, half, inverse)
		for i := range n {
			row := out.Row(i)
			clear(row[:i])
			lanes.Scale(row[i:], lanes.All(-1), row[i:])
		}
		ws.storeGradient(0, out)
	}, x)
}

// Solve returns X⁻¹B for a symmetric positive definite X.
func (x *Node) Solve(b *Node) *Node {
	inverse := x.Cholesky().InverseLower()
	return inverse.T().Mul(inverse).Mul(b)
}

func (ws *workspace) invertUpper(upper lanes.Matrix) lanes.Matrix {
	n := upper.Rows
	inverse := ws.matrix(n, n)
	inverse.Zero()
	for i := n - 1; i >= 0; i-- {
		row, factors := inverse.Row(i), upper.Row(i)
		row[i] = lanes.All(1)
		for j := i + 1; j < n; j++ {
			lanes.Subtract(row[j:], factors[j], inverse.Row(j)[j:])
		}
		var factor lanes.Vec
		for lane, pivot := range factors[i] {
			factor[lane] = 1 / pivot
		}
		lanes.Scale(row[i:], factor, row[i:])
	}
	return inverse
}
