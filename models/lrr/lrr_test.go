package lrr

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/memo"
	"repro/internal/metrics"
	"repro/internal/must"
	"repro/internal/seed"
	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/internal/input"
	"repro/models/modeltest"
)

func draw(classes, perClass int) fixture.Set {
	return fixture.Draw(modeltest.Data{Form: models.Subspace, Classes: classes, PerClass: perClass, Views: 2, Features: 20, Order: 3, Noise: 0.6}, 0)
}

func keyed(samples models.Samples) models.Samples {
	samples.Views = slices.Clone(samples.Views)
	for v := range samples.Views {
		samples.Views[v].Key = fmt.Sprint("view ", v)
	}
	return samples
}

// objective evaluates f from its definition, with gonum alone.
func objective(kernel *mat.Dense, alpha float64, f factors) float64 {
	var z, rest, loss mat.Dense
	z.Mul(f.left, f.right.T())
	rest.Sub(linalg.Identity(z.RawMatrix().Rows), &z)
	loss.Product(rest.T(), kernel, &rest)
	var svd mat.SVD
	svd.Factorize(&z, mat.SVDNone)
	return loss.Trace()/2 + alpha*floats.Sum(svd.Values(nil))
}

// minimise returns the value of f at a problem's solution, and the rank of the exact one.
func minimise(t *testing.T, p problem) (f float64, rank int, out solution) {
	t.Helper()
	s := must.Get(p.prepare(t.Context(), models.Env{}))
	out = must.Get(p.solve(t.Context(), s))
	return objective(must.Get(input.SummedGram(t.Context(), p.samples)), p.alpha, out.z), p.kept(s), out
}

// The reference values are from a NumPy implementation.
func TestETH80(t *testing.T) {
	first, second := fixture.ETH80(t)
	set := fixture.Set{
		Samples: models.Subspaces(slices.Concat(first.Views[0].Items, second.Views[0].Items)),
		Labels:  slices.Concat(first.Labels, second.Labels), Classes: first.Classes,
	}
	fixture.Near(t, "Δ₁₂", must.Get(input.SummedGram(t.Context(), set.Samples)).At(0, 1), 6.418751, 1e-6)
	values := must.Get(leadingPairs(t.Context(), set.Samples, 80)).values
	for i, want := range map[int]float64{0: 279.8836, 1: 45.5982, 2: 32.6167, 3: 29.8331, 4: 24.3417, 79: 0.9847} {
		fixture.Near(t, fmt.Sprint("σ", i+1), values[i], want, 1e-4)
	}
	for _, c := range []struct {
		alpha       float64
		limit, rank int
		f, accuracy float64
		admm        bool
	}{
		{1, 80, 79, 70.419417, 0.675, false},
		{4, 80, 46, 178.919601, 0.775, true},
		{8, 80, 14, 220.569151, 0.7625, false},
		{1, 8, 8, 176.146402, 0.7375, true},
		{1, 12, 12, 158.583191, 0.725, true},
		{4, 16, 16, 185.296607, 0.7125, true},
	} {
		t.Run(fmt.Sprintf("alpha %v, rank %d", c.alpha, c.limit), func(t *testing.T) {
			p := problem{samples: set.Samples, clusters: set.Classes, alpha: c.alpha, rank: c.limit}
			f, rank, _ := minimise(t, p)
			fixture.Near(t, "f", f, c.f, 1e-6)
			fixture.Near(t, "rank", float64(rank), float64(c.rank), 0)
			// k-means has several optima of nearly equal cost here.
			scores, _ := set.Cluster(t, &PGMFLRR{PGLRR: PGLRR{Alpha: c.alpha}, Rank: c.limit})
			fixture.Near(t, "accuracy", scores[metrics.Accuracy], c.accuracy, 0.05)
			if c.admm {
				p.iterate = true
				f, _, out := minimise(t, p)
				fixture.Near(t, fmt.Sprintf("f after %d iterations", out.report.Iterations), f, c.f, 1e-4)
			}
		})
	}
}

