package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"repro/internal/parallel"
)

// reduction writes a symmetric matrix as Q·T·Qᵀ, with T tridiagonal and Q = Hₙ₋₁⋯H₁.
// The reflection Hᵢ = I − τᵢ·xxᵀ clears row i, which then keeps x.
//
// Each step must multiply the remaining matrix by x, and then subtract vwᵀ + wvᵀ from it. The
// subtraction waits for the next step's product, so that one sweep through the triangle does both.
type reduction struct {
	a                blas64.General
	diagonal, beside []float64 // T, in which beside[i] joins rows i and i+1
	taus, v, w, x    []float64

	size, parts int            // the rows that are left, and the number of pieces that they are swept in
	products    blas64.General // each piece's share of the product

	storage, blockStorage []float64
}

// maxParts is the most cores that one sweep can use.
const maxParts = 8

// reduce finds T for the matrix factor·a.
func (r *reduction) reduce(ctx context.Context, a blas64.General, factor float64) error {
	r.load(a, factor)
	for i := a.Rows - 1; ctx.Err() == nil; i-- {
		last := row(r.a, i)
		axpy(-r.v[i], r.w[:i+1], last[:i+1])
		axpy(-r.w[i], r.v[:i+1], last[:i+1])
		r.diagonal[i], r.v[i], r.w[i] = last[i], 0, 0
		if i == 0 {
			break
		}
		r.beside[i-1], r.taus[i] = makeReflector(&last[i-1], last[:i-1])
		clear(last[i:])
		copy(r.x, last[:min(i+4, len(last))])

		y := r.multiply(i)
		r.v, r.x = r.x, r.v
		v, w, tau := r.v[:i], r.w[:i], r.taus[i]
		copy(w, y)
		scale(tau, w)
		axpy(-tau/2*dot(v, w), v, w)
	}
	return ctx.Err()
}

// load lays out the workspace, and copies the lower triangle of 4×4 blocks that sweep works on.
func (r *reduction) load(a blas64.General, factor float64) {
	n, padded := a.Rows, roundUp(a.Rows, 4)
	stride := roundUp(n, 8) | 8 // an odd number of cache lines spreads the rows over the cache
	space := arena(aligned(&r.storage, (padded+maxParts+6)*stride))
	r.a, r.products = space.matrix(padded, stride), space.matrix(maxParts, stride)
	clear(space)
	r.v, r.w, r.x = space.take(stride), space.take(stride), space.take(stride)
	r.diagonal, r.beside, r.taus = space.take(n), space.take(n), space.take(n)
	for i := range padded {
		out := row(r.a, i)[:i&^3+4]
		if i >= n {
			clear(out)
			continue
		}
		clear(out[copy(out, row(a, i)[:i+1]):])
		scale(factor, out)
		for j := i &^ 3; j < i; j++ {
			row(r.a, j)[i] = out[j]
		}
	}
}

// multiply updates the first size rows, and returns their product with x.
func (r *reduction) multiply(size int) []float64 {
	const entriesPerPart = 1 << 14
	r.size, r.parts = size, 1
	for r.parts < maxParts && size*size/2 >= 2*r.parts*entriesPerPart {
		r.parts *= 2
	}
	parallel.Run(r.parts, r)
	y := row(r.products, r.parts-1)[:size]
	for part := range r.parts - 1 {
		end := r.edge(part + 1)
		axpy(1, row(r.products, part)[:end], y[:end])
	}
	return y
}

// edge returns the first row of a part. The parts have equal areas.
func (r *reduction) edge(part int) int {
	if part == r.parts {
		return roundUp(r.size, 2)
	}
	return int(float64(r.size)*math.Sqrt(float64(part)/float64(r.parts))) &^ 3
}

// Do sweeps one part.
func (r *reduction) Do(part int) {
	from, to, y := r.edge(part), r.edge(part+1), row(r.products, part)
	clear(y[:to])
	sweep(r.a.Data, r.a.Stride, from, to, r.v, r.w, r.x, y)
}

// carryBack turns eigenvectors of T, in rows, into those of the matrix, by multiplying them by Qᵀ.
// It takes the reflections a block at a time: with the vectors in the rows of X, their product
// is I − XᵀLᵀX for a lower triangular L.
func (r *reduction) carryBack(ctx context.Context, z blas64.General) error {
	n := z.Cols
	block := min(max(roundUp(min(n/6, z.Rows), 8), 16), 96)
	storage := resize(&r.blockStorage, 2*block*(block+z.Rows))
	for from := 1; from < n && ctx.Err() == nil; from += block {
		count, space := min(block, n-from), arena(storage)
		x := window(r.a, from, 0, count, from+count-1)
		overlaps, l := space.matrix(count, count), space.matrix(count, count)
		Gemm(blas.NoTrans, blas.Trans, 1, x, x, 0, overlaps)
		clear(l.Data)
		for j := range count {
			tau, out := r.taus[from+j], row(l, j)
			for i, overlap := range row(overlaps, j)[:j] {
				axpy(-tau*overlap, row(l, i), out)
			}
			out[j] = tau
		}
		part, along, mixed := window(z, 0, 0, z.Rows, x.Cols), space.matrix(z.Rows, count), space.matrix(z.Rows, count)
		Gemm(blas.NoTrans, blas.Trans, 1, part, x, 0, along)
		Gemm(blas.NoTrans, blas.Trans, 1, along, l, 0, mixed)
		Gemm(blas.NoTrans, blas.NoTrans, -1, mixed, x, 1, part)
	}
	return ctx.Err()
}

// arena hands out consecutive pieces of one buffer.
type arena []float64

func (a *arena) take(n int) []float64 {
	piece := (*a)[:n:n]
	*a = (*a)[n:]
	return piece
}

func (a *arena) matrix(rows, cols int) blas64.General {
	return blas64.General{Rows: rows, Cols: cols, Stride: cols, Data: a.take(rows * cols)}
}
