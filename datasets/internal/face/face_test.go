package face

import (
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"repro/internal/formats/frames"
	"repro/internal/seed"
)

func TestDecodeFollowsTheFormulas(t *testing.T) {
	const width, height, cells8, cells16 = 64, 32, 32, 8
	output := make([]float32, numbersPerCell*(cells8+cells16+2))
	grid := output[numbersPerCell*cells8:]
	set := func(cell int, class, object, dx float32) {
		grid[cell], grid[cells16+cell] = class, object
		copy(grid[2*cells16+4*cell:], []float32{dx, 0.25, 0, math.Ln2})
		copy(grid[6*cells16+10*cell:], []float32{0, 0, 1, 0, 0.5, 0.5, 0, 1, 1, 1})
	}
	set(5, 0.81, 1.5, 0.5)  // row 1, column 1
	set(6, 0.64, 1, -0.375) // the same face, seen from the next cell
	set(0, 0.4, 1, 0)       // below the threshold
	got := suppress(decode(output, width, height, 1, 0.7))
	if len(got) != 1 || math.Abs(got[0].Score-0.9) > 1e-6 || got[0].overlap(Box{16, 4, 16, 32}) < 1-1e-6 ||
		got[0].Points != (Points{16 + 16i, 32 + 16i, 24 + 24i, 16 + 32i, 32 + 32i}) {
		t.Errorf("got %+v", got)
	}
	// The first pixel of a picture that was shrunk by 3 is the mean of pixels 0 to 2.
	if got := decode(output, width, height, 3, 0.85); len(got) != 1 || got[0].Points[0] != 49+49i {
		t.Errorf("got %+v", got)
	}
}

func TestTrackerStaysWithOneFace(t *testing.T) {
	at := func(left, side float64) Face { return Face{Box: Box{left, 0, side, side}} }
	const none = -1
	var tracker Tracker
	for i, frame := range []struct {
		faces    []Face
		want     float64
		restarts int
	}{
		{nil, none, 0},
		{[]Face{at(100, 20), at(0, 30)}, 0, 0},    // the largest
		{[]Face{at(98, 34), at(10, 25)}, 10, 0},   // no longer the largest
		{[]Face{at(96, 34)}, none, 0},             // hidden, while the other stays
		{nil, none, 0},                            // a flash
		{[]Face{at(90, 34)}, none, 0},             // the other is still known
		{[]Face{at(88, 34), at(20, 25)}, 20, 0},   // back
		{[]Face{at(200, 9), at(300, 12)}, 300, 1}, // a cut
		{[]Face{at(88, 34)}, 88, 2},               // a cut to where the other was before
	} {
		got := float64(none)
		if f, ok := tracker.Next(frame.faces); ok {
			got = f.Left
		}
		if got != frame.want || tracker.Restarts != frame.restarts {
			t.Errorf("frame %d: picked the face at %g after %d restarts", i, got, tracker.Restarts)
		}
	}
}

func TestFitRecoversASimilarity(t *testing.T) {
	from, want := Templates["dlib"].Points, similarity{cmplx.Rect(2.5, 2), 40 - 7i}
	if got := fit(from, want.apply(from)); cmplx.Abs(got.factor-want.factor) > 1e-12 || cmplx.Abs(got.shift-want.shift) > 1e-10 {
		t.Errorf("got %v", got)
	}
	if (Points{}).Usable() || (Points{cmplx.NaN()}).Usable() || !from.Usable() {
		t.Error("only points that are finite and apart are usable")
	}
}

func TestResizedTemplateKeepsTheCorners(t *testing.T) {
	if got := (Template{10, Points{-0.5 - 0.5i, 9.5 + 9.5i}}).Resized(30); got.Side != 30 || got.Points[0] != -0.5-0.5i || got.Points[1] != 29.5+29.5i {
		t.Errorf("got %v", got)
	}
}

