package linalg

import (
	"unsafe"

	"gonum.org/v1/gonum/blas/blas64"

	"repro/internal/parallel"
)

// The kernel, strip, multiplies up to tileRows rows of a, which stay in the first-level cache, by
// a block of b, which stays in the second. Each entry of c is summed in order, in runs whose length
// depends on the depth alone. So neither packing nor the division of c among cores changes a bit.
const (
	tileRows = 6
	tileCols = 8

	maxDepth  = 256
	blockSize = 32 << 10     // entries of b in a block
	bandRows  = 4 * tileRows // rows of a transposed a that are packed together

	// An operand is read in place if it spans few entries, or would be used by few tiles.
	smallSize  = 3 << 10
	directRows = 3 * tileRows
	directCols = 2 * tileCols
)

// panels is a block of b in groups of tileCols columns: entry (p, j) is
// data[p*step + j/tileCols*panel + j%tileCols].
type panels struct {
	data        []float64
	step, panel int
}

// product is one accelerated call of gemm.
type product struct {
	a, b        factor
	packed      bool // b.data is the content of a Packed
	c           blas64.General
	depth       int
	alpha, beta float64

	rowParts, colParts int
}

var (
	sharedProducts parallel.Scratch[product]
	packBuffers    parallel.Scratch[[]float64]
)

// share divides c among the cores: by columns as far as it can, since each part packs its own columns of b.
func (p *product) share() {
	workers := parallel.Workers()
	parts := min(workers, p.c.Rows*p.c.Cols*p.depth/(parallelWork/2))
	task := sharedProducts.Get()
	*task = *p
	task.rowParts, task.colParts = 1, 1
	if parts > 1 {
		task.rowParts, task.colParts = p.grid(parts)
	}
	parallel.Run(task.rowParts*task.colParts, task)
	*task = product{}
	sharedProducts.Put(task)
}

// grid chooses the division into at most the given number of parts whose largest part is quickest.
func (p *product) grid(parts int) (rowParts, colParts int) {
	// Packing a column costs about as much as multiplying it by this many rows, and likewise reading a row.
	const overhead = 8
	least := 0
	for across := 1; across <= parts; across++ {
		down := parts / across
		rows, cols := roundUp(ceilDiv(p.c.Rows, down), tileRows), roundUp(ceilDiv(p.c.Cols, across), tileCols)
		if cost := (rows + overhead) * (cols + overhead); across == 1 || cost < least {
			least, rowParts, colParts = cost, down, across
		}
	}
	return rowParts, colParts
}

// Do computes one part of c.
func (p *product) Do(part int) {
	edge := func(i, parts, n, unit int) int { return min(ceilDiv(n, unit)*i/parts*unit, n) }
	i, j := part/p.colParts, part%p.colParts
	top, bottom := edge(i, p.rowParts, p.c.Rows, tileRows), edge(i+1, p.rowParts, p.c.Rows, tileRows)
	left, right := edge(j, p.colParts, p.c.Cols, tileCols), edge(j+1, p.colParts, p.c.Cols, tileCols)
	if top < bottom && left < right {
		p.compute(top, bottom, left, right)
	}
}

// compute sets the rows [top, bottom) of c in the columns [left, right).
func (p *product) compute(top, bottom, left, right int) {
	step, rows, cols := depthStep(p.depth), bottom-top, right-left
	width := cols
	if step*cols > blockSize {
		width = roundUp(ceilDiv(cols, ceilDiv(step*cols, blockSize)), tileCols)
	}
	packA := p.a.col > 2*tileCols && step*p.a.col > smallSize && cols > directCols
	inPlace := p.b.col == 1 && (edgeSafe || cols%tileCols == 0) && (rows <= directRows || step*p.b.row <= smallSize)
	packB := !p.packed && !inPlace

	var band, block []float64
	if packA || packB {
		buffer := packBuffers.Get()
		defer packBuffers.Put(buffer)
		bandSize := bandRows / tileRows * tileCols * maxDepth
		space := aligned(buffer, bandSize+blockSize+tileCols*maxDepth)
		block = space[bandSize:]
		if packA {
			band = space[:bandSize]
		}
	}
	for j := left; j < right; j += width {
		beta, cols := p.beta, min(width, right-j)
		for from := 0; from < p.depth; from += step {
			depth := min(step, p.depth-from)
			b := panels{block, tileCols, depth * tileCols}
			switch {
			case p.packed:
				b.data = p.b.data[from*p.b.row+j*depth:]
			case packB:
				pack(block, p.b.from(from, j), depth, cols, tileCols)
			default:
				b = panels{p.b.from(from, j).data, p.b.row, tileCols}
			}
			p.strips(p.a.from(top, from), band, b, p.c.Data[top*p.c.Stride+j:], rows, cols, depth, beta)
			beta = 1
		}
	}
}

// strips multiplies rows×depth of a by one block of b. Given a band, it packs a there, some strips at a time.
func (p *product) strips(a factor, band []float64, b panels, c []float64, rows, cols, depth int, beta float64) {
	for i, inBand := 0, 0; i < rows; {
		count, part := min(tileRows, rows-i), a.from(i, 0)
		if band != nil {
			if inBand%bandRows == 0 {
				inBand = 0
				pack(band, factor{part.data, a.col, 1}, depth, min(bandRows, rows-i), tileRows)
			}
			part = factor{band[inBand/tileRows*tileCols*depth:], 1, tileCols}
			inBand += tileRows
		} else if left := rows - i; left > tileRows && left < 2*tileRows {
			count = (left + 1) / 2 // a strip of very few rows would wait on its own sums
		}
		strip(part, b, c[i*p.c.Stride:], p.c.Stride, count, cols, depth, p.alpha, beta)
		i += count
	}
}

// depthStep divides a depth evenly into runs of at most maxDepth.
func depthStep(depth int) int {
	if depth <= maxDepth {
		return depth
	}
	return ceilDiv(depth, ceilDiv(depth, maxDepth))
}

// aligned is like resize, but the result starts on a cache line.
func aligned(buffer *[]float64, n int) []float64 {
	const line = 64
	data := resize(buffer, n+line/8)
	return data[-uintptr(unsafe.Pointer(&data[0]))%line/8:][:n]
}
