package linalg

import (
	"os"
	"regexp"
	"testing"

	"repro/internal/parallel"
	"repro/internal/simd"
)

// The generator would take such a register without a word if a kernel needed too many.
func TestTheNarrowKernelsUseNoRegisterThatOnlyAVX512Has(t *testing.T) {
	for _, file := range []string{"kernels_amd64.s", "lanes/avx_amd64.s"} {
		text, err := os.ReadFile(file)
		if found := regexp.MustCompile(`\b[XY](1[6-9]|[23][0-9])\b`).Find(text); err != nil || found != nil {
			t.Errorf("%s: %s %v", file, found, err)
		}
	}
}

// BenchmarkPeak measures the rate of fused multiply-adds on all cores, which no product can exceed.
func BenchmarkPeak(b *testing.B) {
	if !simd.Assembly {
		b.Skip("needs AVX2 and FMA")
	}
	const rounds = 1 << 20
	burst, operationsPerRound := fmaBurstAVX2, 96
	if simd.Wide {
		burst, operationsPerRound = fmaBurstAVX512, 192
	}
	for b.Loop() {
		parallel.For(parallel.Workers(), func(int) { burst(rounds) })
	}
	reportRate(b, parallel.Workers()*rounds*operationsPerRound)
}
