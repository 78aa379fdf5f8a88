package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// Gemm sets c = alpha·op(a)·op(b) + beta·c, on all free cores if the product is large.
// If beta is 0, c is not read. It must not overlap a or b.
func Gemm(tA, tB blas.Transpose, alpha float64, a, b blas64.General, beta float64, c blas64.General) {
	gemm(tA, tB, alpha, &a, &b, nil, beta, &c, true)
}

// GemmSerial is [Gemm], with the same result, for the bodies of parallel loops.
func GemmSerial(tA, tB blas.Transpose, alpha float64, a, b blas64.General, beta float64, c blas64.General) {
	gemm(tA, tB, alpha, &a, &b, nil, beta, &c, false)
}

// GemmPacked is [Gemm] with a right operand that is packed already.
func GemmPacked(tA blas.Transpose, alpha float64, a blas64.General, b *Packed, beta float64, c blas64.General) {
	gemm(tA, blas.NoTrans, alpha, &a, &b.matrix, b, beta, &c, true)
}

// GemmPackedSerial is [GemmSerial] with a right operand that is packed already.
func GemmPackedSerial(tA blas.Transpose, alpha float64, a blas64.General, b *Packed, beta float64, c blas64.General) {
	gemm(tA, blas.NoTrans, alpha, &a, &b.matrix, b, beta, &c, false)
}

// Packed is a copy of a right operand in the order that the product reads it, which saves
// time if it is used again. The zero value is ready for Pack. Any number of products may read it at once.
type Packed struct {
	matrix blas64.General // its data is in panels if the product is accelerated
	buffer []float64
}

// Pack replaces the content by op(b). It allocates only to grow.
func (p *Packed) Pack(tB blas.Transpose, b blas64.General) {
	src, depth, cols := factorOf(tB, &b)
	padded := roundUp(cols, tileCols)
	p.matrix = blas64.General{Rows: depth, Cols: cols, Stride: padded, Data: aligned(&p.buffer, depth*padded)}
	switch {
	case depth == 0 || cols == 0:
	case accelerated:
		for from, step := 0, depthStep(depth); from < depth; from += step {
			pack(p.matrix.Data[from*padded:], src.from(from, 0), min(step, depth-from), cols, tileCols)
		}
	case tB == blas.NoTrans:
		copyRows(p.matrix, b)
	default:
		transpose(p.matrix, b)
	}
}

func gemm(tA, tB blas.Transpose, alpha float64, a, b *blas64.General, packed *Packed, beta float64, c *blas64.General, shared bool) {
	left, rows, depth := factorOf(tA, a)
	right, inner, cols := factorOf(tB, b)
	checkStorage(c)
	if rows != c.Rows || cols != c.Cols || depth != inner {
		panic(mat.ErrShape)
	}
	switch {
	case rows == 0 || cols == 0:
	case depth == 0:
		for i := range rows {
			if beta == 0 {
				clear(row(*c, i))
			}
			Scale(beta, row(*c, i))
		}
	case !accelerated:
		blas64.Gemm(tA, tB, alpha, *a, *b, beta, *c)
	default:
		p := product{a: left, b: right, packed: packed != nil, c: *c, depth: depth, alpha: alpha, beta: beta}
		if shared && rows*cols*depth >= parallelWork {
			p.share()
		} else {
			p.compute(0, rows, 0, cols)
		}
	}
}

// factor is an operand with its transposition resolved: entry (i, j) is data[i*row+j*col].
type factor struct {
	data     []float64
	row, col int
}

func factorOf(t blas.Transpose, g *blas64.General) (f factor, rows, cols int) {
	checkStorage(g)
	if t == blas.NoTrans {
		return factor{g.Data, g.Stride, 1}, g.Rows, g.Cols
	}
	return factor{g.Data, 1, g.Stride}, g.Cols, g.Rows
}

// from returns the part of f that starts at (i, j).
func (f factor) from(i, j int) factor {
	return factor{f.data[i*f.row+j*f.col:], f.row, f.col}
}

// checkStorage stands in for the bounds checks that the assembly lacks.
func checkStorage(g *blas64.General) {
	if g.Rows < 0 || g.Cols < 0 || g.Rows > 0 && g.Cols > 0 && (g.Stride < g.Cols || len(g.Data) < (g.Rows-1)*g.Stride+g.Cols) {
		panic(mat.ErrShape)
	}
}
