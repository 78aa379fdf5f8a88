package nn

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/nn/internal/flat"
)

// stiefel is the manifold of matrices with orthonormal rows.
type stiefel struct{ canonical bool }

func (s stiefel) Project(w, gradient Matrix, work *Workspace) {
	overlap := work.product(blas.NoTrans, blas.Trans, w, gradient)
	if !s.canonical {
		flat.Symmetrize(overlap)
	}
	linalg.Gemm(blas.NoTrans, blas.NoTrans, -1, overlap, w, 1, gradient)
}

// Retract takes the orthonormal factor of a QR decomposition with a positive diagonal.
func (stiefel) Retract(w, direction Matrix, length float64, work *Workspace) {
	linalg.Axpy(length, direction.Data, w.Data)
	overlap := work.Matrix(w.Rows, panel).Data
	if shrinkage := gramSchmidt(w, overlap); shrinkage > 2 {
		gramSchmidt(w, overlap) // after a long step, one pass leaves visible rounding
	}
}

// Transport turns W and the momentum M by the Cayley rotation of WᵀU − UᵀW, where U = length·M.
//
// Split M = ΩW + N, with N orthogonal to W. The rotation stays within the rows of W and N, so with
// S = NNᵀ and the small B = (I − length·(Ω − Ωᵀ)/2 + length²·S/4)⁻¹ it is, for H = W + length·N/2,
//
//	W → 2BH − W        M → 2(Ω − length·S/2)BH + 2N − M
func (stiefel) Transport(w, momentum Matrix, length float64, work *Workspace) {
	k := w.Rows
	along, normal := work.product(blas.NoTrans, blas.Trans, momentum, w), work.copyOf(momentum)
	linalg.Gemm(blas.NoTrans, blas.NoTrans, -1, along, w, 1, normal)
	gram, system, identity := work.product(blas.NoTrans, blas.Trans, normal, normal), work.Matrix(k, k), work.Matrix(k, k)
	for i := range k {
		for j := range k {
			system.Data[i*k+j] = length*length/4*gram.Data[i*k+j] - length/2*(along.Data[i*k+j]-along.Data[j*k+i])
		}
	}
	addIdentity(system)
	clear(identity.Data)
	addIdentity(identity)
	half := work.copyOf(w)
	linalg.Axpy(length/2, normal.Data, half.Data)
	turned := work.mul(work.solve(system, identity), half)

	linalg.Axpy(-length/2, gram.Data, along.Data)
	linalg.Gemm(blas.NoTrans, blas.NoTrans, 2, along, turned, -1, momentum)
	linalg.Axpy(2, normal.Data, momentum.Data)
	linalg.Scale(-1, w.Data)
	linalg.Axpy(2, turned.Data, w.Data)
	gramSchmidt(w, work.Matrix(k, panel).Data) // the formula relies on orthonormal rows, so rounding must not build up
}

// panel is the number of rows that are orthogonalised with one pair of products.
const panel = 24

// gramSchmidt orthonormalises the rows of w, and returns the largest factor by which removing
// the earlier rows shortened one. Rows whose squares overflow become NaN.
func gramSchmidt(w Matrix, buffer []float64) (shrinkage float64) {
	var before [panel]float64
	for top := 0; top < w.Rows; top += panel {
		rows := flat.Rows(w, top, min(panel, w.Rows-top))
		for i := range rows.Rows {
			before[i] = math.Sqrt(linalg.Dot(flat.Row(rows, i), flat.Row(rows, i)))
		}
		if top > 0 {
			done, overlap := flat.Rows(w, 0, top), flat.Of(buffer, top, rows.Rows)
			linalg.Gemm(blas.NoTrans, blas.Trans, 1, done, rows, 0, overlap)
			linalg.Gemm(blas.Trans, blas.NoTrans, -1, overlap, done, 1, rows)
		}
		for i := range rows.Rows {
			row := flat.Row(rows, i)
			for j := range i {
				linalg.Axpy(-linalg.Dot(flat.Row(rows, j), row), flat.Row(rows, j), row)
			}
			norm := math.Sqrt(linalg.Dot(row, row))
			if math.IsInf(norm, 0) {
				norm = math.NaN()
			}
			linalg.Scale(1/norm, row)
			shrinkage = max(shrinkage, before[i]/norm)
		}
	}
	return shrinkage
}
