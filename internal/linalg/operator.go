package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"
)

// Operator is a symmetric n×n matrix that is known by its products.
type Operator interface {
	// Size returns n.
	Size() int
	// Apply sets dst = A·x. Both have n rows and the same number of columns.
	Apply(dst, x *mat.Dense)
}

// stored is an Operator that has its entries at hand.
type stored interface {
	// cost is the time that a product takes for each column, in multiply-adds of a dense one.
	cost() float64
	dense() *mat.Dense
}

// sparsePenalty is how many times slower a multiply-add is in a sparse product.
const sparsePenalty = 6

// NewSparse returns the symmetric matrix a as an operator that skips its zeros,
// if they are enough to gain by that. The matrix must not change while the operator is in use.
func NewSparse(a *mat.Dense) Operator {
	n := square(a).Rows
	s := &sparse{denseOperator: denseOperator{a}, starts: make([]int, 1, n+1)}
	for i := range n {
		for j, value := range a.RawRowView(i) {
			if value != 0 {
				s.entries = append(s.entries, entry{j, value})
			}
		}
		// The test is on the rows so far, so that a dense matrix is not copied first.
		if len(s.entries)*sparsePenalty > n*min(n, i+n/8) {
			return s.denseOperator
		}
		s.starts = append(s.starts, len(s.entries))
	}
	return s
}

type denseOperator struct {
	matrix *mat.Dense
}

func (d denseOperator) Size() int         { return d.matrix.RawMatrix().Rows }
func (d denseOperator) cost() float64     { return float64(d.Size()) * float64(d.Size()) }
func (d denseOperator) dense() *mat.Dense { return d.matrix }

func (d denseOperator) Apply(dst, x *mat.Dense) {
	Gemm(blas.NoTrans, blas.NoTrans, 1, d.matrix.RawMatrix(), x.RawMatrix(), 0, dst.RawMatrix())
}

// sparse lists the non-zero entries of row i in entries[starts[i]:starts[i+1]].
type sparse struct {
	denseOperator
	starts  []int
	entries []entry
}

type entry struct {
	column int
	value  float64
}

func (s *sparse) cost() float64 { return sparsePenalty * float64(len(s.entries)) }

func (s *sparse) Apply(dst, x *mat.Dense) {
	const rowsPerTask = 128
	in, out, n := x.RawMatrix(), dst.RawMatrix(), s.Size()
	if in.Rows != n || out.Rows != n || in.Cols != out.Cols {
		panic(mat.ErrShape)
	}
	inParallelIf(s.cost()*float64(in.Cols) >= parallelWork, ceilDiv(n, rowsPerTask), func(task int) {
		for i := task * rowsPerTask; i < min((task+1)*rowsPerTask, n); i++ {
			combineRows(row(out, i), s.entries[s.starts[i]:s.starts[i+1]], in.Data, in.Stride)
		}
	})
}
