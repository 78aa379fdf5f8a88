// Package texture describes a grey picture by histograms of its small parts:
// of oriented gradients (HOG) and of local binary patterns (LBP).
package texture

import (
	"math"

	"repro/internal/formats/frames"
	"repro/internal/linalg"
)

// HOG is a histogram of oriented gradients (Dalal and Triggs, 2005). The picture is cut into
// square cells from its top left. Each pixel adds its gradient's length to its cell's bin for the
// gradient's direction. A block is a square of cells, scaled to length 1; one starts at every cell.
type HOG struct {
	// Cell is a cell's side in pixels, and Block is a block's side in cells.
	Cell, Block int
	Directions  int
	// Signed spreads the bins over a full turn, so that opposite gradients differ.
	Signed bool
	// Shared divides a vote linearly between two bins, whose centres then start at angle 0.
	// Otherwise a vote goes to one bin, and the first starts there.
	Shared bool
	// Clip, if not 0, caps a block's entries, after which it is scaled again.
	Clip float64
}

// Blocks returns the number of blocks across and down a picture. Neither is positive if none fits.
func (h HOG) Blocks(width, height int) (across, down int) {
	return width/h.Cell - h.Block + 1, height/h.Cell - h.Block + 1
}

// BlockSize returns the number of entries in a block.
func (h HOG) BlockSize() int { return h.Block * h.Block * h.Directions }

// Describe returns the blocks row by row. Each holds its cells row by row. A block must fit the picture.
func (h HOG) Describe(g *frames.Grey) []float64 {
	cells, cellsAcross := h.histograms(g), g.Width/h.Cell
	across, down := h.Blocks(g.Width, g.Height)
	blocks := make([]float64, 0, across*down*h.BlockSize())
	for y := range down {
		for x := range across {
			for row := y; row < y+h.Block; row++ {
				blocks = append(blocks, cells[(row*cellsAcross+x)*h.Directions:][:h.Block*h.Directions]...)
			}
			h.normalize(blocks[len(blocks)-h.BlockSize():])
		}
	}
	return blocks
}

// histograms returns each cell's mean vote. Gradients are central differences, and 0 across the picture's border.
func (h HOG) histograms(g *frames.Grey) []float64 {
	across, down := g.Width/h.Cell, g.Height/h.Cell
	cells := make([]float64, across*down*h.Directions)
	binsPerTurn, perPixel := float64(h.Directions), 1/float64(h.Cell*h.Cell)
	if !h.Signed {
		binsPerTurn *= 2
	}
	// A cell is first summed over a full turn and two more bins, so that no vote has to wrap round.
	votes := make([]float64, int(binsPerTurn)+2)
	for cell := range across * down {
		clear(votes)
		left, top := cell%across*h.Cell, cell/across*h.Cell
		for y := top; y < top+h.Cell; y++ {
			row := g.Pix[y*g.Width:][:g.Width]
			above, below := row, row
			if 0 < y && y < g.Height-1 {
				above, below = g.Pix[(y-1)*g.Width:][:g.Width], g.Pix[(y+1)*g.Width:][:g.Width]
			}
			for x := left; x < left+h.Cell; x++ {
				dx, dy := 0.0, below[x]-above[x]
				if 0 < x && x < len(row)-1 {
					dx = row[x+1] - row[x-1]
				}
				length := math.Sqrt(dx*dx + dy*dy)
				if length == 0 || length > math.MaxFloat64 {
					continue
				}
				place := turns(dx, dy) * binsPerTurn
				bin := int(place)
				if h.Shared {
					next := length * (place - float64(bin))
					votes[bin+1] += next
					length -= next
				}
				votes[bin] += length
			}
		}
		for bin, vote := range votes {
			cells[cell*h.Directions+bin%h.Directions] += vote * perPixel
		}
	}
	return cells
}

func (h HOG) normalize(block []float64) {
	const epsilon = 1e-5 // keeps a flat block at zero
	rescale := func() { linalg.Scale(1/math.Sqrt(linalg.Dot(block, block)+epsilon*epsilon), block) }
	if rescale(); h.Clip > 0 {
		for i, entry := range block {
			block[i] = min(entry, h.Clip)
		}
		rescale()
	}
}
