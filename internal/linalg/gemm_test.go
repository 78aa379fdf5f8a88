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
)

// onBothPaths runs a test with the assembly, if there is any, and with the portable code.
func onBothPaths(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	if accelerated {
		t.Run("assembly", test)
		defer func() { accelerated = true }()
	}
	accelerated = false
	t.Run("portable", test)
}

func gaussian(rng *rand.Rand, rows, cols int) *mat.Dense {
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = rng.NormFloat64()
	}
	return mat.NewDense(rows, cols, data)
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
	for m := 1; m <= 14; m++ {
		for n := 1; n <= 18; n++ {
			shapes = append(shapes, [3]int{m, n, 1 + m*n%11})
		}
	}
	onBothPaths(t, func(t *testing.T) {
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
				want, got := cloned(c), [4]blas64.General{cloned(c), cloned(c), cloned(c), cloned(c)}
				blas64.Gemm(tA, tB, alpha, a, b, beta, want)
				Gemm(tA, tB, alpha, a, b, beta, got[0])
				GemmSerial(tA, tB, alpha, a, b, beta, got[1])
				GemmPacked(tA, alpha, a, &packed, beta, got[2])
				GemmPackedSerial(tA, alpha, a, &packed, beta, got[3])
				for i, g := range got {
					if !slices.EqualFunc(g.Data, want.Data, within(1e-12)) {
						t.Fatalf("%v %c%c: function %d differs from gonum", shape, tA, tB, i)
					}
					if accelerated && !slices.EqualFunc(g.Data, got[0].Data, within(0)) {
						t.Fatalf("%v %c%c: function %d differs from Gemm in some bit", shape, tA, tB, i)
					}
				}
			}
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
	if !accelerated {
		t.Skip("gonum's product allocates")
	}
	rng := seed.Rand(2)
	a, b, c := gaussian(rng, 110, 110).RawMatrix(), gaussian(rng, 110, 110).RawMatrix(), gaussian(rng, 110, 110).RawMatrix()
	var packed Packed
	if n := testing.AllocsPerRun(5, func() {
		Gemm(blas.Trans, blas.Trans, 1, a, b, 0, c)
		packed.Pack(blas.Trans, b)
		GemmPacked(blas.NoTrans, 1, a, &packed, 0, c)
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
					return gaussian(rng, rows, cols).RawMatrix()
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
