package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"repro/internal/seed"
	"repro/internal/simd"
)

// onEachKernelSet runs a test with each set of kernels that the machine has.
func onEachKernelSet(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	simd.Each(func(name string) { t.Run(name, test) })
}

// fenced returns a random operand whose op is rows×cols, with NaN between its rows.
func fenced(rng *rand.Rand, t blas.Transpose, rows, cols int) blas64.General {
	if t == blas.Trans {
		rows, cols = cols, rows
	}
	g := blas64.General{Rows: rows, Cols: cols, Stride: cols + rng.IntN(4)}
	g.Data = slices.Repeat([]float64{math.NaN()}, (rows-1)*g.Stride+cols)
	for i := range rows {
		for j := range cols {
			row(g, i)[j] = rng.Float64() - 0.5
		}
	}
	return g
}

func cloned(g blas64.General) blas64.General {
	g.Data = slices.Clone(g.Data)
	return g
}

func within(tolerance float64) func(x, y float64) bool {
	return func(x, y float64) bool { return math.Abs(x-y) <= tolerance || math.IsNaN(x) && math.IsNaN(y) }
}

var transposes = []blas.Transpose{blas.NoTrans, blas.Trans}

func TestEveryFormOfGemmMatchesGonumAndTheOthers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(6))
	shapes := [][3]int{{130, 141, 301}, {7, 530, 300}, {500, 9, 270}, {31, 33, 1030}, {55, 4200, 9}, {1, 1, 600}}
	for m := 1; m <= 17; m++ {
		for n := 1; n <= 50; n += 1 + n/26*2 {
			shapes = append(shapes, [3]int{m, n, 1 + m*n%11})
		}
	}
	onEachKernelSet(t, func(t *testing.T) {
		rng := seed.Rand(1)
		var packed Packed
		for _, shape := range shapes {
			for form := range 4 {
				m, n, k := shape[0], shape[1], shape[2]
				tA, tB := transposes[form/2], transposes[form%2]
				a, b, c := fenced(rng, tA, m, k), fenced(rng, tB, k, n), fenced(rng, blas.NoTrans, m, n)
				alpha, beta := rng.NormFloat64(), []float64{0, 1, -0.5}[rng.IntN(3)]
				if beta == 0 {
					c.Data[0] = math.NaN()
				}
				packed.Pack(tB, b)
				want, got := cloned(c), [3]blas64.General{cloned(c), cloned(c), cloned(c)}
				blas64.Gemm(tA, tB, alpha, a, b, beta, want)
				Gemm(tA, tB, alpha, a, b, beta, got[0])
				GemmSerial(tA, tB, alpha, a, b, beta, got[1])
				GemmPackedSerial(tA, alpha, a, &packed, beta, got[2])
				for i, g := range got {
					if !slices.EqualFunc(g.Data, want.Data, within(1e-12)) {
						t.Fatalf("%v %c%c: function %d differs from gonum", shape, tA, tB, i)
					}
					if simd.Assembly && !slices.EqualFunc(g.Data, got[0].Data, within(0)) {
						t.Fatalf("%v %c%c: function %d differs from Gemm in some bit", shape, tA, tB, i)
					}
				}
			}
		}
	})
}

func TestTheWideKernelsGiveTheSameBits(t *testing.T) {
	if !simd.Wide {
		t.Skip("needs AVX-512")
	}
	defer func() { simd.Wide = true }()
	rng := seed.Rand(3)
	for trial := range 400 {
		limit := []int{12, 60, 60, 600}[trial%4]
		m, n, k := 1+rng.IntN(limit/2), 1+rng.IntN(limit), 1+rng.IntN(limit)
		tA, tB, alpha, beta := transposes[rng.IntN(2)], transposes[rng.IntN(2)], rng.NormFloat64(), float64(rng.IntN(3))/3
		a, b, c := fenced(rng, tA, m, k), fenced(rng, tB, k, n), fenced(rng, blas.NoTrans, m, n)
		got := [2]blas64.General{c, cloned(c)}
		for i := range got {
			simd.Wide = i == 1
			Gemm(tA, tB, alpha, a, b, beta, got[i])
		}
		if !slices.EqualFunc(got[0].Data, got[1].Data, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) }) {
			t.Fatalf("%d×%d×%d %c%c differs", m, n, k, tA, tB)
		}
	}
}

