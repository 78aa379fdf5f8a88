package grnet

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models/internal/sgd"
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
					linalg.Scale(30, f.head.Data)
					test(t, f)
				})
			}
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	eachArchitecture(t, func(t *testing.T, f fixture) {
		for _, f.model.Form = range forms {
			_, gradients := f.gradients(t)
			for i, w := range f.weights() {
				direction := gaussian(seed.Rand(uint64(i)), w.Rows, w.Cols).RawMatrix().Data
				lossAt := func(h float64) float64 {
					moved := f.clone()
					moved.model.Update = UpdateFrozen
					floats.AddScaled(moved.weights()[i].Data, h, direction)
					return moved.train(t, 1)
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
	fast, literal := f.clone(), f.clone()
	literal.model.Form = FormLayers
	near(t, "features", fast.features().Data, literal.features().Data, tolerance)
	near(t, "loss", []float64{fast.train(t, 3)}, []float64{literal.train(t, 3)}, tolerance)
	for i, w := range fast.weights() {
		near(t, fmt.Sprint(f.model.Update, " weights ", i), w.Data, literal.weights()[i].Data, tolerance)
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
	for _, m.Optimizer = range []string{sgd.Momentum, sgd.Adam} {
		for _, m.Update = range updates {
			compareForms(t, f, 1e-8)
		}
	}
}

func TestUpdatesFollowTheirEquations(t *testing.T) {
	m := New()
	m.Dims, m.Filters, m.Rate = []int{10}, 1, 0.5
	f := newFixture(t, m, 6, 14, 3, 3)
	linalg.Scale(50, f.head.Data)
	_, gradients := f.gradients(t)
	w, g := sgd.Dense(f.maps[0]), mat.NewDense(10, 14, gradients[0])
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
		after := f.clone()
		after.train(t, 1)
		near(t, m.Update, after.maps[0].Data, want[m.Update].RawMatrix().Data, 1e-13)
	}
}

func TestThePapersNetworkCollapsesToOneProductAndOneQR(t *testing.T) {
	want := []operation{mapping, halving, mapping, halving, normalizing}
	for _, reOrth := range []bool{true, false} {
		a := architecture{Dims: []int{300, 100}, Pooling: PoolWithin, ProjMap: true, ReOrth: reOrth, OrthMap: true}
		if got := simplified(a.operations(), onProduct); !slices.Equal(got, want) {
			t.Errorf("reorth %t: operations %v, want %v", reOrth, got, want)
		}
	}
}

// squeezed returns a network whose one map shrinks a direction of the first sample by a factor.
func squeezed(t *testing.T, factor float64) fixture {
	m := New()
	m.Dims, m.Filters, m.Pooling, m.Rate = []int{8}, 1, PoolNone, 1e-3
	f := newFixture(t, m, 5, 14, 3, 3)
	direction := linalg.Mul(f.bases[0], mat.NewDense(3, 1, []float64{0.6, 0.8, 0}))
	w := sgd.Dense(f.maps[0])
	along := linalg.Mul(linalg.Mul(w, direction), direction.T())
	along.Scale(1-factor, along)
	w.Sub(w, along)
	return f
}

func TestIllConditionedSamplesStayOrthonormal(t *testing.T) {
	f := squeezed(t, 1e-9)
	column := mat.Col(nil, 0, sgd.Dense(f.features()))
	near(t, "squared norm of the projection", []float64{floats.Dot(column, column)}, []float64{3}, 1e-13)
	f.model.Form = FormLayers
	near(t, "features", column, mat.Col(nil, 0, sgd.Dense(f.features())), 1e-6)
}

func TestAMapThatLosesRankGivesASmallerSubspace(t *testing.T) {
	f := squeezed(t, 0)
	column := mat.Col(nil, 0, sgd.Dense(f.features()))
	near(t, "squared norm of the projection", []float64{floats.Dot(column, column)}, []float64{2}, 1e-13)
	_, fast := f.gradients(t)
	f.model.Form = FormLayers
	_, literal := f.gradients(t)
	near(t, "gradient", fast[0], literal[0], 1e-12)
}

func TestAStepAllocatesNothing(t *testing.T) {
	eachArchitecture(t, func(t *testing.T, f fixture) {
		for i, update := range updates {
			f.model.Update, f.model.Optimizer = update, []string{sgd.Plain, sgd.Adam, sgd.Momentum, sgd.Plain}[i]
			trainer, _ := f.trainer()
			batch := f.batch()
			// The count covers the whole process, so it takes several runs to tell a step from the runtime at work.
			if allocations := testing.AllocsPerRun(5, func() {
				for _, size := range []int{5, 2} {
					_, err := trainer.Step(batch[:size])
					must(t, err)
				}
			}); allocations > 0 {
				t.Errorf("%s: %v allocations", update, allocations)
			}
		}
	})
}
