package graph

import "repro/internal/linalg/lanes"

// QR returns the Q of X = QR, where R has a positive diagonal. A column that depends on those before it becomes zero.
//
// For the gradient G by Q, that by X is (G − QS)R⁻ᵀ, where S mirrors the upper triangle of QᵀG.
func (x *Node) QR() *Node {
	d, q := x.shape.Rows, x.shape.Cols
	require(d >= q, "%v has too many columns to make them orthonormal", x.shape)
	// A workspace keeps [Qᵀ | R⁻ᵀ].
	y := perMatrix(x.shape, func(ws *workspace) {
		ws.kept.Resize(q, d+q)
		basis := ws.loadInto(ws.kept.Slice(0, 0, q, d), x, x.data)
		lanes.Orthonormalize(*ws.kept)
		ws.store(basis)
	}, func(ws *workspace) {
		basis, inverse := ws.kept.Slice(0, 0, q, d), ws.kept.Slice(0, d, q, q)
		gradient, overlap, out := ws.gradient(), ws.matrix(q, q), ws.matrix(q, d)
		lanes.Mul(overlap, gradient, basis.T())
		mirrorLower(overlap, -1)
		lanes.MulAdd(gradient.T(), basis.T(), overlap)
		lanes.Mul(out.T(), gradient.T(), inverse)
		ws.storeGradient(0, out)
	}, x)
	y.extra = x.shape.Channels * q * (d + q)
	return y
}
