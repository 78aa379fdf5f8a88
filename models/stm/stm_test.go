package stm_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/seed"
	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/stm"
)

// orbits draws clips of a spot that goes once round a circle. A class is a direction and a side
// to start on, so the frames of all classes are alike, and only their order tells them apart.
func orbits(rng *rand.Rand, count, side, length int, shuffled bool) fixture.Set {
	set := fixture.Set{Classes: 4, Samples: models.Samples{Form: models.Frames, Views: []models.View{{Width: side}}}}
	for i := range count {
		label, size := i%set.Classes, float64(side)
		clip := mat.NewDense(length+rng.IntN(length/2), side*side, nil)
		frames := clip.RawMatrix().Rows
		start, radius := math.Pi*float64(label/2)+0.3*rng.NormFloat64(), size*(0.22+0.08*rng.Float64())
		for t, row := range rng.Perm(frames) {
			if !shuffled {
				row = t
			}
			y, x := math.Sincos(start + float64(1-label%2*2)*2*math.Pi*float64(t)/float64(frames))
			for p := range side * side {
				distance := math.Hypot(float64(p%side)-size/2-radius*x, float64(p/side)-size/2-radius*y) / (size / 8)
				clip.Set(row, p, 60+150*math.Exp(-distance*distance)+5*rng.NormFloat64())
			}
		}
		set.Views[0].Items, set.Labels = append(set.Views[0].Items, clip), append(set.Labels, label)
	}
	return set
}

func TestTellsClipsApartByMotionAlone(t *testing.T) {
	m := stm.New()
	m.Patch, m.Components, m.Group, m.PCA, m.Dims = 8, 16, 24, 64, 16
	for _, c := range []struct {
		shuffled    bool
		least, most float64
	}{{false, 0.95, 1}, {true, 0, 0.45}} {
		rng := seed.Rand(1)
		accuracy, _ := orbits(rng, 40, 24, 12, c.shuffled).Classify(t, m, orbits(rng, 60, 24, 12, c.shuffled))
		if t.Logf("frames shuffled: %v, accuracy: %.3f", c.shuffled, accuracy); accuracy < c.least || accuracy > c.most {
			t.Fail()
		}
	}
}

// 4096 deep features would pass for 64×64 pixels.
func TestOtherFeaturesAreSkipped(t *testing.T) {
	err := stm.New().Check(models.Shape{Form: models.Frames, Samples: 10, Classes: 2, Views: []models.ViewShape{{Rows: 30, Cols: 4096}}})
	if !errors.Is(err, models.ErrUnsuitable) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkDefaults(b *testing.B) {
	rng := seed.Rand(1)
	train, test := orbits(rng, 100, 96, 40, false), orbits(rng, 40, 96, 40, false)
	for b.Loop() {
		accuracy, _ := train.Classify(b, stm.New(), test)
		b.ReportMetric(accuracy, "accuracy")
	}
}
