package face

import (
	"image"
	"math"
	"math/cmplx"

	"repro/internal/formats/frames"
)

// shrink returns the mean of each square of factor × factor pixels in a region of src.
func shrink(src *frames.Colour, region image.Rectangle, factor int) *frames.Colour {
	width := region.Dx() / factor
	dst := frames.NewColour(width, region.Dy()/factor)
	line := func(y int) []byte { return src.Row(region.Min.Y + y)[3*region.Min.X:][:3*width*factor] }
	sums := make([]uint32, 3*width*factor)
	perPixel := 1<<32/uint64(factor*factor) + 1
	for y := range dst.Height {
		row := dst.Row(y)
		if factor == 2 { // The value halfway between four pixels is their mean, and far quicker to get.
			interpolate(row, src, complex(float64(region.Min.X)+0.5, float64(region.Min.Y+2*y)+0.5), 2)
			continue
		}
		clear(sums)
		for dy := range factor {
			for i, level := range line(y*factor + dy)[:len(sums)] {
				sums[i] += uint32(level)
			}
		}
		for x := range width {
			var r, g, b uint32
			for square := sums[3*x*factor:][:3*factor]; len(square) >= 3; square = square[3:] {
				r, g, b = r+square[0], g+square[1], b+square[2]
			}
			mean := func(sum uint32) byte { return byte((uint64(sum)*perPixel + 1<<31) >> 32) }
			row[3*x], row[3*x+1], row[3*x+2] = mean(r), mean(g), mean(b)
		}
	}
	return dst
}

// warp returns the square picture whose pixel z is that of src at source(z). src must be at least 2×2.
func warp(src *frames.Colour, source similarity, side int) *frames.Colour {
	// Interpolation alone would skip pixels of a large face, and turn fine detail into noise.
	if factor := int(cmplx.Abs(source.factor)); factor > 1 {
		region := covered(source, side, factor).Intersect(image.Rect(0, 0, src.Width, src.Height))
		if min(region.Dx(), region.Dy()) >= 2*factor {
			f, middle := complex(float64(factor), 0), float64(factor-1)/2
			origin := complex(float64(region.Min.X)+middle, float64(region.Min.Y)+middle)
			src, source = shrink(src, region, factor), similarity{source.factor / f, (source.shift - origin) / f}
		}
	}
	dst := frames.NewColour(side, side)
	for y := range side {
		interpolate(dst.Row(y), src, source.at(complex(0, float64(y))), source.factor)
	}
	return dst
}

// covered returns the part of the source that a warp reads, with a margin.
func covered(source similarity, side, margin int) (region image.Rectangle) {
	s := complex(float64(side), 0)
	for _, corner := range []complex128{0, s, s * 1i, s + s*1i} {
		z := source.at(corner)
		x, y := int(real(z)), int(imag(z))
		region = region.Union(image.Rect(x, y, x+1, y+1))
	}
	return region.Inset(-2 * margin)
}

// A coordinate has 16 bits after the point, of which the first 7 weigh the pixels.
const (
	fraction, weightBits = 16, 7
	whole                = 1 << weightBits
)

// line is a run of evenly spaced places in a picture, in fixed point. They are held within 0 and lastX and lastY.
type line struct{ x, y, dx, dy, lastX, lastY, stride int }

// interpolate fills a row with the bilinear values at start, start + step and so on.
func interpolate(row []byte, src *frames.Colour, start, step complex128) {
	fixed := func(x float64) int { return int(math.Round(x * (1 << fraction))) }
	const half = 1 << (fraction - weightBits - 1) // rounds to the nearest weight
	l := line{
		fixed(real(start)) + half, fixed(imag(start)) + half, fixed(real(step)), fixed(imag(step)),
		(src.Width-1)<<fraction - 1, (src.Height-1)<<fraction - 1, 3 * src.Width,
	}
	l.fill(row, src.Pix, l.fillQuickly(row, src.Pix))
}

// fill sets the row's pixels from the first-th on.
func (l line) fill(row, pix []byte, first int) {
	for i := first; i < len(row)/3; i++ {
		x, y := min(max(l.x+i*l.dx, 0), l.lastX), min(max(l.y+i*l.dy, 0), l.lastY)
		right, low := x>>(fraction-weightBits)%whole, y>>(fraction-weightBits)%whole
		at := y>>fraction*l.stride + x>>fraction*3
		upper, lower := pix[at:][:6], pix[at+l.stride:][:6]
		for c := range 3 {
			left, next := int(upper[c])*(whole-low)+int(lower[c])*low, int(upper[c+3])*(whole-low)+int(lower[c+3])*low
			row[3*i+c] = byte((left*(whole-right) + next*right + whole*whole/2) >> (2 * weightBits))
		}
	}
}
