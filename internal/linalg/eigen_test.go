package linalg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/seed"
)

func randomSymmetric(rng *rand.Rand, n int) *mat.Dense {
	a := seed.Normal(rng, n, n)
	Symmetrize(a)
	return a
}

// withSpectrum returns a dense matrix whose i-th eigenvalue is value(i).
func withSpectrum(rng *rand.Rand, n int, value func(i int) float64) *mat.Dense {
	q := RandomOrthonormal(rng, n, n)
	scaled := Transposed(q)
	for i := range n {
		Scale(value(i), scaled.RawRowView(i))
	}
	a := Mul(q, scaled)
	Symmetrize(a)
	return a
}

func tridiagonal(n int, diagonal, beside func(i int) float64) *mat.Dense {
	a := mat.NewDense(n, n, nil)
	for i := range n {
		a.Set(i, i, diagonal(i))
		if i > 0 {
			a.Set(i, i-1, beside(i))
		}
	}
	MirrorLower(a)
	return a
}

func constant(c float64) func(int) float64 { return func(int) float64 { return c } }

// laplacian is that of a graph with the given number of components: rings with chords to near nodes.
func laplacian(rng *rand.Rand, n, components, degree int) *mat.Dense {
	l := mat.NewDense(n, n, nil)
	for i := range n {
		for edge := range degree / 2 {
			j, w := i+components*(1+edge*rng.IntN(4)), rng.Float64()/float64(degree)
			if j >= n {
				j %= components
			}
			for _, e := range [][2]int{{i, j}, {j, i}} {
				l.Set(e[0], e[1], l.At(e[0], e[1])-w)
				l.Set(e[0], e[0], l.At(e[0], e[0])+w)
			}
		}
	}
	return l
}

// hardMatrices are of the kinds that break eigensolvers.
func hardMatrices(rng *rand.Rand, n int) map[string]*mat.Dense {
	scaled := func(factor float64) *mat.Dense {
		a := randomSymmetric(rng, n)
		a.Scale(factor, a)
		return a
	}
	graded := randomSymmetric(rng, n)
	graded.Apply(func(i, j int, v float64) float64 { return v * math.Pow(0.03, float64(i+j)) }, graded)
	return map[string]*mat.Dense{
		"random":      scaled(1),
		"huge":        scaled(1e300),
		"tiny":        scaled(1e-300),
		"zero":        scaled(0),
		"graded":      graded,
		"identity":    Identity(n),
		"ones":        mat.NewDense(n, n, slices.Repeat([]float64{1}, n*n)),
		"rank 3":      Gram(seed.Normal(rng, 3, n)),
		"two values":  withSpectrum(rng, n, func(i int) float64 { return float64(i % 2) }),
		"clustered":   withSpectrum(rng, n, func(i int) float64 { return float64(i%3) + 1e-14*float64(i) }),
		"geometric":   withSpectrum(rng, n, func(i int) float64 { return math.Pow(0.7, float64(i)) }),
		"one outlier": withSpectrum(rng, n, func(i int) float64 { return 1/float64(i+1) + 1e7*float64(1-min(i, 1)) }),
		"toeplitz":    tridiagonal(n, constant(2), constant(-1)),
		"wilkinson":   tridiagonal(n, func(i int) float64 { return math.Abs(float64(i - n/2)) }, constant(1)),
		"glued": tridiagonal(n, func(i int) float64 { return math.Abs(float64(i%21 - 10)) },
			func(i int) float64 { return max(float64(min(i%21, 1)), 1e-9) }),
		"laplacian": laplacian(rng, n, min(n, 5), 8),
	}
}

func largestEntry(a *mat.Dense) float64 { return largestMagnitude(a.RawMatrix().Data) }

func checkOrthonormal(t *testing.T, q *mat.Dense) {
	t.Helper()
	_, cols := q.Dims()
	if g := Gram(q); !mat.EqualApprox(g, Identity(cols), 1e-13) {
		g.Sub(g, Identity(cols))
		t.Errorf("the columns are %g from orthonormal", largestEntry(g))
	}
}