func TestGemmStackedIsTheProductOfTheStack(t *testing.T) {
	onEachKernelSet(t, func(t *testing.T) {
		rng := seed.Rand(4)
		a, b, got := seed.Normal(rng, 300, 21).RawMatrix(), seed.Normal(rng, 300, 53).RawMatrix(), seed.Normal(rng, 21, 53).RawMatrix()
		want := cloned(got)
		var packed Packed
		packed.Pack(blas.NoTrans, b)
		GemmStacked(blas.Trans, 2, []blas64.General{window(a, 0, 0, 300, 10), window(a, 0, 10, 300, 1), window(a, 0, 11, 300, 10)}, &packed, 1, got)
		if blas64.Gemm(blas.Trans, blas.NoTrans, 2, a, b, 1, want); !slices.EqualFunc(got.Data, want.Data, within(1e-11)) {
			t.Error("it differs from gonum")
		}
	})
}

func TestGemmOfNoDepthScalesTheResult(t *testing.T) {
	c := blas64.General{Rows: 1, Cols: 2, Stride: 2, Data: []float64{1, 2}}
	Gemm(blas.NoTrans, blas.NoTrans, 1, blas64.General{Rows: 1}, blas64.General{Cols: 2}, 3, c)
	if !slices.Equal(c.Data, []float64{3, 6}) {
		t.Errorf("got %v", c.Data)
	}
}

func TestGemmRefusesOperandsThatItWouldOverrun(t *testing.T) {
	whole := mat.NewDense(3, 3, nil).RawMatrix()
	short := whole
	short.Data = short.Data[:8]
	for _, b := range []blas64.General{short, window(whole, 0, 0, 2, 3)} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("no panic for %+v", b)
				}
			}()
			Gemm(blas.NoTrans, blas.NoTrans, 1, whole, b, 0, cloned(whole))
		}()
	}
}

func TestGemmAllocatesNothing(t *testing.T) {
	if !simd.Assembly {
		t.Skip("gonum's product allocates")
	}
	rng := seed.Rand(2)
	a, b, c := seed.Normal(rng, 110, 110).RawMatrix(), seed.Normal(rng, 110, 110).RawMatrix(), seed.Normal(rng, 110, 110).RawMatrix()
	var packed Packed
	if n := testing.AllocsPerRun(5, func() {
		Gemm(blas.Trans, blas.Trans, 1, a, b, 0, c)
		packed.Pack(blas.Trans, b)
		GemmPackedSerial(blas.NoTrans, 1, a, &packed, 0, c)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// BenchmarkGemm names a product MxNxK, for c of M×N, with a suffix if an operand is transposed.
func BenchmarkGemm(b *testing.B) {
	for _, shape := range [][3]int{
		{800, 400, 300}, {800, 300, 400}, {480, 93, 300}, {30, 130, 7440}, {50, 150, 400}, {640, 5880, 768}, {10, 10, 50},
	} {
		for form, suffix := range []string{"", "-NT", "-TN"} {
			m, n, k := shape[0], shape[1], shape[2]
			b.Run(fmt.Sprintf("%dx%dx%d%s", m, n, k, suffix), func(b *testing.B) {
				rng := seed.Rand(1)
				tA, tB := transposes[form/2], transposes[form%2]
				operand := func(t blas.Transpose, rows, cols int) blas64.General {
					if t == blas.Trans {
						rows, cols = cols, rows
					}
					return seed.Normal(rng, rows, cols).RawMatrix()
				}
				x, y, z := operand(tA, m, k), operand(tB, k, n), operand(blas.NoTrans, m, n)
				for b.Loop() {
					Gemm(tA, tB, 1, x, y, 0, z)
				}
				reportRate(b, 2*m*n*k)
			})
		}
	}
}

func reportRate(b *testing.B, operations int) {
	b.ReportMetric(float64(operations)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}
