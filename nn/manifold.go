package nn

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"repro/internal/linalg"
	"repro/nn/internal/flat"
)

// Matrix is a row-major matrix with no gap between its rows.
type Matrix = blas64.General

// Manifold is the set that a weight's matrices stay in. Its methods are called from several goroutines at once.
type Manifold interface {
	// Project replaces the Euclidean gradient at w by the Riemannian one.
	Project(w, gradient Matrix, work *Workspace)
	// Retract moves w along length·direction, and keeps it on the manifold. It may overwrite the direction.
	Retract(w, direction Matrix, length float64, work *Workspace)
}

// Transporter is a Manifold that carries a momentum along with its point. AMSGrad then keeps one second moment for
// the whole matrix, as Riemannian AMSGrad does (Bécigneul and Ganea, ICLR 2019).
type Transporter interface {
	Manifold
	// Transport moves w along length·momentum, and turns the momentum into a tangent at the new point.
	Transport(w, momentum Matrix, length float64, work *Workspace)
}

// The manifolds.
var (
	// Euclidean weights are free. Only they have weight decay.
	Euclidean Manifold = euclidean{}
	// Frozen weights keep their starting values.
	Frozen Manifold = frozen{}
	// PSD is the rule of the GrNet paper's Eq. 9 and 10: a plain step against G − G·WᵀW.
	PSD Manifold = psd{}
	// Stiefel keeps the rows orthonormal: a step against G − sym(G·Wᵀ)·W, and then QR.
	Stiefel Manifold = stiefel{}
	// CanonicalStiefel is Stiefel with the gradient G − W·Gᵀ·W of the canonical metric, as the later SPD networks have it.
	CanonicalStiefel Manifold = stiefel{canonical: true}
	// SPD keeps a matrix P symmetric and positive definite: a step against P·sym(G)·P along a geodesic of the affine-invariant metric.
	SPD Manifold = spd{}
)

// Workspace lends temporary matrices, so that a step allocates nothing.
type Workspace struct {
	buffers [][]float64
	used    int
}

// Matrix returns a matrix of unspecified content, which lasts until the manifold's method returns.
func (w *Workspace) Matrix(rows, cols int) Matrix {
	if w.used == len(w.buffers) {
		w.buffers = append(w.buffers, nil)
	}
	w.used++
	return flat.In(&w.buffers[w.used-1], rows, cols)
}

// product returns op(a)·op(b).
func (w *Workspace) product(tA, tB blas.Transpose, a, b Matrix) Matrix {
	rows, cols := a.Rows, b.Cols
	if tA == blas.Trans {
		rows = a.Cols
	}
	if tB == blas.Trans {
		cols = b.Rows
	}
	c := w.Matrix(rows, cols)
	linalg.Gemm(tA, tB, 1, a, b, 0, c)
	return c
}

func (w *Workspace) mul(a, b Matrix) Matrix { return w.product(blas.NoTrans, blas.NoTrans, a, b) }

func (w *Workspace) copyOf(a Matrix) Matrix {
	c := w.Matrix(a.Rows, a.Cols)
	copy(c.Data, a.Data)
	return c
}

// solve returns a⁻¹b by elimination. The symmetric part of a must be positive definite, so that no pivot is small.
func (w *Workspace) solve(a, b Matrix) Matrix {
	n := a.Rows
	both, x := w.Matrix(n, n+b.Cols), w.Matrix(n, b.Cols)
	for i := range n {
		copy(flat.Row(both, i), flat.Row(a, i))
		copy(flat.Row(both, i)[n:], flat.Row(b, i))
	}
	window := func(top, bottom, left, right int) Matrix {
		return Matrix{Rows: bottom - top, Cols: right - left, Stride: both.Stride, Data: both.Data[top*both.Stride+left:]}
	}
	// The rows of a band are reduced one by one, and then clear their columns in all other rows by one product.
	const band = 6
	for top := 0; top < n; top += band {
		end := min(top+band, n)
		for i := top; i < end; i++ {
			pivot := flat.Row(both, i)[i:]
			linalg.Scale(1/pivot[0], pivot)
			for j := top; j < end; j++ {
				if row := flat.Row(both, j)[i:]; j != i {
					linalg.Axpy(-row[0], pivot, row)
				}
			}
		}
		pivots := window(top, end, end, both.Cols)
		if top > 0 {
			linalg.Gemm(blas.NoTrans, blas.NoTrans, -1, window(0, top, top, end), pivots, 1, window(0, top, end, both.Cols))
		}
		if end < n {
			linalg.Gemm(blas.NoTrans, blas.NoTrans, -1, window(end, n, top, end), pivots, 1, window(end, n, end, both.Cols))
		}
	}
	for i := range n {
		copy(flat.Row(x, i), flat.Row(both, i)[n:])
	}
	return x
}

func addIdentity(m Matrix) {
	for i := range m.Rows {
		m.Data[i*m.Stride+i]++
	}
}

type euclidean struct{}

func (euclidean) Project(_, _ Matrix, _ *Workspace) {}

func (euclidean) Retract(w, direction Matrix, length float64, _ *Workspace) {
	linalg.Axpy(length, direction.Data, w.Data)
}

type frozen struct{ euclidean }

func (frozen) Project(_, gradient Matrix, _ *Workspace) { clear(gradient.Data) }

type psd struct{ euclidean }

func (psd) Project(w, gradient Matrix, work *Workspace) {
	linalg.Gemm(blas.NoTrans, blas.NoTrans, -1, work.product(blas.NoTrans, blas.Trans, gradient, w), w, 1, gradient)
}