// checkPairs checks eigenpairs against their definition, relative to the given norm of a.
func checkPairs(t *testing.T, a *mat.Dense, values []float64, vectors *mat.Dense, tolerance float64) {
	t.Helper()
	checkOrthonormal(t, vectors)
	residual := Mul(a, vectors)
	residual.Apply(func(i, j int, v float64) float64 { return v - values[j]*vectors.At(i, j) }, residual)
	if worst := largestEntry(residual); !(worst <= tolerance) {
		t.Errorf("residual %g, above %g", worst, tolerance)
	}
}

// gonumSpectrum returns the eigenvalues, descending.
func gonumSpectrum(t *testing.T, a *mat.Dense) []float64 {
	t.Helper()
	// gonum panics on entries near the limits of float64.
	size := cmp.Or(largestEntry(a), 1)
	var e mat.EigenSym
	var scaled mat.SymDense
	scaled.ScaleSym(1/size, mat.NewSymDense(a.RawMatrix().Rows, a.RawMatrix().Data))
	if !e.Factorize(&scaled, false) {
		t.Fatal("gonum did not converge")
	}
	values := e.Values(nil)
	Scale(size, values)
	return reversed(values)
}

func reversed(x []float64) []float64 {
	x = slices.Clone(x)
	slices.Reverse(x)
	return x
}

type solver func(a *mat.Dense, k int) ([]float64, *mat.Dense, error)

func checkSolver(t *testing.T, solve solver, a *mat.Dense, k int, spectrum []float64, precision float64) {
	t.Helper()
	before := mat.DenseCopyOf(a)
	values, vectors, err := solve(a, k)
	if err != nil {
		t.Fatal(err)
	}
	tolerance := precision * largestMagnitude(spectrum)
	if !slices.EqualFunc(values, spectrum[:k], within(tolerance)) {
		t.Errorf("eigenvalues %v, want %v", values, spectrum[:k])
	}
	checkPairs(t, a, values, vectors, tolerance)
	if !mat.Equal(a, before) {
		t.Error("the input changed")
	}
}

func TestDirectSolversOnHardMatrices(t *testing.T) {
	trailingDirectly := func(a *mat.Dense, k int) ([]float64, *mat.Dense, error) {
		return decompose(t.Context(), a, k, smallest)
	}
	onEachKernelSet(t, func(t *testing.T) {
		for _, n := range []int{1, 2, 3, 4, 5, 9, 32, 33, 67, 130} {
			for name, a := range hardMatrices(seed.Rand(uint64(n)), n) {
				t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
					spectrum := gonumSpectrum(t, a)
					checkSolver(t, Leading, a, n, spectrum, 5e-14)
					checkSolver(t, Leading, a, min(n, 7), spectrum, 5e-14)
					checkSolver(t, trailingDirectly, a, min(n, 7), reversed(spectrum), 5e-14)
				})
			}
		}
	})
}

// opaque hides an operator's entries, and counts the widest block that it is applied to.
type opaque struct {
	Operator
	widest int
}

func (o *opaque) Apply(dst, x *mat.Dense) {
	o.widest = max(o.widest, x.RawMatrix().Cols)
	o.Operator.Apply(dst, x)
}

func TestIterativeSolversOnHardMatrices(t *testing.T) {
	const n = 150
	leading := func(a *mat.Dense, k int) ([]float64, *mat.Dense, error) {
		return LeadingOf(t.Context(), &opaque{Operator: NewSparse(a)}, k, nil)
	}
	trailing := func(a *mat.Dense, k int) ([]float64, *mat.Dense, error) {
		return TrailingOf(t.Context(), &opaque{Operator: NewSparse(a)}, k, nil)
	}
	for name, a := range hardMatrices(seed.Rand(3), n) {
		t.Run(name, func(t *testing.T) {
			spectrum := gonumSpectrum(t, a)
			checkSolver(t, leading, a, 6, spectrum, 2e-11)
			checkSolver(t, trailing, a, 6, reversed(spectrum), 2e-11)
		})
	}
}

