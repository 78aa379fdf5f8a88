package linalg

import (
	"testing"

	"repro/internal/parallel"
)

// BenchmarkPeak measures the rate of fused multiply-adds on all cores, which no product can exceed.
func BenchmarkPeak(b *testing.B) {
	if !accelerated {
		b.Skip("needs AVX2 and FMA")
	}
	const rounds, operationsPerRound = 1 << 20, 96
	for b.Loop() {
		parallel.For(parallel.Workers(), func(int) { fmaBurst(rounds) })
	}
	reportRate(b, parallel.Workers()*rounds*operationsPerRound)
}
