package lanes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/internal/simd"
)

func onEachKernelSet(t *testing.T, test func(t *testing.T)) {
	simd.Each(func(name string) { t.Run(name, test) })
}

func random(rng *rand.Rand, rows, cols int) (m Matrix) {
	m.Resize(rows, cols)
	for i := range m.data {
		for lane := range Width {
			m.data[i][lane] = rng.NormFloat64()
		}
	}
	return m
}

func (m Matrix) clone() Matrix {
	m.data = slices.Clone(m.data)
	return m
}

func (m Matrix) lane(lane int) *mat.Dense {
	out := mat.NewDense(m.Rows, m.Cols, nil)
	out.Apply(func(i, j int, _ float64) float64 { return m.At(i, j)[lane] }, out)
	return out
}

func (m Matrix) setLane(lane int, from mat.Matrix) {
	for i := range m.Rows {
		for j := range m.Cols {
			m.At(i, j)[lane] = from.At(i, j)
		}
	}
}

func expect(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	if !mat.EqualApprox(got, want, tolerance) {
		t.Errorf("%s:\n%.3g\nwant\n%.3g", what, mat.Formatted(got, mat.Excerpt(3)), mat.Formatted(want, mat.Excerpt(3)))
	}
}

func expectSame(t *testing.T, what string, got, want Matrix) {
	t.Helper()
	for lane := range Width {
		expect(t, what, got.lane(lane), want.lane(lane), 1e-13)
	}
}

func TestProductsOfEverySizeAndLayout(t *testing.T) {
	onEachKernelSet(t, testProductsOfEverySizeAndLayout)
}

func testProductsOfEverySizeAndLayout(t *testing.T) {
	rng := seed.Rand(1)
	view := func(rows, cols int) Matrix {
		if rng.IntN(2) == 0 {
			return random(rng, cols+2, rows+1).Slice(1, 1, cols, rows).T()
		}
		return random(rng, rows+2, cols+1).Slice(1, 0, rows, cols)
	}
	for trial := range 300 {
		m, n, k, add := 1+rng.IntN(12), 1+rng.IntN(12), 1+rng.IntN(6), rng.IntN(2) == 0
		if trial < 4 {
			m, k = m+block, k+2*block
		}
		a, b, c := view(m, k), view(k, n), view(m, n)
		before, portable := c.clone(), c.clone()
		multiply(&c, &a, &b, add)
		mulGo(&portable, &a, &b, add)
		for i := range c.data { // the entries around the view too
			if !floats.EqualApprox(c.data[i][:], portable.data[i][:], 1e-13) {
				t.Fatalf("%d×%d×%d: the kernels differ at %d", m, k, n, i)
			}
		}
		for lane := range Width {
			want := linalg.Mul(a.lane(lane), b.lane(lane))
			if add {
				want.Add(want, before.lane(lane))
			}
			expect(t, "product", c.lane(lane), want, 1e-13)
		}
	}
}

func TestKernelsEqualThePortableOnes(t *testing.T) {
	onEachKernelSet(t, testKernelsEqualThePortableOnes)
}

func testKernelsEqualThePortableOnes(t *testing.T) {
	rng := seed.Rand(2)
	for n := 1; n < 12; n++ {
		got, factor := random(rng, 4, n), &random(rng, 1, 1).data[0]
		want := got.clone()
		dot(got.At(0, 0), got.Row(1), got.Row(2))
		dotGo(want.At(0, 0), want.Row(1), want.Row(2))
		subtract(got.Row(1), factor, got.Row(2))
		subtractGo(want.Row(1), factor, want.Row(2))
		scale(got.Row(3), factor, got.Row(2))
		scaleGo(want.Row(3), factor, want.Row(2))
		expectSame(t, "vector kernels", got, want)

		for _, l := range []layout{whole, triangle} {
			got = random(rng, n+n%2, n).T()
			want = got.clone()
			group := Group{random(rng, len(got.data), Width+1).lane(0).RawMatrix().Data, Width + 1, 1 + n%Width}
			load(&got, &group, l)
			loadGo(&want, &group, l)
			expectSame(t, "load", got, want)
			stored := group
			stored.data = slices.Clone(group.data)
			store(&got, &group, l)
			storeGo(&got, &stored, l)
			if !slices.Equal(group.data, stored.data) {
				t.Errorf("store of %d lanes: %v, want %v", group.lanes, group.data, stored.data)
			}
		}

		got = random(rng, n+1, 2*rotatedColumns)
		want, turns := got.clone(), make([]turn, n)
		for i := range turns {
			for lane := range Width {
				turns[i].sin[lane], turns[i].cos[lane] = math.Sincos(7 * rng.Float64())
			}
		}
		rotate(&got, turns)
		rotateGo(&want, turns)
		expectSame(t, "rotate", got, want)
	}
}

// everything runs each kernel, and returns all that came out.
func everything(n, samples int) (numbers []float64) {
	rng := seed.Rand(6)
	a, c, wide, values := random(rng, n, n), random(rng, n, n), random(rng, n, 2*n+3), random(rng, 1, n)
	numbers = make([]float64, Packed(n)*samples)
	Orthonormalize(wide)
	MulAdd(a, wide, wide.T())
	GroupOf(numbers, samples, 0).StoreProduct(a, a, new(Matrix))
	GroupOf(numbers, samples, 0).MulSymmetric(c, a, new(Matrix))
	MulMirrored(a, c, c.T())
	new(Eigen).Decompose(a, values.Row(0))
	for _, v := range slices.Concat(a.data, c.data, wide.data, values.data) {
		numbers = append(numbers, v[:]...)
	}
	return numbers
}

