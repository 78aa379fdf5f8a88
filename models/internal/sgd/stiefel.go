package sgd

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
)

// panel is the number of rows that the retraction orthogonalises with one pair of products.
const panel = 24

// Stiefel takes steps that keep a matrix's rows orthonormal. The zero value is ready.
type Stiefel struct{ overlap Matrix }

// Descend projects the gradient G, in place, to the tangent G − sym(G·Wᵀ)·W, steps against it,
// and retracts to the orthonormal factor of a QR decomposition with a positive diagonal.
func (st *Stiefel) Descend(step Step, w Weights, gradient Matrix) {
	n := w.Rows
	overlap := Resize(&st.overlap, n, n)
	linalg.Gemm(blas.NoTrans, blas.Trans, 1, gradient, w.Matrix, 0, overlap)
	for i := range n {
		for j := range i {
			mean := (overlap.Data[i*n+j] + overlap.Data[j*n+i]) / 2
			overlap.Data[i*n+j], overlap.Data[j*n+i] = mean, mean
		}
	}
	linalg.Gemm(blas.NoTrans, blas.NoTrans, -1, overlap, w.Matrix, 1, gradient)
	step.Descend(w, 1, gradient.Data)
	if longest := st.gramSchmidt(w.Matrix); longest > 2 {
		st.gramSchmidt(w.Matrix) // after a long step, one pass leaves visible rounding
	}
}

// gramSchmidt orthonormalises the rows of w, and returns the largest factor by which removing
// the earlier rows shortened one. Rows whose squares overflow become NaN.
func (st *Stiefel) gramSchmidt(w Matrix) (shrinkage float64) {
	var before [panel]float64
	for top := 0; top < w.Rows; top += panel {
		rows := Rows(w, top, min(panel, w.Rows-top))
		for i := range rows.Rows {
			row := Rows(rows, i, 1).Data
			before[i] = math.Sqrt(linalg.Dot(row, row))
		}
		if top > 0 {
			done, overlap := Rows(w, 0, top), Resize(&st.overlap, top, rows.Rows)
			linalg.Gemm(blas.NoTrans, blas.Trans, 1, done, rows, 0, overlap)
			linalg.Gemm(blas.Trans, blas.NoTrans, -1, overlap, done, 1, rows)
		}
		for i := range rows.Rows {
			row := Rows(rows, i, 1).Data
			for j := range i {
				earlier := Rows(rows, j, 1).Data
				linalg.Axpy(-linalg.Dot(earlier, row), earlier, row)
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
