package spdnet

import (
	"testing"
)

// BenchmarkTraining has the shapes of bench/peers/spdnet_torch.py. Without a ridge, ReEig has work to do.
func BenchmarkTraining(b *testing.B) {
	for _, c := range []struct {
		name                 string
		dim, frames, classes int
		ridge                float64
	}{
		{"afew", 400, 100, 7, 1e-3},
		{"hdm05", 93, 100, 130, 1e-3},
		{"afew-singular", 400, 100, 7, 0},
		{"hdm05-singular", 93, 50, 130, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			m := New()
			m.Ridge = c.ridge
			f := newFixture(b, m, 30, c.dim, c.frames, c.classes)
			trainer := f.trainer()
			_, err := trainer.Step(f.batch)
			for b.Loop() {
				must(b, err)
				_, err = trainer.Step(f.batch)
			}
			b.ReportMetric(float64(b.N*len(f.batch))/b.Elapsed().Seconds(), "samples/s")
		})
	}
}