func TestTheExactSolutionIsAMinimum(t *testing.T) {
	set, rng := draw(3, 7), seed.Rand(1)
	kernel := must.Get(input.SummedGram(t.Context(), set.Samples))
	for _, rank := range []int{0, 2, 5} {
		least, _, out := minimise(t, problem{samples: set.Samples, clusters: 3, alpha: 1.5, rank: rank})
		for range 20 {
			moved := factors{mat.DenseCopyOf(out.z.left), mat.DenseCopyOf(out.z.right)}
			for _, m := range []*mat.Dense{moved.left, moved.right} {
				m.Apply(func(_, _ int, v float64) float64 { return v + 1e-4*rng.NormFloat64() }, m)
			}
			if f := objective(kernel, 1.5, moved); f < least {
				t.Fatalf("rank %d: f falls from %v to %v nearby", rank, least, f)
			}
		}
	}
}

func TestADMMReachesTheExactSolution(t *testing.T) {
	set := draw(3, 7)
	for _, rank := range []int{3, 6, 21} {
		p := problem{samples: set.Samples, clusters: 3, alpha: 1.5, rank: rank}
		least, _, exact := minimise(t, p)
		p.iterate = true
		f, _, iterated := minimise(t, p)
		if f < least-1e-9 || f > least+1e-5 || !mat.EqualApprox(iterated.z.affinity(), exact.z.affinity(), 1e-3) {
			t.Errorf("rank %d: f is %v, against the minimum of %v", rank, f, least)
		}
	}
	if _, heard := set.Cluster(t, &PGMFLRR{Solver: ADMM}); heard.Stop != models.Converged || heard.Iterations == 0 {
		t.Errorf("stopped with %q after %d iterations", heard.Stop, heard.Iterations)
	}
}

func TestADMMConforms(t *testing.T) { modeltest.Run(t, &PGMFLRR{Solver: ADMM}) }

func TestDefaultsKeepTwoDirectionsForEachCluster(t *testing.T) {
	set := draw(4, 9)
	for limit, want := range map[int]int{0: 8, 4: 4, 11: 11} {
		if _, rank, _ := minimise(t, problem{samples: set.Samples, clusters: 4, rank: limit}); rank != want {
			t.Errorf("with the limit %d the rank is %d, want %d", limit, rank, want)
		}
	}
	scores, heard := set.Cluster(t, &PGLRR{})
	if scores[metrics.Accuracy] != 1 || len(heard.Notes) != 1 || !strings.HasPrefix(heard.Notes[0], "alpha ") || heard.Graph == nil {
		t.Errorf("scores %v, notes %q", scores, heard.Notes)
	}
}

func TestGLRRReadsOnlyItsView(t *testing.T) {
	set := draw(3, 5)
	_, chosen := set.Cluster(t, &GLRR{OneView: models.OneView{View: set.Views[1].Name}})
	set.Views = set.Views[1:]
	if _, alone := set.Cluster(t, &PGLRR{}); !mat.Equal(chosen.Graph, alone.Graph) {
		t.Error("the graph differs from that of the view alone")
	}
}

func TestTheChoiceOfBasisDoesNotMatter(t *testing.T) {
	set, rng := draw(3, 6), seed.Rand(2)
	_, before := set.Cluster(t, &PGMFLRR{})
	for _, view := range set.Views {
		for i, basis := range view.Items {
			view.Items[i] = linalg.Mul(basis, linalg.RandomOrthonormal(rng, 3, 3))
		}
	}
	if _, after := set.Cluster(t, &PGMFLRR{}); !mat.EqualApprox(before.Graph, after.Graph, 1e-12) {
		t.Error("the graph changed")
	}
}

// axes returns the lines along the given axes of a space of five dimensions.
func axes(indices ...int) models.Samples {
	var bases []*mat.Dense
	for _, i := range indices {
		bases = append(bases, mat.NewDense(5, 1, linalg.Identity(5).RawRowView(i)))
	}
	return models.Subspaces(bases)
}

func TestAnAlphaAboveTheSpectrumGivesTheUsableRange(t *testing.T) {
	_, err := (&PGLRR{Alpha: 3.5}).Cluster(t.Context(), models.Env{}, axes(0, 0, 0, 1), 2)
	if err == nil || !strings.Contains(err.Error(), "above 0 and below 3,") {
		t.Errorf("got %v", err)
	}
}

func TestASampleWithoutAffinityIsStillClustered(t *testing.T) {
	heard := new(modeltest.Recorder)
	labels := must.Get((&PGLRR{Alpha: 1.5}).Cluster(t.Context(), models.Env{Observer: heard}, axes(0, 0, 0, 1, 1, 2), 3))
	if sum := floats.Sum(heard.Graph.RawRowView(5)); sum != 0 {
		t.Fatalf("the last sample has affinity %v", sum)
	}
	if metrics.Clustering([]int{0, 0, 0, 1, 1, 2}, labels)[metrics.Accuracy] != 1 || len(heard.Notes) != 1 {
		t.Errorf("labels %v, notes %q", labels, heard.Notes)
	}
}

