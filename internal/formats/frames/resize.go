package frames

import (
	"math"
	"sync/atomic"
)

// Resize returns the image at a positive size, by antialiased bicubic interpolation: Pillow's
// default, without its rounding to whole levels. It returns g itself if that has the size.
func (g *Grey) Resize(width, height int) *Grey {
	if width == g.Width && height == g.Height {
		return g
	}
	across, down := lastAcross.get(g.Width, width), lastDown.get(g.Height, height)
	return g.resampleRows(across).resampleRows(down)
}

// resampleRows resamples each row and returns the transpose, so that two calls resize both axes.
func (g *Grey) resampleRows(f *filter) *Grey {
	result := newGrey(g.Height, len(f.taps))
	for y := 0; y < g.Height; y += 2 {
		// Two rows at a time share the weights and keep two sums in flight.
		below := min(y+1, g.Height-1)
		upper, lower := g.row(y), g.row(below)
		for x, t := range f.taps {
			a, b := upper[t.first:][:len(t.weights)], lower[t.first:][:len(t.weights)]
			var sumA, sumB float64
			for k, weight := range t.weights {
				sumA += weight * a[k]
				sumB += weight * b[k]
			}
			result.Pix[x*g.Height+y], result.Pix[x*g.Height+below] = clamp(sumA), clamp(sumB)
		}
	}
	return result
}

func clamp(value float64) float64 {
	switch {
	case value < 0:
		return 0
	case value > 255:
		return 255
	}
	return value
}

// filter resamples a line of from pixels: one tap for each pixel of the result.
type filter struct {
	from int
	taps []tap
}

type tap struct {
	first   int
	weights []float64
}

// filterCache keeps the last filter, since the frames of a dataset mostly have one size.
type filterCache struct{ atomic.Pointer[filter] }

var lastAcross, lastDown filterCache

func (c *filterCache) get(from, to int) *filter {
	f := c.Load()
	if f == nil || f.from != from || len(f.taps) != to {
		f = newFilter(from, to)
		c.Store(f)
	}
	return f
}

func newFilter(from, to int) *filter {
	scale := float64(from) / float64(to)
	stretch := max(scale, 1) // widening the kernel is what prevents aliasing
	taps := make([]tap, to)
	for i := range taps {
		center := (float64(i) + 0.5) * scale
		first, end := max(int(center-2*stretch+0.5), 0), min(int(center+2*stretch+0.5), from)
		weights, total := make([]float64, end-first), 0.0
		for k := range weights {
			weights[k] = cubic((float64(first+k) + 0.5 - center) / stretch)
			total += weights[k]
		}
		for k := range weights {
			weights[k] /= total
		}
		taps[i] = tap{first, weights}
	}
	return &filter{from, taps}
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
