package pictures

import (
	"context"
	"errors"
	"fmt"

	"repro/datasets/internal/stream"
	"repro/datasets/spec"
	"repro/internal/formats/frames"
	"repro/internal/texture"
)

// HOG describes each frame by histograms of oriented gradients, as scikit-image's hog does with L2-Hys.
type HOG struct {
	Cell       int `yaml:"cell" min:"2" max:"4096" doc:"The side of a cell, in pixels."`
	Block      int `yaml:"block" min:"1" max:"16" doc:"The side of a block, in cells."`
	Directions int `yaml:"directions" min:"2" max:"64" doc:"The bins over half a turn."`
}

// NewHOG returns Dalal and Triggs' settings.
func NewHOG() *HOG { return &HOG{Cell: 8, Block: 2, Directions: 9} }

// Gives implements [spec.PictureStep].
func (*HOG) Gives() string { return spec.HoldsFrames }

func (h *HOG) install(_ context.Context, e *Extractor) {
	hog := texture.HOG{Cell: h.Cell, Block: h.Block, Directions: h.Directions, Clip: 0.2}
	e.describer = byTexture(func(g *frames.Grey) (shape []int, numbers []float64, err error) {
		across, down := hog.Blocks(g.Width, g.Height)
		if across < 1 || down < 1 {
			return nil, nil, fmt.Errorf("hog: a block of %d pixels does not fit pictures of %d×%d; lower cell or block", h.Cell*h.Block, g.Width, g.Height)
		}
		return []int{down, across, hog.BlockSize()}, hog.Describe(g), nil
	})
}

// LBP describes each frame by histograms of uniform local binary patterns, 59 numbers for each cell of a grid.
type LBP struct {
	Grid []int `yaml:"grid" min:"1" max:"256" doc:"The cells across and down."`
}

// NewLBP returns the defaults.
func NewLBP() *LBP { return &LBP{Grid: []int{4, 4}} }

// Validate reports a grid without two sides.
func (l *LBP) Validate() error {
	if len(l.Grid) != 2 {
		return errors.New("grid: give the cells across and down, as in [4, 4]")
	}
	return nil
}

// Gives implements [spec.PictureStep].
func (*LBP) Gives() string { return spec.HoldsFrames }

func (l *LBP) install(_ context.Context, e *Extractor) {
	across, down := l.Grid[0], l.Grid[1]
	e.describer = byTexture(func(g *frames.Grey) (shape []int, numbers []float64, err error) {
		if g.Width-2 < across || g.Height-2 < down {
			return nil, nil, fmt.Errorf("lbp: a grid of %d×%d does not fit inside the border of pictures of %d×%d; lower grid", across, down, g.Width, g.Height)
		}
		return []int{down, across, texture.Patterns}, texture.LBP(g, across, down), nil
	})
}

func byTexture(describe func(*frames.Grey) (shape []int, numbers []float64, err error)) *describer {
	const batch = 8
	return &describer{batch: batch, run: func(_ context.Context, pictures []*frames.Colour) (a stream.Array, err error) {
		for _, picture := range pictures {
			shape, numbers, err := describe(picture.Grey())
			if err != nil {
				return a, err
			}
			a.Shape = append([]int{len(pictures)}, shape...)
			for _, x := range numbers {
				a.Data = append(a.Data, float32(x))
			}
		}
		return a, nil
	}}
}
