package texture

import (
	"math"
	"math/bits"

	"repro/internal/formats/frames"
)

// Patterns is the number of bins in a cell of [LBP]: 58 uniform patterns, and one for all others.
const Patterns = 59

// patternBins numbers the patterns as scikit-image's "nri_uniform" method does: none set, then
// each run of 1 to 7 set neighbours at its 8 rotations, then all set, then the rest.
var patternBins = func() (bins [256]uint8) {
	for code := range bins {
		bins[code] = Patterns - 1
	}
	bins[0], bins[255] = 0, Patterns-2
	for ones := 1; ones < 8; ones++ {
		for rotation := range 8 {
			bins[bits.RotateLeft8(1<<ones-1, -rotation)] = uint8(1 + 8*(ones-1) + rotation)
		}
	}
	return bins
}()

// LBP returns histograms of local binary patterns (Ojala, Pietikäinen and Mäenpää, 2002), each with
// a sum of 1, for the cells of a grid, row by row. A pixel's pattern tells which of eight points on
// a circle of radius 1 are at least as bright as it is. The picture's outermost pixels have no
// pattern, and the rest must fill the grid.
func LBP(g *frames.Grey, across, down int) []float64 {
	width, height := g.Width-2, g.Height-2
	cells := make([]float64, across*down*Patterns)
	for cell := range across * down {
		column, row := cell%across, cell/across
		left, right, top, bottom := column*width/across, (column+1)*width/across, row*height/down, (row+1)*height/down
		var counts [Patterns]int
		for y := top; y < bottom; y++ {
			above, level, below := g.Pix[y*g.Width:][:g.Width], g.Pix[(y+1)*g.Width:][:g.Width], g.Pix[(y+2)*g.Width:][:g.Width]
			for x := left; x < right; x++ {
				centre := level[x+1]
				east, north, west, south := level[x+2]-centre, above[x+1]-centre, level[x]-centre, below[x+1]-centre
				code := bit(east) | bit(diagonal(east, north, above[x+2]-centre))<<1 |
					bit(north)<<2 | bit(diagonal(west, north, above[x]-centre))<<3 |
					bit(west)<<4 | bit(diagonal(west, south, below[x]-centre))<<5 |
					bit(south)<<6 | bit(diagonal(east, south, below[x+2]-centre))<<7
				counts[patternBins[code]]++
			}
		}
		for bin, count := range counts {
			cells[cell*Patterns+bin] = float64(count) / float64((right-left)*(bottom-top))
		}
	}
	return cells
}

// diagonal interpolates the rise towards a corner, up to a positive factor, from those of the
// corner and the two sides beside it. Working on rises keeps an even area at exactly 0.
func diagonal(side, other, corner float64) float64 { return (math.Sqrt2-1)*(side+other) + corner }

func bit(rise float64) uint8 {
	if rise >= 0 {
		return 1
	}
	return 0
}
