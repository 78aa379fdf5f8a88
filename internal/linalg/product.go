package linalg

import (
	"unsafe"

	"gonum.org/v1/gonum/blas/blas64"

	"repro/internal/parallel"
	"repro/internal/simd"
)

// The kernel, strip, multiplies a tile's height of rows of a, which stay in the first-level cache, by
// a block of b, which stays in the second. Each entry of c is summed in order, in runs whose length
// depends on the depth alone. So no bit depends on the tiling, on packing, or on the division among cores.
const (
	panelCols = 8
	maxDepth  = 256

	bandStrips = 4 // strips of a transposed a that are packed together

	// An operand is read in place if it spans few entries, or would be used by few tiles.
	smallSize    = 3 << 10
	directStrips = 3
	directTiles  = 2
)

// tiling is how the kernel in use wants its work cut.
type tiling struct {
	rows, cols int // of the sums that it keeps in registers
	block      int // entries of b in a block
}

var (
	narrowTiling = tiling{rows: narrowRows, cols: panelCols, block: 32 << 10}
	wideTiling   = tiling{rows: 8, cols: 3 * panelCols, block: 64 << 10}
)

const narrowRows = 6

func currentTiling() tiling {
	if simd.Wide {
		return wideTiling
	}
	return narrowTiling
}

// panels is a block of b in groups of panelCols columns: entry (p, j) is
// data[p*step + j/panelCols*panel + j%panelCols].
type panels struct {
	data        []float64
	step, panel int
}

// product is one accelerated call of gemm.
type product struct {
	tile        tiling
	a, b        factor
	next        []float64 // what the caller will multiply next, or nil
	packed      bool      // b.data is the content of a Packed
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
		rows, cols := roundUp(ceilDiv(p.c.Rows, down), p.tile.rows), roundUp(ceilDiv(p.c.Cols, across), panelCols)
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
	top, bottom := edge(i, p.rowParts, p.c.Rows, p.tile.rows), edge(i+1, p.rowParts, p.c.Rows, p.tile.rows)
	left, right := edge(j, p.colParts, p.c.Cols, panelCols), edge(j+1, p.colParts, p.c.Cols, panelCols)
	if top < bottom && left < right {
		p.compute(top, bottom, left, right)
	}
}

// compute sets the rows [top, bottom) of c in the columns [left, right).
func (p *product) compute(top, bottom, left, right int) {
	step, rows, cols := depthStep(p.depth), bottom-top, right-left
	width := cols
	if step*cols > p.tile.block {
		width = roundUp(ceilDiv(cols, ceilDiv(step*cols, p.tile.block)), p.tile.cols)
	}
	packA := p.a.col > 2*panelCols && step*p.a.col > smallSize && cols > directTiles*p.tile.cols
	inPlace := p.b.col == 1 && (edgeSafe || cols%panelCols == 0) && p.readsInPlace(rows, step*p.b.row)
	packB := !p.packed && !inPlace

	var band, block []float64
	if packA || packB {
		buffer := packBuffers.Get()
		defer packBuffers.Put(buffer)
		bandSize := bandStrips * panelCols * maxDepth
		space := aligned(buffer, bandSize+p.tile.block+2*p.tile.cols*maxDepth)
		block = space[bandSize:]
		if packA {
			band = space[:bandSize]
		}
	}
	for j := left; j < right; j += width {
		beta, cols := p.beta, min(width, right-j)
		for from := 0; from < p.depth; from += step {
			depth := min(step, p.depth-from)
			b := panels{block, panelCols, depth * panelCols}
			switch {
			case p.packed:
				b.data = p.b.data[from*p.b.row+j*depth:]
			case packB:
				pack(block, p.b.from(from, j), depth, cols, panelCols)
			default:
				b = panels{p.b.from(from, j).data, p.b.row, panelCols}
			}
			p.strips(p.a.from(top, from), band, b, p.c.Data[top*p.c.Stride+j:], rows, cols, depth, beta)
			beta = 1
		}
	}
}

// readsInPlace reports whether packing a block of b that spans so many entries would not pay, for so many rows of a.
func (p *product) readsInPlace(rows, span int) bool {
	const cachedStrips = 8 // the limit for a block whose rows are too close to push each other out of the cache
	return span <= smallSize || rows <= directStrips*p.tile.rows || span <= 2*p.tile.block && rows <= cachedStrips*p.tile.rows
}

// strips multiplies rows×depth of a by one block of b. Given a band, it packs a there, some strips at a time.
func (p *product) strips(a factor, band []float64, b panels, c []float64, rows, cols, depth int, beta float64) {
	tileRows := p.tile.rows
	bandRows := bandStrips * tileRows
	// These are changed in place and passed by address, since copying them would stall the short strips of small products.
	part, ahead := a, a
	if band != nil {
		part.row, part.col = 1, panelCols
	}
	for i, inBand := 0, 0; i < rows; {
		count := min(tileRows, rows-i)
		if part.data = a.data[i*a.row:]; band != nil {
			if inBand%bandRows == 0 {
				inBand = 0
				pack(band, factor{part.data, a.col, 1}, depth, min(bandRows, rows-i), tileRows)
			}
			part.data = band[inBand/tileRows*panelCols*depth:]
			inBand += tileRows
		} else if left := rows - i; left > tileRows && left < 2*tileRows {
			count = (left + 1) / 2 // a strip of very few rows would wait on its own sums
		}
		ahead.data, ahead.row = p.ahead(&part, i+count < rows, i, count, depth)
		strip(&part, &ahead, &b, c[i*p.c.Stride:], p.c.Stride, count, cols, depth, p.alpha, beta)
		i += count
	}
}

// ahead returns the rows that the kernel fetches from memory while it works on a strip, one with each tile.
func (p *product) ahead(strip *factor, more bool, first, rows, depth int) (data []float64, stride int) {
	switch {
	case first*depth < len(p.next):
		return p.next[first*depth:], depth
	case more && strip.col == 1:
		return strip.data[rows*strip.row:], strip.row
	}
	return strip.data, 0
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
