package pictures_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"repro/internal/formats/frames"
	"repro/internal/seed"
	"repro/internal/texture"
	"repro/samples"
)

func noise(count int) (pictures []*frames.Colour) {
	rng := seed.Rand(1)
	for range count {
		c := frames.NewColour(24, 16)
		for i := range c.Pix {
			c.Pix[i] = byte(rng.IntN(256))
		}
		pictures = append(pictures, c)
	}
	return pictures
}

func TestTexturesOfEachFrameComeInOrder(t *testing.T) {
	p, pictures := newProject(t), noise(35)
	p.clip("a", pictures...)
	p.clip("b", pictures[0])
	for keys, describe := range map[string]func(*frames.Colour) []float64{
		"steps: [hog]": func(c *frames.Colour) []float64 {
			return texture.HOG{Cell: 8, Block: 2, Directions: 9, Clip: 0.2}.Describe(c.Grey())
		},
		"steps: [lbp: {grid: [2, 1]}], image: {size: [12, 8]}": func(c *frames.Colour) []float64 { return texture.LBP(c.Resize(12, 8).Grey(), 2, 1) },
	} {
		view := p.view(p.open(inClips+keys), samples.Frames)
		for i, c := range pictures {
			if !floats.EqualApprox(view.Items[0].RawRowView(i), describe(c), 1e-6) || view.Width != 0 {
				t.Fatalf("%s: frame %d differs", keys, i+1)
			}
		}
	}
	if width := p.view(p.open(inClips), samples.Frames).Width; width != 24 {
		t.Errorf("without steps, the pictures are %d wide", width)
	}
	p.refuses(inClips+"steps: [hog: {cell: 9}]", "a block of 18 pixels does not fit pictures of 24×16")
	p.clip("b", pictures[0], plain(16, [3]byte{}))
	p.refuses(inClips+"steps: [hog]", "b/*.ppm", "frame 2 gives 1×1×36 numbers, but the first gives 1×2×36")
}