func TestTheWideKernelsGiveTheSameBits(t *testing.T) {
	if !simd.Wide {
		t.Skip("needs AVX-512")
	}
	defer func() { simd.Wide = true }()
	for _, n := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 23, 70} {
		var got [2][]float64
		for i := range got {
			simd.Wide = i == 1
			got[i] = everything(n, 1+n%Width)
		}
		if !slices.Equal(got[0], got[1]) {
			t.Errorf("they differ at the size %d", n)
		}
	}
}

func TestPackedProducts(t *testing.T) { onEachKernelSet(t, testPackedProducts) }

func testPackedProducts(t *testing.T) {
	rng := seed.Rand(3)
	for _, n := range []int{1, 4, 5, 6, 13, 2*block + 3} {
		const samples = Width + 3
		a, c, batch := random(rng, 3, n), random(rng, 3, n), make([]float64, Packed(n)*samples)
		group := GroupOf(batch, samples, 1)
		group.StoreProduct(a, a, new(Matrix))
		group.MulSymmetric(c, a, new(Matrix))
		for lane := range samples - Width {
			product, packed := linalg.Gram(a.lane(lane)), mat.Col(nil, Width+lane, mat.NewDense(Packed(n), samples, batch))
			if got, want := floats.Norm(packed, 2), mat.Norm(product, 2); math.Abs(got-want) > 1e-12*want {
				t.Errorf("packed norm %g, want %g", got, want)
			}
			product.Scale(2, product)
			expect(t, "2aS", c.lane(lane), linalg.Mul(a.lane(lane), product), 1e-12)
		}
	}
}

func TestOrthonormalize(t *testing.T) { onEachKernelSet(t, testOrthonormalize) }

func testOrthonormalize(t *testing.T) {
	const q, d = 4, 9
	m := random(seed.Rand(4), q, d+q)
	for j := range d {
		m.At(2, j)[1] = m.At(0, j)[1] + 1e-10*m.At(2, j)[1]
		m.At(2, j)[2] = m.At(0, j)[2] - m.At(1, j)[2]
		m.At(0, j)[3] *= 1e300
	}
	y := m.clone().Slice(0, 0, q, d)
	Orthonormalize(m)
	basis, l := m.Slice(0, 0, q, d), m.Slice(0, d, q, q)
	want, _ := linalg.QR(linalg.Transposed(y.lane(0)))
	expect(t, "Q", basis.lane(0), want.T(), 1e-13)
	expect(t, "LY", linalg.Mul(l.lane(0), y.lane(0)), want.T(), 1e-13)
	expect(t, "ill-conditioned QQᵀ", linalg.Gram(basis.lane(1).T()), linalg.Identity(q), 1e-14)
	expect(t, "dependent QQᵀ", linalg.Gram(basis.lane(2).T()), mat.NewDiagDense(q, []float64{1, 1, 0, 1}), 1e-14)
	if !math.IsNaN(basis.At(0, 0)[3]) {
		t.Error("an overflow went unnoticed")
	}
}

func TestEigenAgainstGonum(t *testing.T) { onEachKernelSet(t, testEigenAgainstGonum) }

func testEigenAgainstGonum(t *testing.T) {
	rng := seed.Rand(5)
	var eigen Eigen
	for _, n := range []int{1, 2, 3, 17, 5, 40, 90} {
		var a Matrix
		a.Resize(n, n)
		factor := random(rng, n, n)
		MulMirrored(a, factor, factor.T())
		projection := linalg.Gram(linalg.RandomOrthonormal(rng, n, (n+1)/2).T())
		a.setLane(1, projection)
		graded := a.lane(2)
		graded.Apply(func(i, j int, x float64) float64 { return -1e100 * x * math.Pow(0.3, float64(i+j)) }, graded)
		a.setLane(2, graded)
		a.setLane(3, mat.NewDense(n, n, nil))
		before, values := a.clone(), make([]Vec, n)
		eigen.Decompose(a, values)
		for lane := range Width {
			x, vectors := before.lane(lane), a.lane(lane)
			var reference mat.EigenSym
			reference.Factorize(mat.NewSymDense(n, x.RawMatrix().Data), false)
			want, size := reference.Values(nil), max(1, mat.Norm(x, 2))
			slices.Reverse(want)
			for i := range want {
				if !(math.Abs(values[i][lane]-want[i]) <= 1e-14*size) {
					t.Fatalf("n = %d, lane %d: value %d is %g, want %g", n, lane, i, values[i][lane], want[i])
				}
			}
			expect(t, "VVᵀ", linalg.Gram(vectors), linalg.Identity(n), 1e-13)
			expect(t, "VAVᵀ", linalg.Mul(linalg.Mul(vectors, x), vectors.T()), mat.NewDiagDense(n, want), 1e-14*size)
		}
	}
}

func TestEigenConfinesAnInfinityToItsLane(t *testing.T) {
	onEachKernelSet(t, testEigenConfinesAnInfinityToItsLane)
}

func testEigenConfinesAnInfinityToItsLane(t *testing.T) {
	var a Matrix
	a.Resize(3, 3)
	for i := range a.data {
		a.data[i] = All(1)
	}
	a.At(1, 1)[2] = math.Inf(1)
	var eigen Eigen
	values := make([]Vec, 3)
	eigen.Decompose(a, values)
	if !math.IsNaN(values[0][2]) || !(math.Abs(values[0][1]-3) < 1e-14) {
		t.Errorf("largest eigenvalues %v", values[0])
	}
}

func BenchmarkEigen(b *testing.B) {
	for _, n := range []int{10, 20, 30, 50, 100} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			factor, a, values := random(seed.Rand(1), n, n), random(seed.Rand(1), n, n), make([]Vec, n)
			var eigen Eigen
			for b.Loop() {
				MulMirrored(a, factor, factor.T())
				eigen.Decompose(a, values)
			}
		})
	}
}
