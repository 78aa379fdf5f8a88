// Package frames decodes images to grey or colour frames, and resizes and equalises them.
package frames

import (
	"fmt"
	"math"

	"repro/internal/formats/array"
)

// Grey is a grey image. Pix holds its rows from the top, on a scale of 0 to 255, unrounded.
type Grey struct {
	Width, Height int
	Pix           []float64
}

func newGrey(width, height int) *Grey {
	return &Grey{Width: width, Height: height, Pix: make([]float64, width*height)}
}

func (g *Grey) row(y int) []float64 { return g.Pix[y*g.Width : (y+1)*g.Width] }

// picture is a decoded image that is converted a row at a time: to grey levels, or to RGB bytes.
type picture struct {
	width, height int
	row           func(dst []float64, y int)
	colourRow     func(dst []byte, y int)
}

func (g *Grey) picture() picture {
	return picture{g.Width, g.Height, func(dst []float64, y int) { copy(dst, g.row(y)) }, func(dst []byte, y int) {
		for x, level := range g.row(y) {
			dst[3*x], dst[3*x+1], dst[3*x+2] = nearestByte(level), nearestByte(level), nearestByte(level)
		}
	}}
}

func (p picture) grey() *Grey {
	g := newGrey(p.width, p.height)
	for y := range p.height {
		p.row(g.row(y), y)
	}
	return g
}

// checkSize refuses an image past the limit, or one that needs more than the bits that its file can supply.
func checkSize(width, height, bitsPerPixel int, bits int64) error {
	switch {
	case width <= 0 || height <= 0:
		return fmt.Errorf("the image is %d×%d pixels, so it is empty or damaged", width, height)
	case width > array.MaxPixels/height || max(width, height) > array.MaxSide:
		return fmt.Errorf("an image of %d×%d is %w of %d pixels, or %d on a side; scale it down",
			width, height, array.ErrLimit, array.MaxPixels, array.MaxSide)
	case int64(width*height)*int64(bitsPerPixel) > bits:
		return fmt.Errorf("the file is too short for an image of %d×%d; it is cut short or damaged", width, height)
	}
	return nil
}

// weigh returns Rec. 601 luma. Whole weights make a grey pixel keep its exact value.
func weigh(r, g, b float64) float64 { return (299*r + 587*g + 114*b) / 1000 }

func luma(r, g, b int) float64 { return weigh(float64(r), float64(g), float64(b)) }

func nearestByte(level float64) byte { return byte(level + 0.5) }

// Equalize returns the image with its histogram of 256 levels spread over 0 to 255, by the rule
// of OpenCV's equalizeHist. An image of one level is left at that level.
func (g *Grey) Equalize() *Grey {
	var counts [256]int
	darkest := uint8(255)
	for _, value := range g.Pix {
		counts[nearestByte(value)]++
		darkest = min(darkest, nearestByte(value))
	}
	var mapped [256]float64
	brighter := len(g.Pix) - counts[darkest]
	if brighter == 0 {
		mapped[darkest] = float64(darkest)
	}
	for l, sum := int(darkest)+1, 0; l < len(counts) && brighter > 0; l++ {
		sum += counts[l]
		mapped[l] = math.RoundToEven(255 * float64(sum) / float64(brighter))
	}
	result := newGrey(g.Width, g.Height)
	for i, value := range g.Pix {
		result.Pix[i] = mapped[nearestByte(value)]
	}
	return result
}
