// Package simd chooses which of the numerical kernels run. GODEBUG=cpu.avx512f=off or
// cpu.avx2=off turns a set off for a process. Only tests change the variables, while nothing computes.
package simd

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var (
	// Assembly says whether the assembly runs, and not the portable kernels, which round differently.
	Assembly = cpu.X86.HasAVX2 && cpu.X86.HasFMA || runtime.GOARCH == "arm64"
	// Wide says whether the assembly is that for AVX-512, which gives the same bits as that for AVX2.
	Wide = Assembly && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ
)

// Each calls run with each set of kernels that the machine has in use, the best first.
func Each(run func(name string)) {
	defer func(assembly, wide bool) { Assembly, Wide = assembly, wide }(Assembly, Wide)
	if Wide {
		run("wide assembly")
	}
	if Wide = false; Assembly {
		run("assembly")
	}
	Assembly = false
	run("portable")
}
