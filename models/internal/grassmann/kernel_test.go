package grassmann

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
)

func randomBases(rng *rand.Rand, n, dim, order int) []*mat.Dense {
	bases := make([]*mat.Dense, n)
	for i := range bases {
		bases[i] = linalg.RandomOrthonormal(rng, dim, order)
	}
	return bases
}

func byDefinition(a, b []*mat.Dense) *mat.Dense {
	kernel := mat.NewDense(len(a), len(b), nil)
	kernel.Apply(func(i, j int, _ float64) float64 {
		var cosines mat.Dense
		cosines.Mul(a[i].T(), b[j])
		return math.Pow(mat.Norm(&cosines, 2), 2)
	}, kernel)
	return kernel
}

func TestKernelsMatchTheDefinition(t *testing.T) {
	for _, shape := range [][3]int{{1, 1, 1}, {90, 9, 3}, {30, 93, 10}, {11, 700, 7}, {3, 300, 110}, {70, 600, 1}} {
		rng := seed.Rand(1)
		a, b := randomBases(rng, shape[0], shape[1], shape[2]), randomBases(rng, 5, shape[1], min(shape[1], 2))
		kernel, err := Kernel(t.Context(), a)
		if err != nil || !mat.EqualApprox(kernel, byDefinition(a, a), 1e-12) || !mat.Equal(kernel, kernel.T()) {
			t.Errorf("%v: wrong kernel; error %v", shape, err)
		}
		cross, err := CrossKernel(t.Context(), b, a)
		if err != nil || !mat.EqualApprox(cross, byDefinition(b, a), 1e-12) {
			t.Errorf("%v: wrong cross kernel; error %v", shape, err)
		}
	}
}

func TestKernelIgnoresTheChoiceOfBasis(t *testing.T) {
	rng := seed.Rand(2)
	x := linalg.RandomOrthonormal(rng, 12, 4)
	kernel, err := Kernel(t.Context(), []*mat.Dense{x, linalg.Mul(x, linalg.RandomOrthonormal(rng, 4, 4))})
	if err != nil || !mat.EqualApprox(kernel, mat.NewDense(2, 2, []float64{4, 4, 4, 4}), 1e-13) {
		t.Errorf("got %v, %v", kernel, err)
	}
}

func TestKernelRefusals(t *testing.T) {
	rng := seed.Rand(3)
	bases := randomBases(rng, 2, 5, 2)
	for _, other := range [][]*mat.Dense{nil, randomBases(rng, 1, 6, 2), {bases[0], linalg.Identity(5)}} {
		if _, err := CrossKernel(t.Context(), bases, other); err == nil {
			t.Errorf("no error for %v", other)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Kernel(ctx, bases); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context: %v", err)
	}
}

func BenchmarkKernel(b *testing.B) {
	for _, shape := range [][3]int{{588, 768, 10}, {1000, 93, 10}, {500, 400, 7}, {1000, 400, 3}, {2000, 9, 3}, {100, 4000, 10}} {
		n, dim, order := shape[0], shape[1], shape[2]
		b.Run(fmt.Sprintf("%dx%dx%d", n, dim, order), func(b *testing.B) {
			bases := randomBases(seed.Rand(1), n, dim, order)
			for b.Loop() {
				if _, err := Kernel(b.Context(), bases); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(n*(n+1)*order*order*dim)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}
