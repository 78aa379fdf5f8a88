package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"repro/internal/simd"
)

// Gemm sets c = alpha·op(a)·op(b) + beta·c, on all free cores if the product is large.
// If beta is 0, c is not read. It must not overlap a or b.
func Gemm(tA, tB blas.Transpose, alpha float64, a, b blas64.General, beta float64, c blas64.General) {
	gemm(tA, tB, alpha, &a, &b, nil, nil, beta, &c, true)
}

// GemmSerial is [Gemm], with the same result, for the bodies of parallel loops.
func GemmSerial(tA, tB blas.Transpose, alpha float64, a, b blas64.General, beta float64, c blas64.General) {
	gemm(tA, tB, alpha, &a, &b, nil, nil, beta, &c, false)
}

// GemmPackedSerial is [GemmSerial] with a right operand that is packed already.
func GemmPackedSerial(tA blas.Transpose, alpha float64, a blas64.General, b *Packed, beta float64, c blas64.General) {
	gemm(tA, blas.NoTrans, alpha, &a, &b.matrix, b, nil, beta, &c, false)
}

// GemmStacked is [GemmPackedSerial] for each of several left operands in turn, with the results one
// below the other in c. Each operand is fetched from memory while the one before it is at work.
func GemmStacked(tA blas.Transpose, alpha float64, stack []blas64.General, b *Packed, beta float64, c blas64.General) {
	checkStorage(&c)
	top := 0
	for i := range stack {
		var next []float64
		if i+1 < len(stack) {
			next = stack[i+1].Data
		}
		_, rows, _ := factorOf(tA, &stack[i])
		part := window(c, top, 0, min(rows, c.Rows-top), c.Cols)
		gemm(tA, blas.NoTrans, alpha, &stack[i], &b.matrix, b, next, beta, &part, false)
		top += rows
	}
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
	padded := roundUp(cols, panelCols)
	p.matrix = blas64.General{Rows: depth, Cols: cols, Stride: padded, Data: aligned(&p.buffer, depth*padded)}
	switch {
	case depth == 0 || cols == 0:
	case simd.Assembly:
		for from, step := 0, depthStep(depth); from < depth; from += step {
			pack(p.matrix.Data[from*padded:], src.from(from, 0), min(step, depth-from), cols, panelCols)
		}
	case tB == blas.NoTrans:
		copyRows(p.matrix, b)
	default:
		Transpose(p.matrix, b)
	}
}

func gemm(tA, tB blas.Transpose, alpha float64, a, b *blas64.General, packed *Packed, next []float64, beta float64, c *blas64.General, shared bool) {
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
	case !simd.Assembly:
		blas64.Gemm(tA, tB, alpha, *a, *b, beta, *c)
	default:
		p := product{tile: currentTiling(), a: left, b: right, next: next, packed: packed != nil, c: *c, depth: depth, alpha: alpha, beta: beta}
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
