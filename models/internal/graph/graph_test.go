package graph

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
)

func TestProjectSimplex(t *testing.T) {
	for _, test := range [][2][]float64{
		{{0.5, 0.2, -3}, {0.65, 0.35, 0}},
		{{7}, {1}},
		{{1e300, 1e300, 0}, {0.5, 0.5, 0}},
		{{}, {}},
	} {
		if projectSimplex(test[0]); !floats.EqualApprox(test[0], test[1], 1e-15) {
			t.Errorf("got %v, want %v", test[0], test[1])
		}
	}
}

// The projection x of v is the point of the simplex with v − x constant on its support, and no larger elsewhere.
func TestProjectSimplexIsOptimal(t *testing.T) {
	rng := seed.Rand(1)
	for range 500 {
		v, scale := make([]float64, 1+rng.IntN(60)), math.Pow(10, float64(rng.IntN(7)-4))
		for i := range v {
			v[i] = scale * math.Round(8*rng.NormFloat64())
		}
		x := slices.Clone(v)
		projectSimplex(x)
		gaps := floats.SubTo(make([]float64, len(v)), v, x)
		for i := range x {
			if x[i] < 0 || x[i] > 0 && gaps[i] < slices.Max(gaps)-1e-11 || math.Abs(floats.Sum(x)-1) > 1e-12 {
				t.Fatalf("%v became %v", v, x)
			}
		}
	}
}

// path returns a chain of n nodes, without the links after the given ones.
func path(n int, cuts ...int) Sparse {
	return Build(n, func(i int, dense []float64) {
		if i+1 < n && !slices.Contains(cuts, i) {
			dense[i+1] = 2
		}
	}).Symmetrized()
}

func TestEmbedGivesThePathsCosines(t *testing.T) {
	const n, c = 90, 3
	want := mat.NewDense(n, c, nil)
	want.Apply(func(i, k int, _ float64) float64 { return math.Cos(math.Pi * float64(k) * (float64(i) + 0.5) / n) }, want)
	want, _ = linalg.QR(want)
	sparse, components, err := path(n).Embed(t.Context(), c, nil)
	if err != nil || components != 1 {
		t.Fatal(components, err)
	}
	dense, err := EmbedDense(t.Context(), path(n).Dense(), c, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range []*mat.Dense{sparse, dense} {
		if !mat.EqualApprox(linalg.Gram(f.T()), linalg.Gram(want.T()), 1e-7) {
			t.Error("the vectors span another space")
		}
	}
}

func TestEmbedPrefersLargeComponents(t *testing.T) {
	f, components, err := path(6, 0, 4).Embed(t.Context(), 1, nil)
	if err != nil || components != 3 || !slices.Equal(f.RawMatrix().Data, []float64{0, 0.5, 0.5, 0.5, 0.5, 0}) {
		t.Errorf("got %v, %d components and the error %v", f, components, err)
	}
}

func TestSearchCutsAPathIntoEqualParts(t *testing.T) {
	g := path(12)
	f, _, err := g.Embed(t.Context(), 2, nil)
	if err != nil {
		t.Fatal(err)
	}
	search := Search{F: f, Gamma: 1}
	learned, err := search.Run(t.Context(), Target{Support: path(12)}, 30)
	if err != nil {
		t.Fatal(err)
	}
	if labels, _ := learned.Symmetrized().Components(); !slices.Equal(labels, []int{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1}) {
		t.Errorf("the components are %v", labels)
	}
	for i := range learned {
		if sum := floats.Sum(learned.Dense().RawRowView(i)); math.Abs(sum-1) > 1e-12 {
			t.Errorf("row %d sums to %g", i, sum)
		}
	}
}
