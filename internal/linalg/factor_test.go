package linalg

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"repro/internal/property"
	"repro/internal/seed"
)

func drawMatrix(t *rapid.T) *mat.Dense {
	size := rapid.IntRange(1, 60)
	rows, cols := size.Draw(t, "rows"), size.Draw(t, "cols")
	// A window, so that the stride differs from the width.
	return seed.Normal(seed.Rand(rapid.Uint64().Draw(t, "seed")), rows, cols+3).Slice(0, rows, 1, cols+1).(*mat.Dense)
}

func TestSliceFunctionsMatchGonum(t *testing.T) {
	onEachKernelSet(t, func(t *testing.T) {
		for n := range 40 {
			pair := seed.Normal(seed.Rand(uint64(n)), 2, n+1)
			x, y := pair.RawRowView(0)[:n], pair.RawRowView(1)[:n]
			got, want := []float64{Dot(x, y), math.Sqrt(SquaredDistance(x, y))}, []float64{floats.Dot(x, y), floats.Distance(x, y, 2)}
			other := slices.Clone(pair.RawRowView(1))
			floats.AddScaled(other[:n], 3, x)
			floats.Scale(-2, other[:n])
			floats.Add(other[:n], floats.MulTo(make([]float64, n), x, x))
			Axpy(3, x, y)
			Scale(-2, y)
			AddProducts(y, x, x)
			Products(y, y, x)
			floats.Mul(other[:n], x)
			if !floats.EqualApprox(got, want, 1e-13) || !floats.EqualApprox(pair.RawRowView(1), other, 1e-13) {
				t.Errorf("length %d: got %v and %v, want %v and %v", n, got, y, want, other)
			}
		}
	})
}

func TestTransposeAndSetColumns(t *testing.T) {
	onEachKernelSet(t, func(t *testing.T) {
		rng := seed.Rand(1)
		for trial := range 100 {
			rows, cols := 1+rng.IntN(11), 1+rng.IntN(7+trial%2*300)
			src, dst := fenced(rng, blas.NoTrans, rows, cols), fenced(rng, blas.Trans, rows, cols)
			want := cloned(dst)
			expect := func(factor func(j int) float64) {
				for i := range cols {
					for j := range rows {
						row(want, i)[j] = factor(j) * row(src, j)[i]
					}
				}
				if !slices.EqualFunc(dst.Data, want.Data, within(0)) {
					t.Fatalf("%d×%d: got %v, want %v", rows, cols, dst.Data, want.Data)
				}
			}
			Transpose(dst, src)
			expect(func(int) float64 { return 1 })
			SetColumns(dst, func(j int) ([]float64, float64) { return row(src, j), float64(j) })
			expect(func(j int) float64 { return float64(j) })
		}
	})
}

func TestAdapt(t *testing.T) {
	onEachKernelSet(t, func(t *testing.T) {
		m := Moments{MeanDecay: 0.75, SquareDecay: 0.5, Scale: 6, Unbias: 4, Floor: 2, Least: 1e-3}
		each := func(a, b, c float64) []float64 { return slices.Repeat([]float64{a, b, c}, 7) }
		for _, c := range []struct{ peaks, wantPeaks, want []float64 }{
			{nil, nil, each(3, -1.5, 0)},
			{each(1, 4, 0), each(4, 4, 0), each(3, -1, 0)},
		} {
			gradient, means, squares := each(0, -1, 1e-3), each(4, -1, -1e-3), each(8, 1, 1e-3)
			m.Adapt(gradient, means, squares, c.peaks)
			if got := slices.Concat(gradient, means, squares, c.peaks); !slices.Equal(got, slices.Concat(c.want, each(3, -1, 0), each(4, 1, 0), c.wantPeaks)) {
				t.Errorf("got %v", got)
			}
		}
	})
}

func TestKeepLeast(t *testing.T) {
	onEachKernelSet(t, func(t *testing.T) {
		least, owners := slices.Repeat([]float64{2}, 21), make([]int, 21)
		KeepLeast(least, owners, slices.Repeat([]float64{3, 2, 1}, 7), 5)
		if !slices.Equal(least, slices.Repeat([]float64{2, 2, 1}, 7)) || !slices.Equal(owners, slices.Repeat([]int{0, 0, 5}, 7)) {
			t.Errorf("got %v, owned by %v", least, owners)
		}
	})
}

func TestGramAndMulMatchGonum(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		dense := drawMatrix(t)
		for _, a := range []mat.Matrix{dense, dense.T(), dense.ColView(0), dense.RowView(0).T()} {
			var want mat.Dense
			want.Mul(a.T(), a)
			gram := Gram(a)
			if !mat.EqualApprox(gram, &want, 1e-12) || !mat.Equal(gram, gram.T()) || !mat.EqualApprox(Mul(a.T(), a), &want, 1e-12) {
				t.Fatalf("wrong for a %T", a)
			}
		}
	})
}

func TestSymmetrize(t *testing.T) {
	a := seed.Normal(seed.Rand(1), 70, 70)
	var want mat.Dense
	want.Add(a, a.T())
	want.Scale(0.5, &want)
	if Symmetrize(a); !mat.Equal(a, &want) {
		t.Error("the result is not (a + aᵀ)/2")
	}
}

func TestFinite(t *testing.T) {
	for value, want := range map[float64]bool{0: true, -math.MaxFloat64: true, math.Inf(-1): false, math.NaN(): false} {
		if got := Finite(mat.NewDense(2, 2, []float64{1, 2, 3, value})); got != want {
			t.Errorf("with %v: got %v", value, got)
		}
	}
}