// Interpolating and averaging both leave a linear function as it is, so every pixel's value is known.
func TestWarpOfRampsIsExact(t *testing.T) {
	const width, height, side = 250, 200, 24
	ramps := func(x, y float64) [3]float64 { return [3]float64{x, y, 255 - x} }
	src := frames.NewColour(width, height)
	for i := range src.Pix {
		src.Pix[i] = byte(ramps(float64(i/3%width), float64(i/3/width))[i%3])
	}
	rng := seed.Rand(1)
	for trial := range 200 {
		// Small faces may reach past the border. Large ones stay inside, since it is averaged too.
		scale, centre := 0.2+1.7*rng.Float64(), complex(width*rng.Float64(), height*rng.Float64())
		if trial%2 == 0 {
			scale, centre = 2+3*rng.Float64(), width/2+height/2*1i
		}
		factor := cmplx.Rect(scale, 7*rng.Float64())
		source := similarity{factor, centre - factor*(side/2+side/2*1i)}
		for i, got := range warp(src, source, side).Pix {
			z := source.at(complex(float64(i/3%side), float64(i/3/side)))
			if want := ramps(min(max(real(z), 0), width-1), min(max(imag(z), 0), height-1))[i%3]; math.Abs(float64(got)-want) > 0.52+0.5*float64(1-trial%2) {
				t.Fatalf("with %v, byte %d is %d, not %.2f", source, i, got, want)
			}
		}
	}
}

func TestTheQuickWayGivesTheSameBytes(t *testing.T) {
	rng := seed.Rand(1)
	for range 2000 {
		width, height := 2+rng.IntN(30), 2+rng.IntN(30)
		pix := make([]byte, 3*width*height)
		for i := range pix {
			pix[i] = byte(rng.IntN(256))
		}
		draw := func(bits int) int { return rng.IntN(1<<bits) - 1<<(bits-2) }
		reach := 18 + rng.IntN(3)*8 // far enough, at times, to pass 32 bits
		l := line{draw(22), draw(22), draw(reach), draw(18), (width-1)<<fraction - 1, (height-1)<<fraction - 1, 3 * width}
		got := make([]byte, 3*rng.IntN(40)+8)
		want, end := slices.Clone(got), len(got)-8
		l.fill(got[:end], pix, l.fillQuickly(got[:end], pix))
		if l.fill(want[:end], pix, 0); !slices.Equal(got, want) {
			t.Fatalf("%+v gives\n%v, not\n%v", l, got, want)
		}
	}
}

func TestALargeFaceIsAveragedAndNotSampled(t *testing.T) {
	stripes := frames.NewColour(200, 200)
	for i := range stripes.Pix {
		stripes.Pix[i] = byte(i / 3 % 2 * 200)
	}
	if got := warp(stripes, similarity{4, 20 + 20i}, 30).Pix; slices.Min(got) != 100 || slices.Max(got) != 100 {
		t.Errorf("the levels go from %d to %d", slices.Min(got), slices.Max(got))
	}
}

func TestShrinkGivesTheRoundedMeanOfEachSquare(t *testing.T) {
	src, rng := frames.NewColour(46, 20), seed.Rand(1)
	for i := range src.Pix {
		src.Pix[i] = byte(rng.Uint32())
	}
	for factor := 2; factor <= 5; factor++ {
		for _, region := range []image.Rectangle{image.Rect(0, 0, 46, 20), image.Rect(3, 1, 44, 18)} {
			got := shrink(src, region, factor)
			for i, level := range got.Pix {
				left, top := region.Min.X+i/3%got.Width*factor, region.Min.Y+i/3/got.Width*factor
				sum := 0.0
				for j := range factor * factor {
					sum += float64(src.Row(top + j/factor)[3*(left+j%factor)+i%3])
				}
				if want := math.Round(sum / float64(factor*factor)); float64(level) != want {
					t.Fatalf("by %d in %v, byte %d is %d, want %v", factor, region, i, level, want)
				}
			}
		}
	}
}

func BenchmarkPixels(b *testing.B) {
	src := frames.NewColour(1920, 1080)
	b.Run("warp", func(b *testing.B) {
		for b.Loop() {
			warp(src, similarity{cmplx.Rect(1.2, 0.1), 50 + 50i}, 160)
		}
	})
	for _, factor := range []int{2, 3} {
		b.Run(fmt.Sprint("shrink by ", factor), func(b *testing.B) {
			for b.Loop() {
				shrink(src, image.Rect(0, 0, src.Width, src.Height), factor)
			}
		})
	}
}
