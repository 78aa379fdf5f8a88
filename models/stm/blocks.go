package stm

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/frames"
	"repro/internal/parallel"
	"repro/internal/texture"
)

const (
	directions = 8
	// featureSize counts a block's 2×2 histograms and its three coordinates.
	featureSize = 4*directions + 3
)

// grid cuts frames of one size into square blocks that overlap by half.
type grid struct {
	hog           texture.HOG
	width, height int
}

func newGrid(patch, width, height int) grid {
	return grid{texture.HOG{Cell: patch / 2, Block: 2, Directions: directions, Signed: true, Shared: true}, width, height}
}

// blocks returns the number of blocks in a frame.
func (g grid) blocks() int {
	across, down := g.hog.Blocks(g.width, g.height)
	return across * down
}

// describe fills a row of dst for each block of frame t: its descriptor, and then the place
// of its centre among the blocks and frames, as three numbers between 0 and 1.
func (g grid) describe(dst []float64, clip *mat.Dense, t int) {
	across, down := g.hog.Blocks(g.width, g.height)
	descriptors := g.hog.Describe(&frames.Grey{Width: g.width, Height: g.height, Pix: clip.RawRowView(t)})
	share := func(i, n int) float64 { return (float64(i) + 0.5) / float64(n) }
	for b := range across * down {
		row := dst[b*featureSize:][:featureSize]
		place := row[copy(row, descriptors[b*g.hog.BlockSize():][:g.hog.BlockSize()]):]
		place[0], place[1], place[2] = share(b%across, across), share(b/across, down), share(t, length(clip))
	}
}

func length(clip *mat.Dense) int { return clip.RawMatrix().Rows }

// sample returns the features of count different blocks of the clips, or of all if there are no more.
func (g grid) sample(ctx context.Context, clips []*mat.Dense, count int, rng *rand.Rand) (*mat.Dense, error) {
	type frame struct {
		clip        *mat.Dense
		t, firstRow int
		blocks      []int
	}
	left := 0
	for _, clip := range clips {
		left += length(clip) * g.blocks()
	}
	count = min(count, left)
	var drawn []frame
	rows := 0
	for _, clip := range clips {
		for t := range length(clip) {
			f := frame{clip: clip, t: t, firstRow: rows}
			for b := range g.blocks() {
				if rng.IntN(left) < count-rows {
					f.blocks, rows = append(f.blocks, b), rows+1
				}
				left--
			}
			drawn = append(drawn, f)
		}
	}
	drawn = slices.DeleteFunc(drawn, func(f frame) bool { return f.blocks == nil })
	features := mat.NewDense(count, featureSize, nil)
	return features, parallel.ForErr(ctx, len(drawn), func(i int) error {
		f, all := drawn[i], make([]float64, g.blocks()*featureSize)
		g.describe(all, f.clip, f.t)
		for j, b := range f.blocks {
			features.SetRow(f.firstRow+j, all[b*featureSize:][:featureSize])
		}
		return nil
	})
}