func TestDefaultsOnDegenerateSpectra(t *testing.T) {
	for _, indices := range [][]int{{0}, {0, 1}, {0, 0, 0, 0, 0}, {0, 1, 2, 3, 4}} {
		for _, model := range []models.Clusterer{&PGLRR{}, &PGMFLRR{Rank: 99}, &PGMFLRR{Solver: ADMM}} {
			clusters := min(len(indices), 2)
			labels, err := model.Cluster(t.Context(), models.Env{}, axes(indices...), clusters)
			if err != nil || len(labels) != len(indices) || slices.Max(labels) >= clusters {
				t.Errorf("%+v on the axes %v: got %v, %v", model, indices, labels, err)
			}
		}
	}
}

func TestTooManySamplesAreRefused(t *testing.T) {
	for model, samples := range map[models.Checker]int{&PGLRR{}: maxSamples + 1, &PGMFLRR{Solver: ADMM}: maxADMMSamples + 1} {
		if err := model.Check(models.Shape{Samples: samples}); !errors.Is(err, models.ErrUnsuitable) {
			t.Errorf("%+v: got %v", model, err)
		}
	}
}

func embeddingOf(ctx context.Context, p problem) *mat.Dense {
	return must.Get(p.solve(ctx, must.Get(p.prepare(ctx, models.Env{})))).embedding
}

func TestTrialsShareWithoutChangingEachOther(t *testing.T) {
	samples, run := keyed(draw(3, 7).Samples), memo.With(t.Context(), math.MaxInt64)
	problems := []problem{
		{alpha: 4}, {alpha: 4, rank: 20}, {alpha: 4, rank: 2}, {alpha: 1, rank: 2}, {alpha: 4, rank: 2, iterate: true}, {},
	}
	var shared []*mat.Dense
	for _, p := range problems {
		p.samples, p.clusters = samples, 3
		shared = append(shared, embeddingOf(run, p))
		if !mat.Equal(shared[len(shared)-1], embeddingOf(t.Context(), p)) {
			t.Errorf("problem %d has another result in company", len(shared))
		}
	}
	if shared[0] != shared[1] {
		t.Error("a limit above the rank was solved again")
	}
}

func TestALargeProblemTakesOnlyThePairsThatItNeeds(t *testing.T) {
	set, run := draw(3, 340), memo.With(t.Context(), math.MaxInt64)
	pairs := func(p problem) (spectrum, int) {
		p.samples, p.clusters = keyed(set.Samples), 3
		s := must.Get(p.prepare(run, models.Env{}))
		return s, p.kept(s)
	}
	few, _ := pairs(problem{})
	all, kept := pairs(problem{alpha: few.values[31] * 0.99})
	if len(few.values) != 32 || len(all.values) != set.Len() || kept <= 32 || !floats.EqualApprox(few.values, all.values[:32], 1e-10) {
		t.Errorf("took %d and %d pairs, and kept %d", len(few.values), len(all.values), kept)
	}
}

// act4 is synthetic data of the size of ACT4².
func act4() models.Samples {
	return keyed(fixture.Draw(modeltest.Data{Form: models.Subspace, Classes: 14, PerClass: 42, Views: 4, Features: 768, Order: 10, Noise: 3}, 0).Samples)
}

func BenchmarkCluster(b *testing.B) {
	samples := act4()
	for b.Loop() {
		must.Get((&PGMFLRR{PGLRR: PGLRR{Alpha: 10}, Rank: 28}).Cluster(b.Context(), models.Env{}, samples, 14))
	}
}

// BenchmarkSweep runs 10 alphas × 3 ranks × 10 seeds, one after another.
func BenchmarkSweep(b *testing.B) {
	samples := act4()
	for b.Loop() {
		run := memo.With(b.Context(), math.MaxInt64)
		for _, alpha := range floats.Span(make([]float64, 10), 2, 20) {
			for _, rank := range []int{14, 28, 56} {
				for repeat := range uint64(10) {
					must.Get((&PGMFLRR{PGLRR: PGLRR{Alpha: alpha}, Rank: rank}).Cluster(run, models.Env{Seed: repeat}, samples, 14))
				}
			}
		}
	}
}
