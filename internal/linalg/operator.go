package linalg

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"repro/internal/parallel"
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
	s := &sparse{denseOperator: denseOperator{a}, rows: make([][]Edge, n)}
	var edges []Edge
	for i := range s.rows {
		edges = edges[:0]
		for j, weight := range a.RawRowView(i) {
			if weight != 0 {
				edges = append(edges, Edge{j, weight})
			}
		}
		// The test is on the rows so far, so that a dense matrix is not copied first.
		if s.edges += len(edges); s.edges*sparsePenalty > n*min(n, i+n/8) {
			return s.denseOperator
		}
		s.rows[i] = slices.Clone(edges)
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

type sparse struct {
	denseOperator
	rows  [][]Edge
	edges int
}

func (s *sparse) cost() float64           { return sparsePenalty * float64(s.edges) }
func (s *sparse) Apply(dst, x *mat.Dense) { MulSparse(dst, s.rows, x) }

// Edge is an entry in a row of a sparse matrix.
type Edge struct {
	To     int // the column
	Weight float64
}

// MulSparse sets dst = A·x, for the sparse matrix A with the given rows.
func MulSparse[Row ~[]Edge](dst *mat.Dense, rows []Row, x *mat.Dense) {
	const rowsPerTask = 128
	in, out := x.RawMatrix(), dst.RawMatrix()
	if out.Rows != len(rows) || in.Cols != out.Cols {
		panic(mat.ErrShape)
	}
	parallel.For(ceilDiv(len(rows), rowsPerTask), func(task int) {
		for i := task * rowsPerTask; i < min((task+1)*rowsPerTask, len(rows)); i++ {
			if !combineRows(row(out, i), rows[i], &in) {
				panic(mat.ErrIndexOutOfRange)
			}
		}
	})
}
