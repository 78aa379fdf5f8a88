package grnet

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/nn"
)

// eachArchitecture visits every depth, pooling and ablation, with a short last group of lanes.
func eachArchitecture(t *testing.T, test func(*testing.T, fixture)) {
	depths := map[string][][]int{
		PoolWithin: {{}, {12}, {22, 10}, {40, 18, 8}},
		PoolAcross: {{13}, {9, 7}},
		PoolNone:   {{7}, {11, 9, 6}},
	}
	for pooling, allDims := range depths {
		for _, dims := range allDims {
			for flags := range 8 {
				m := New()
				m.Pooling, m.Dims, m.Filters = pooling, dims, 2
				m.ProjMap, m.ReOrth, m.OrthMap = flags&1 == 0, flags&2 == 0, flags&4 == 0
				if pooling == PoolAcross {
					m.Filters = map[int]int{1: 8, 2: 16}[len(dims)]
				}
				if !m.OrthMap && pooling != PoolWithin {
					continue
				}
				t.Run(fmt.Sprintf("%s %v projmap=%t reorth=%t orthmap=%t", pooling, dims, m.ProjMap, m.ReOrth, m.OrthMap), func(t *testing.T) {
					f := newFixture(t, m, 5, 41, 3, 3)
					linalg.Scale(30, f.weights[len(dims)])
					test(t, f)
				})
			}
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	eachArchitecture(t, func(t *testing.T, f fixture) {
		for _, f.model.Form = range forms {
			gradients := f.gradients(t)
			for i, w := range f.weights {
				direction := seed.Normal(seed.Rand(uint64(i)), len(w), 1).RawMatrix().Data
				lossAt := func(h float64) float64 {
					moved := f
					moved.weights = slices.Clone(f.weights)
					moved.weights[i] = floats.AddScaledTo(slices.Clone(w), w, h, direction)
					return moved.probe(t).Loss
				}
				const h = 1e-7
				got, want := floats.Dot(gradients[i], direction), (lossAt(h)-lossAt(-h))/(2*h)
				if !(math.Abs(got-want) <= 1e-7+1e-5*math.Abs(want)) || want == 0 {
					t.Errorf("%s, weights %d: slope %g, but differences give %g", f.model.Form, i, got, want)
				}
			}
		}
	})
}

func compareForms(t *testing.T, f fixture, tolerance float64) {
	t.Helper()
	f.model.Form = FormAuto
	features, weights := f.features(t), f.after(t, 3)
	f.model.Form = FormLayers
	near(t, "features", features.RawMatrix().Data, f.features(t).RawMatrix().Data, tolerance)
	for i, w := range f.after(t, 3) {
		near(t, fmt.Sprint(f.model.Update, " weights ", i), weights[i], w, tolerance)
	}
}

func TestFormsTrainAlike(t *testing.T) {
	eachArchitecture(t, func(t *testing.T, f fixture) {
		for _, f.model.Update = range updates[:3] {
			compareForms(t, f, 1e-9)
		}
	})
}

func TestFormsTrainAlikeWithEveryOptimizer(t *testing.T) {
	m := New()
	m.Dims, m.Filters = []int{22, 10}, 3
	f := newFixture(t, m, 7, 30, 3, 3)
	for _, m.Optimizer = range []string{nn.Momentum, nn.Adam, nn.AMSGrad} {
		for _, m.Update = range updates {
			compareForms(t, f, 1e-8)
		}
	}
}

func TestUpdatesFollowTheirEquations(t *testing.T) {
	m := New()
	m.Dims, m.Filters, m.Rate = []int{10}, 1, 0.5
	f := newFixture(t, m, 6, 14, 3, 3)
	linalg.Scale(50, f.weights[1])
	w, g := mat.NewDense(10, 14, f.weights[0]), mat.NewDense(10, 14, f.gradients(t)[0])
	stepped := func(normal *mat.Dense) *mat.Dense {
		normal.Apply(func(i, j int, n float64) float64 { return w.At(i, j) - m.Rate*(g.At(i, j)-n) }, normal)
		return normal
	}
	overlap := linalg.Mul(g, w.T())
	want := map[string]*mat.Dense{UpdateFrozen: w, UpdatePSD: stepped(linalg.Mul(overlap, w))}
	linalg.Symmetrize(overlap)
	q, _ := linalg.QR(linalg.Transposed(stepped(linalg.Mul(overlap, w))))
	want[UpdateStiefel] = linalg.Transposed(q)
	for m.Update = range want {
		near(t, m.Update, f.after(t, 1)[0], want[m.Update].RawMatrix().Data, 1e-13)
	}
}

func TestThePapersNetworkFoldsIntoOneProductAndOneQR(t *testing.T) {
	m := New()
	m.Dims = []int{300, 100}
	lines := strings.Join(m.Describe(shapeOf(400, 10)), "\n")
	if strings.Count(lines, "folded into one map of 50×400") != 4 || strings.Count(lines, "skipped") != 3 {
		t.Error(lines)
	}
}

// squeezed returns a network whose one map shrinks a direction of the first sample by a factor.
func squeezed(t *testing.T, factor float64) fixture {
	m := New()
	m.Dims, m.Filters, m.Pooling, m.Rate = []int{8}, 1, PoolNone, 1e-3
	f := newFixture(t, m, 5, 14, 3, 3)
	direction := linalg.Mul(f.samples.Views[0].Items[0], mat.NewDense(3, 1, []float64{0.6, 0.8, 0}))
	w := mat.NewDense(8, 14, f.weights[0])
	along := linalg.Mul(linalg.Mul(w, direction), direction.T())
	along.Scale(1-factor, along)
	w.Sub(w, along)
	return f
}

func TestIllConditionedSamplesStayOrthonormal(t *testing.T) {
	f := squeezed(t, 1e-9)
	column := f.features(t).RawRowView(0)
	near(t, "squared norm of the projection", []float64{floats.Dot(column, column)}, []float64{3}, 1e-13)
	f.model.Form = FormLayers
	near(t, "features", column, f.features(t).RawRowView(0), 1e-6)
}

func TestAMapThatLosesRankGivesASmallerSubspace(t *testing.T) {
	f := squeezed(t, 0)
	column := f.features(t).RawRowView(0)
	near(t, "squared norm of the projection", []float64{floats.Dot(column, column)}, []float64{2}, 1e-13)
	fast := f.gradients(t)
	f.model.Form = FormLayers
	literal := f.gradients(t)
	near(t, "gradient", fast[0], literal[0], 1e-12)
}

func TestAStepAllocatesNothing(t *testing.T) {
	eachArchitecture(t, func(t *testing.T, f fixture) {
		for i, update := range updates {
			f.model.Update, f.model.Optimizer = update, []string{nn.SGD, nn.Adam, nn.Momentum, nn.SGD}[i]
			_, step := f.stepper(t)
			// The count covers the whole process, so it takes several runs to tell a step from the runtime at work.
			if allocations := testing.AllocsPerRun(20, func() {
				step(5)
				step(2)
			}); allocations > 0 {
				t.Errorf("%s: %v allocations", update, allocations)
			}
		}
	})
}