func TestQRAndSVDRebuildTheMatrix(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		a := drawMatrix(rt)
		rows, cols := a.Dims()
		if rapid.Bool().Draw(rt, "deficient") {
			a.SetCol(0, make([]float64, rows))
			a.SetCol(cols-1, mat.Col(nil, cols/2, a))
		}
		size := rapid.SampledFrom([]float64{1, 1e-250, 1e250}).Draw(rt, "size")
		var scaled mat.Dense
		scaled.Scale(size, a)

		q, r := QR(&scaled)
		checkOrthonormal(t, q)
		for i := range min(rows, cols) {
			if r.At(i, i) < 0 || largestMagnitude(r.RawRowView(i)[:i]) != 0 {
				rt.Fatalf("row %d of r is %v", i, r.RawRowView(i))
			}
		}
		if r.Scale(1/size, r); !mat.EqualApprox(Mul(q, r), a, 1e-12) {
			rt.Fatal("q·r differs from a")
		}

		u, s, v, err := SVD(&scaled)
		if err != nil {
			rt.Fatal(err)
		}
		checkOrthonormal(t, u)
		checkOrthonormal(t, v)
		Scale(1/size, s)
		if !slices.IsSorted(reversed(s)) || !mat.EqualApprox(Mul(Mul(u, mat.NewDiagDense(len(s), s)), v.T()), a, 1e-12) {
			rt.Fatal("u·s·vᵀ differs from a")
		}
	})
}

func TestQROfATallMatrixTakesLittleMemory(t *testing.T) {
	a := seed.Normal(seed.Rand(1), 20000, 10)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	q, _ := QR(a)
	runtime.ReadMemStats(&after)
	checkOrthonormal(t, q)
	if used := int64(after.TotalAlloc - before.TotalAlloc); used > 3*Bytes(a) {
		t.Errorf("%d bytes for a matrix of %d", used, Bytes(a))
	}
}

func TestLeadingSingularFindsAKnownSubspaceAndRank(t *testing.T) {
	const rank = 6
	for _, shape := range [][2]int{{400, 41}, {93, 300}, {9, 125}, {6, 6}} {
		for _, decay := range []float64{0.5, 0.17, 0.01} {
			t.Run(fmt.Sprint(shape, decay), func(t *testing.T) {
				rng := seed.Rand(1)
				left, want := RandomOrthonormal(rng, shape[0], rank), make([]float64, rank)
				for i := range want {
					want[i] = math.Pow(decay, float64(i))
				}
				a := Mul(Mul(left, mat.NewDiagDense(rank, want)), RandomOrthonormal(rng, shape[1], rank).T())
				u, s, err := LeadingSingular(a, rank)
				if err != nil {
					t.Fatal(err)
				}
				checkOrthonormal(t, u)
				for j := range rank {
					if cosine := mat.Dot(u.ColView(j), left.ColView(j)); 1-math.Abs(cosine) > 1e-11 || math.Abs(s[j]/want[j]-1) > 1e-6 {
						t.Errorf("pair %d: cosine %v, value %v for %v", j, cosine, s[j], want[j])
					}
				}
				_, _, err = LeadingSingular(a, rank+1)
				if short, ok := errors.AsType[*RankError](err); !ok || short.Rank != rank {
					t.Errorf("beyond the rank: %v", err)
				}
			})
		}
	}
}

func TestSingularValuesOfAnInfiniteMatrixAreAnError(t *testing.T) {
	a := mat.NewDense(3, 3, []float64{1, 1, 1, 1, math.Inf(1), 1, 1, 1, 1})
	if _, _, err := LeadingSingular(a, 1); !errors.Is(err, ErrNotFinite) {
		t.Errorf("got %v", err)
	}
}

func TestCholeskyAndSolve(t *testing.T) {
	for _, n := range []int{1, 5, 48, 49, 130} {
		rng := seed.Rand(uint64(n))
		a, x := Gram(seed.Normal(rng, 2*n, n)), seed.Normal(rng, n, 3)
		var reference mat.Cholesky
		var want mat.TriDense
		reference.Factorize(mat.NewSymDense(n, a.RawMatrix().Data))
		reference.LTo(&want)
		if l, err := Cholesky(a); err != nil || !mat.EqualApprox(l, &want, 1e-11) {
			t.Errorf("n = %d: the factor differs from gonum's; error %v", n, err)
		}
		if got, err := SolveSPD(a, Mul(a, x)); err != nil || !mat.EqualApprox(got, x, 1e-11) {
			t.Errorf("n = %d: wrong solution; error %v", n, err)
		}
		a.Set(n-1, n-1, 0)
		if _, err := SolveSPD(a, x); !errors.Is(err, ErrNotPositiveDefinite) {
			t.Errorf("n = %d, indefinite: %v", n, err)
		}
	}
}

func BenchmarkLeadingSingular(b *testing.B) {
	for _, shape := range [][3]int{{400, 41, 10}, {93, 300, 10}, {768, 60, 10}, {9, 125, 3}} {
		b.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(b *testing.B) {
			benchmarkSolver(b, func(a *mat.Dense, k int) ([]float64, *mat.Dense, error) {
				u, s, err := LeadingSingular(a, k)
				return s, u, err
			}, seed.Normal(seed.Rand(1), shape[0], shape[1]), shape[2])
		})
	}
}
