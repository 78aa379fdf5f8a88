package frames

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"repro/internal/linalg"
)

// Resize returns the image at a positive size, by antialiased bicubic interpolation: Pillow's
// default, without its rounding to whole levels.
func (g *Grey) Resize(width, height int) *Grey { return g.picture().resize(width, height) }

var idleFloats = sync.Pool{New: func() any { return new([]float64) }}

// resize narrows a few rows at a time, while they are in the first-level cache, and then resamples the columns.
func (p picture) resize(width, height int) *Grey {
	if width == p.width && height == p.height {
		return p.grey()
	}
	const bandRows = 6
	across, down := lastAcross.get(p.width, width), lastDown.get(p.height, height)
	buffer := idleFloats.Get().(*[]float64)
	defer idleFloats.Put(buffer)
	space := reuse(buffer, bandRows*p.width+p.height*width)
	band, narrow := space[:bandRows*p.width], space[bandRows*p.width:]
	for top := 0; top < p.height; top += bandRows {
		rows := min(bandRows, p.height-top)
		for y := range rows {
			p.row(band[y*p.width:][:p.width], top+y)
		}
		for _, b := range across.blocks {
			linalg.GemmSerial(blas.NoTrans, blas.NoTrans, 1, matrix(band[b.from:], rows, b.weights.Rows, p.width), b.weights,
				0, matrix(narrow[top*width+b.to:], rows, b.weights.Cols, width))
		}
	}
	clamp(narrow)
	result := newGrey(width, height)
	for _, b := range down.blocks {
		linalg.GemmSerial(blas.Trans, blas.NoTrans, 1, b.weights, matrix(narrow[b.from*width:], b.weights.Rows, width, width),
			0, matrix(result.Pix[b.to*width:], b.weights.Cols, width, width))
	}
	clamp(result.Pix)
	return result
}

// reuse gives a buffer a length, with any content.
func reuse[T any](buffer *[]T, length int) []T {
	*buffer = slices.Grow((*buffer)[:0], length)[:length]
	return *buffer
}

func matrix(data []float64, rows, cols, stride int) blas64.General {
	return blas64.General{Rows: rows, Cols: cols, Stride: stride, Data: data}
}

func clamp(values []float64) {
	for i, value := range values {
		if value < 0 {
			values[i] = 0
		} else if value > 255 {
			values[i] = 255
		}
	}
}

// filter resamples a line of from pixels to one of to. It is a banded matrix, held as dense blocks.
type filter struct {
	from, to int
	blocks   []block
}

// block has a row of weights for each pixel that it reads, starting at from,
// and a column for each that it writes, starting at to.
type block struct {
	from, to int
	weights  blas64.General
}

// filterCache keeps the last filter, since the frames of a dataset mostly have one size.
type filterCache struct{ atomic.Pointer[filter] }

var lastAcross, lastDown filterCache

func (c *filterCache) get(from, to int) *filter {
	f := c.Load()
	if f == nil || f.from != from || f.to != to {
		f = newFilter(from, to)
		c.Store(f)
	}
	return f
}

func newFilter(from, to int) *filter {
	const blockCols = 8
	scale := float64(from) / float64(to)
	stretch := max(scale, 1) // widening the kernel is what prevents aliasing
	center := func(i int) float64 { return (float64(i) + 0.5) * scale }
	f := &filter{from: from, to: to}
	for left := 0; left < to; left += blockCols {
		cols := min(blockCols, to-left)
		first, end := max(int(center(left)-2*stretch+0.5), 0), min(int(center(left+cols-1)+2*stretch+0.5), from)
		weights, totals := make([]float64, (end-first)*cols), make([]float64, cols)
		for k := range weights {
			weights[k] = cubic((float64(first+k/cols) + 0.5 - center(left+k%cols)) / stretch)
			totals[k%cols] += weights[k]
		}
		for k := range weights {
			weights[k] /= totals[k%cols]
		}
		f.blocks = append(f.blocks, block{first, left, matrix(weights, end-first, cols, cols)})
	}
	return f
}

// cubic is Keys' kernel with a = −0.5.
func cubic(x float64) float64 {
	switch x = math.Abs(x); {
	case x < 1:
		return (1.5*x-2.5)*x*x + 1
	case x < 2:
		return ((-0.5*x+2.5)*x-4)*x + 2
	}
	return 0
}
