package texture

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/formats/frames"
	"repro/internal/formats/npy"
	"repro/internal/seed"
)

func golden(tb testing.TB, name string) array.Value {
	all := formattest.Must(tb, npy.ReadNPZ, formattest.Fixture(tb, "golden.npz"))
	return all.Items[slices.Index(all.Names, name)]
}

func goldenPicture(tb testing.TB, name string) *frames.Grey {
	a := golden(tb, name)
	return &frames.Grey{Width: a.Shape[1], Height: a.Shape[0], Pix: a.Data}
}

func TestDescriptorsMatchScikitImage(t *testing.T) {
	const tolerance = 1e-6 // it sums a cell in single precision
	even := goldenPicture(t, "even")
	for name, got := range map[string][]float64{
		"hog":           HOG{Cell: 8, Block: 2, Directions: 9, Clip: 0.2}.Describe(even),
		"hog_unclipped": HOG{Cell: 5, Block: 3, Directions: 4}.Describe(even),
		"lbp":           LBP(goldenPicture(t, "picture"), 2, 3),
	} {
		if want := golden(t, name).Data; len(got) != len(want) {
			t.Errorf("%s has %d numbers, not %d", name, len(got), len(want))
		} else if worst := floats.Distance(got, want, math.Inf(1)); worst > tolerance {
			t.Errorf("%s is off by %g", name, worst)
		}
	}
}

func TestBrightnessAndContrastChangeNothing(t *testing.T) {
	g := goldenPicture(t, "even")
	other := &frames.Grey{Width: g.Width, Height: g.Height}
	for _, level := range g.Pix {
		other.Pix = append(other.Pix, level/2+31)
	}
	hog := HOG{Cell: 8, Block: 2, Directions: 8, Signed: true, Shared: true}
	if !floats.EqualApprox(hog.Describe(g), hog.Describe(other), 1e-9) || !slices.Equal(LBP(g, 5, 4), LBP(other, 5, 4)) {
		t.Error("a descriptor changed")
	}
	if allSet := LBP(g, 4, 3)[Patterns-2]; allSet != 1 {
		t.Errorf("in an even area, a share of %g of the pixels has all neighbours at least as bright", allSet)
	}
}

func TestTurnsIsAtan2(t *testing.T) {
	rng := seed.Rand(1)
	for i := range 20000 {
		x, y := rng.NormFloat64(), rng.NormFloat64()
		tolerance := 1e-15
		if i < 9 { // axes and diagonals lie on the edges of bins, and must be exact
			x, y, tolerance = float64(i%3-1), float64(i/3-1), 0
		}
		if want := math.Mod(math.Atan2(y, x)/(2*math.Pi)+1, 1); (x != 0 || y != 0) && math.Abs(turns(x, y)-want) > tolerance {
			t.Fatalf("(%g, %g) is at %v turns, not %v", x, y, want, turns(x, y))
		}
	}
}

func BenchmarkDescriptors(b *testing.B) {
	g, rng := &frames.Grey{Width: 96, Height: 96}, seed.Rand(1)
	for range g.Width * g.Height {
		g.Pix = append(g.Pix, float64(rng.IntN(256)))
	}
	b.Run("hog", func(b *testing.B) {
		for b.Loop() {
			HOG{Cell: 8, Block: 2, Directions: 9, Clip: 0.2}.Describe(g)
		}
	})
	b.Run("lbp", func(b *testing.B) {
		for b.Loop() {
			LBP(g, 4, 4)
		}
	})
}
