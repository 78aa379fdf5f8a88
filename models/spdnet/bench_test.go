package spdnet

import (
	"testing"

	"repro/internal/must"
	"repro/internal/seed"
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
			m.Ridge, m.Rate = c.ridge, 0.01
			trained, samples, labels := started(b, m, 30, c.dim, c.frames, c.classes)
			trainer, err := trained.Trainer(b.Context(), samples, labels)
			must.Succeed(b, err)
			batch := seed.Rand(1).Perm(len(labels))
			_, err = trainer.Step(batch)
			for b.Loop() {
				must.Succeed(b, err)
				_, err = trainer.Step(batch)
			}
			b.ReportMetric(float64(b.N*len(batch))/b.Elapsed().Seconds(), "samples/s")
		})
	}
}
