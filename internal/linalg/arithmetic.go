package linalg

import (
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"

	"repro/internal/simd"
)

// Arithmetic names the way in which this process rounds, such as "amd64+kernels+fma". Two processes
// give the same bits if they have the same name, source, Go release and dependencies.
//
// The name does not tell AVX2 from AVX-512, whose kernels agree to the bit. Nor does it need more for
// math.FMA, which is exact with or without the instruction, or for gonum, which chooses nothing at run time.
func Arithmetic() string {
	parts := []string{runtime.GOARCH}
	if simd.Assembly {
		parts = append(parts, "kernels")
	}
	if cpu.X86.HasAVX && cpu.X86.HasFMA {
		parts = append(parts, "fma") // math.Exp then takes another path, and so does all that calls it
	}
	if multiplyAdd(1+0x1p-30, 1-0x1p-30, -1) != 0 {
		parts = append(parts, "fused") // as on arm64, or with GOAMD64=v3
	}
	return strings.Join(parts, "+")
}

// multiplyAdd shows whether the compiler rounds the product before it adds.
//
//go:noinline
func multiplyAdd(x, y, z float64) float64 { return x*y + z }
