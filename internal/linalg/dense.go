package linalg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"repro/internal/parallel"
)

// ErrNotFinite is returned by a factorisation of a matrix that holds NaN or an infinity.
var ErrNotFinite = errors.New("the matrix has an entry that is NaN or infinite")

// epsilon is the distance from 1 to the next float64.
const epsilon = 0x1p-52

// Mul returns a·b. Dense matrices and their transposes are read in place.
func Mul(a, b mat.Matrix) *mat.Dense {
	rows, _ := a.Dims()
	_, cols := b.Dims()
	c := mat.NewDense(rows, cols, nil)
	rawA, tA := unwrap(a)
	rawB, tB := unwrap(b)
	Gemm(tA, tB, 1, rawA, rawB, 0, c.RawMatrix())
	return c
}

// Gram returns aᵀa, exactly symmetric, for about half the work of [Mul].
func Gram(a mat.Matrix) *mat.Dense {
	raw, t := unwrap(a)
	rows, n := a.Dims()
	gram := mat.NewDense(n, n, nil)
	g := gram.RawMatrix()
	columns := func(from, to int) blas64.General {
		if t == blas.Trans {
			return window(raw, from, 0, to-from, rows)
		}
		return window(raw, 0, from, rows, to-from)
	}
	width := 24 * min(1+n/200, 5)
	strip := func(i int) {
		from, to := i*width, min((i+1)*width, n)
		GemmSerial(flip(t), t, 1, columns(from, n), columns(from, to), 0, window(g, from, from, n-from, to-from))
	}
	inParallelIf(rows*n*n/2 >= parallelWork, ceilDiv(n, width), strip)
	MirrorLower(gram)
	return gram
}

// inParallelIf runs a loop, on all free cores if it is worth the hand-off.
func inParallelIf(worthwhile bool, n int, body func(i int)) {
	if worthwhile {
		parallel.For(n, body)
		return
	}
	for i := range n {
		body(i)
	}
}

// parallelWork is the number of multiply-adds from which sharing a job pays.
const parallelWork = 1 << 20

// Symmetrize replaces the square matrix a by (a + aᵀ)/2.
func Symmetrize(a *mat.Dense) {
	eachLowerRun(a, func(lower, upper []float64, stride int) {
		for j, v := range lower {
			mean := (v + upper[j*stride]) / 2
			lower[j], upper[j*stride] = mean, mean
		}
	})
}

// MirrorLower copies the lower triangle of the square matrix a over the upper.
func MirrorLower(a *mat.Dense) {
	eachLowerRun(a, func(lower, upper []float64, stride int) {
		for j, v := range lower {
			upper[j*stride] = v
		}
	})
}

// eachLowerRun visits the strict lower triangle in pieces of rows, in an order that suits the cache.
// The mirror image of lower[j] is upper[j*stride].
func eachLowerRun(a *mat.Dense, visit func(lower, upper []float64, stride int)) {
	const run = 64
	g := square(a)
	for from := 0; from < g.Rows; from += run {
		for i := from + 1; i < g.Rows; i++ {
			visit(row(g, i)[from:min(from+run, i)], g.Data[from*g.Stride+i:], g.Stride)
		}
	}
}

// Finite reports whether a is free of NaN and infinities.
func Finite(a mat.Matrix) bool {
	g, _ := unwrap(a)
	if g.Stride == g.Cols {
		g.Rows, g.Cols = 1, g.Rows*g.Cols
	}
	for i := range g.Rows {
		// The sum of squares is quick, and settles it unless it overflows.
		if r := row(g, i); !(dot(r, r) <= math.MaxFloat64 || largestMagnitude(r) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// Identity returns the n×n identity matrix.
func Identity(n int) *mat.Dense {
	identity := mat.NewDense(n, n, nil)
	for i := range n {
		identity.Set(i, i, 1)
	}
	return identity
}

// Bytes returns the memory that the entries of a take.
func Bytes(a *mat.Dense) int64 {
	rows, cols := a.Dims()
	return 8 * int64(rows) * int64(cols)
}

// unwrap returns storage that holds a, or its transpose. It copies only if a is not dense.
func unwrap(a mat.Matrix) (blas64.General, blas.Transpose) {
	switch a := a.(type) {
	case mat.RawMatrixer:
		return a.RawMatrix(), blas.NoTrans
	case mat.Untransposer:
		raw, t := unwrap(a.Untranspose())
		return raw, flip(t)
	}
	return mat.DenseCopyOf(a).RawMatrix(), blas.NoTrans
}

func flip(t blas.Transpose) blas.Transpose {
	if t == blas.NoTrans {
		return blas.Trans
	}
	return blas.NoTrans
}

func square(a *mat.Dense) blas64.General {
	g := a.RawMatrix()
	if g.Rows != g.Cols {
		panic(mat.ErrSquare)
	}
	return g
}

func row(g blas64.General, i int) []float64 {
	return g.Data[i*g.Stride:][:g.Cols]
}

// window returns the rows×cols part of g that starts at (i, j).
func window(g blas64.General, i, j, rows, cols int) blas64.General {
	if rows == 0 || cols == 0 {
		return blas64.General{Rows: rows, Cols: cols, Stride: g.Stride}
	}
	return blas64.General{Rows: rows, Cols: cols, Stride: g.Stride, Data: g.Data[i*g.Stride+j:]}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }

// copyRows sets dst = src.
func copyRows(dst, src blas64.General) {
	for i := range src.Rows {
		copy(row(dst, i), row(src, i))
	}
}