func TestIterationFindsEveryComponentFromAnyStart(t *testing.T) {
	const n, components = 720, 10
	l := laplacian(seed.Rand(4), n, components, 16)
	spectrum, vectors, err := decompose(t.Context(), l, 40, smallest)
	if err != nil {
		t.Fatal(err)
	}
	columns := func(from, to int) *mat.Dense { return mat.DenseCopyOf(vectors.Slice(0, n, from, to)) }
	for name, start := range map[string]*mat.Dense{
		"none": nil, "right": columns(0, 11), "wrong": columns(29, 40), "one missing": columns(1, 12), "zeros": mat.NewDense(n, 30, nil),
	} {
		t.Run(name, func(t *testing.T) {
			op := &opaque{Operator: NewSparse(l)}
			values, vectors, err := TrailingOf(t.Context(), op, components+1, start)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.EqualFunc(values, spectrum[:components+1], within(1e-13)) {
				t.Errorf("eigenvalues %v, want %v", values, spectrum[:components+1])
			}
			checkPairs(t, l, values, vectors, 2e-11)
			if op.widest == n {
				t.Error("it fell back on the direct method")
			}
		})
	}
}

func TestSparseProductsMatchDenseOnes(t *testing.T) {
	onEachKernelSet(t, func(t *testing.T) {
		const n = 140
		rng := seed.Rand(6)
		l := laplacian(rng, n, 3, 4)
		op, ok := NewSparse(l).(*sparse)
		if !ok {
			t.Fatal("the graph was kept dense")
		}
		for _, width := range []int{1, 8, 11, 40, 56} {
			x, got := seed.Normal(rng, n, width), seed.Normal(rng, n, width)
			if op.Apply(got, x); !mat.EqualApprox(got, Mul(l, x), 1e-14) {
				t.Errorf("wrong for %d columns", width)
			}
		}
		defer func() {
			if recover() == nil {
				t.Error("no panic for an edge that leads nowhere")
			}
		}()
		MulSparse(mat.NewDense(1, 8, nil), [][]Edge{{{To: 2}}}, mat.NewDense(2, 8, nil))
	})
}

func TestEigenIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	a := randomSymmetric(seed.Rand(5), 450)
	values, vectors, err := Eigen(a)
	if err != nil {
		t.Fatal(err)
	}
	checkPairs(t, a, values, vectors, 1e-12)
	runtime.GOMAXPROCS(5)
	if again, vectorsAgain, _ := Eigen(a); !slices.Equal(values, again) || !mat.Equal(vectors, vectorsAgain) {
		t.Error("the results differ")
	}
}

func TestEigenRefusals(t *testing.T) {
	bad := mat.NewDense(3, 3, []float64{1, 1, 1, 1, math.Inf(1), 1, 1, 1, 1})
	if _, _, err := Eigen(bad); !errors.Is(err, ErrNotFinite) {
		t.Errorf("an infinite entry: %v", err)
	}
	large := Identity(100)
	large.Set(5, 5, math.NaN())
	if _, _, err := LeadingOf(t.Context(), NewSparse(large), 2, nil); !errors.Is(err, ErrNotFinite) {
		t.Errorf("an operator with NaN: %v", err)
	}
	if _, _, err := Leading(Identity(3), 4); err == nil {
		t.Error("no error for 4 eigenvalues of 3")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := LeadingOf(ctx, NewSparse(Identity(100)), 2, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled iteration: %v", err)
	}
	if _, _, err := LeadingContext(ctx, Identity(100), 2); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled decomposition: %v", err)
	}
}

func benchmarkSolver(b *testing.B, solve solver, a *mat.Dense, k int) {
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := solve(a, k); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkEigen(b *testing.B) {
	for _, n := range []int{20, 50, 93, 200, 588, 1000, 2000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) { benchmarkSolver(b, Leading, randomSymmetric(seed.Rand(1), n), n) })
	}
}

// BenchmarkLeading takes 10 eigenpairs of a Gaussian matrix, whose small gaps make it a hard case.
func BenchmarkLeading(b *testing.B) {
	for _, n := range []int{50, 93, 200, 588, 1000, 2000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) { benchmarkSolver(b, Leading, randomSymmetric(seed.Rand(1), n), 10) })
	}
}

func BenchmarkTrailingOfAGraph(b *testing.B) {
	trailing := func(a *mat.Dense, k int) ([]float64, *mat.Dense, error) {
		return TrailingOf(b.Context(), NewSparse(a), k, nil)
	}
	benchmarkSolver(b, trailing, laplacian(seed.Rand(1), 2000, 10, 30), 11)
}
