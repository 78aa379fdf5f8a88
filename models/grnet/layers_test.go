package grnet

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models/internal/lanes"
)

type layer = func(*mat.Dense) (*mat.Dense, backward)

func sequence(first, second layer) layer {
	return func(x *mat.Dense) (*mat.Dense, backward) {
		middle, backFirst := first(x)
		out, backSecond := second(middle)
		return out, func(gradient *mat.Dense) *mat.Dense { return backFirst(backSecond(gradient)) }
	}
}

func leadingTwo(exactBasis bool) layer {
	return func(x *mat.Dense) (*mat.Dense, backward) { return orthMap(x, 2, exactBasis) }
}

// checkBackward compares a backward pass with central differences in every entry.
func checkBackward(t *testing.T, name string, f layer, x *mat.Dense, symmetric bool) {
	t.Helper()
	out, back := f(x)
	upstream := gaussian(seed.Rand(2), out.RawMatrix().Rows, out.RawMatrix().Cols)
	want := mat.DenseCopyOf(x)
	want.Apply(func(i, j int, value float64) float64 {
		lossAt := func(h float64) float64 {
			moved := mat.DenseCopyOf(x)
			moved.Set(i, j, value+h)
			if symmetric {
				linalg.Symmetrize(moved)
			}
			out, _ := f(moved)
			return floats.Dot(out.RawMatrix().Data, upstream.RawMatrix().Data)
		}
		const h = 1e-6
		return (lossAt(h) - lossAt(-h)) / (2 * h)
	}, x)
	near(t, name, back(upstream).RawMatrix().Data, want.RawMatrix().Data, 1e-7)
}

func TestEveryLayerMatchesFiniteDifferences(t *testing.T) {
	basis, square := gaussian(seed.Rand(1), 6, 3), linalg.Gram(gaussian(seed.Rand(1), 4, 6))
	for name, f := range map[string]layer{
		"ReOrth": reOrth, "ProjMap": projMap, "rows": poolRows, "signs": fixSigns, "flatten": flatten,
		"across": func(x *mat.Dense) (*mat.Dense, backward) { return poolAcross([]*mat.Dense{basis, x, basis, basis}) },
	} {
		checkBackward(t, name, f, basis, false)
	}
	checkBackward(t, "within", poolWithin, square, false)
	checkBackward(t, "packing", packSymmetric, square, true)
	checkBackward(t, "OrthMap's span", sequence(leadingTwo(false), projMap), square, true)
	checkBackward(t, "OrthMap's basis", sequence(leadingTwo(true), fixSigns), square, true)
}

func diagonal(values ...float64) *mat.Dense {
	return mat.DenseCopyOf(mat.NewDiagDense(len(values), values))
}

func TestOrthMapIsExactWithTiesOnEitherSideOfTheCut(t *testing.T) {
	checkBackward(t, "diag(1, 1, 0, 0)", sequence(leadingTwo(false), projMap), diagonal(1, 1, 0, 0), true)
}

func TestOrthMapPassesNoGradientThroughATieAcrossTheCut(t *testing.T) {
	u, back := orthMap(diagonal(1, 0.5, 0.5, 0), 2, false)
	upstream := gaussian(seed.Rand(1), 4, 2)
	gradient := back(upstream)
	if !linalg.Finite(gradient) || math.Abs(u.At(0, 0)) != 1 || math.Abs(gradient.At(1, 2)) > 1e-15 || gradient.At(0, 3) == 0 {
		t.Errorf("basis\n%v\ngradient\n%v", mat.Formatted(u), mat.Formatted(gradient))
	}
}

func TestSingularFollowsEq16OnTiesAndLostRank(t *testing.T) {
	factors := []*mat.Dense{diagonal(1, 1, 0, 0), diagonal(1, 0.5, 0.5, 0), diagonal(1, 0, 0, 0), diagonal(4, 3, 2, 1)}
	upstream := gaussian(seed.Rand(1), 4, 2)
	var input, gradient lanes.Matrix
	input.Resize(4, 4)
	gradient.Resize(2, 4)
	for l, b := range factors {
		for i := range 4 {
			input.At(i, i)[l] = b.At(i, i)
			gradient.At(0, i)[l], gradient.At(1, i)[l] = upstream.At(i, 0), upstream.At(i, 1)
		}
	}
	var s singular
	var w singularScratch
	s.forward(input, 2, &w)
	got := s.backward(gradient, false, &w)
	for l, b := range factors {
		// Z = Σⱼ uⱼuⱼᵀG/(λᵢ − λⱼ) over the discarded, untied j, in the basis that this solver chose.
		u, z := mat.NewDense(4, 2, nil), mat.NewDense(4, 2, nil)
		u.Apply(func(j, i int, _ float64) float64 { return s.leading.At(i, j)[l] }, u)
		z.Apply(func(j, i int, _ float64) float64 {
			gap := s.values.At(0, i)[l] - b.At(j, j)*b.At(j, j)
			if floats.Norm(u.RawRowView(j), 2) > 0.5 || math.Abs(gap) < 1e-12 {
				return 0
			}
			return upstream.At(j, i) / gap
		}, z)
		both := linalg.Mul(z, u.T())
		both.Add(both, linalg.Transposed(both))
		lane := mat.NewDense(4, 4, nil)
		lane.Apply(func(j, i int, _ float64) float64 { return got.At(i, j)[l] }, lane)
		near(t, "gradient", lane.RawMatrix().Data, linalg.Mul(both, b).RawMatrix().Data, 1e-14)
	}
}
