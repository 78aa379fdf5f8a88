package cluster

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
)

// blobs returns n points, of which the i-th lies around corner i%k of a simplex.
func blobs(n, k int, spread float64) *mat.Dense {
	rng := seed.Rand(1)
	points := mat.NewDense(n, k, nil)
	points.Apply(func(i, j int, _ float64) float64 {
		if j == i%k {
			return 1 + spread*rng.NormFloat64()
		}
		return spread * rng.NormFloat64()
	}, points)
	return points
}

// checkInterleaved checks that two labels are equal exactly if their indices are, modulo k.
func checkInterleaved(t *testing.T, labels []int, k int) {
	t.Helper()
	for i := range labels {
		for j := range i {
			if (labels[i] == labels[j]) != (i%k == j%k) {
				t.Fatalf("wrong groups: %v", labels)
			}
		}
	}
}

func TestKMeansFindsBlobsWhereverTheyLie(t *testing.T) {
	for _, offset := range []float64{0, 1e10} {
		points := blobs(101, 7, 0.05)
		points.Apply(func(_, _ int, v float64) float64 { return v + offset }, points)
		labels, err := KMeans(t.Context(), points, 7, 5, seed.Rand(1))
		if err != nil {
			t.Fatal(err)
		}
		checkInterleaved(t, labels, 7)
	}
}

func TestKMeansEndsWithEachPointNearestToItsMean(t *testing.T) {
	const n, k = 203, 6
	points := blobs(n, k, 1)
	labels, err := KMeans(t.Context(), points, k, 3, seed.Rand(2))
	if err != nil {
		t.Fatal(err)
	}
	means, sizes := mat.NewDense(k, k, nil), make([]float64, k)
	for _, j := range labels {
		sizes[j]++
	}
	for i, j := range labels {
		linalg.Axpy(1/sizes[j], points.RawRowView(i), means.RawRowView(j))
	}
	for i, own := range labels {
		for j := range k {
			if x := points.RawRowView(i); linalg.SquaredDistance(x, means.RawRowView(j)) < linalg.SquaredDistance(x, means.RawRowView(own)) {
				t.Fatalf("point %d is in group %d, but nearer to %d", i, own, j)
			}
		}
	}
}

func TestKMeansDependsOnTheSeedAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	run := func(s uint64) []int {
		labels, err := KMeans(t.Context(), blobs(150, 9, 1), 9, 8, seed.Rand(s))
		if err != nil {
			t.Fatal(err)
		}
		return labels
	}
	alone := run(1)
	runtime.GOMAXPROCS(4)
	if !slices.Equal(run(1), alone) || slices.Equal(run(2), alone) {
		t.Error("the labels should change with the seed, and not with the cores")
	}
}

func TestKMeansWithFewDistinctPoints(t *testing.T) {
	for _, c := range []struct{ distinct, n, k int }{{1, 9, 3}, {3, 12, 5}, {4, 4, 4}, {1, 1, 1}} {
		labels, err := KMeans(t.Context(), blobs(c.n, c.distinct, 0), c.k, 2, seed.Rand(1))
		if err != nil || slices.Max(labels) >= c.k {
			t.Fatalf("%+v: got %v, %v", c, labels, err)
		}
		checkInterleaved(t, labels, c.distinct)
	}
}

func TestKMeansRefusals(t *testing.T) {
	points := blobs(4, 2, 0.1)
	if _, err := KMeans(t.Context(), points, 5, 1, seed.Rand(1)); err == nil {
		t.Error("no error for 5 groups of 4 points")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := KMeans(ctx, points, 2, 1, seed.Rand(1)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context: %v", err)
	}
	points.Set(0, 0, math.NaN())
	if _, err := KMeans(t.Context(), points, 2, 1, seed.Rand(1)); err == nil {
		t.Error("no error for NaN")
	}
}

func spectral(t *testing.T, graph *mat.Dense, k int) ([]int, error) {
	embedding, err := SpectralEmbedding(t.Context(), graph, k)
	if err != nil {
		return nil, err
	}
	return Cut(t.Context(), models.Env{}, embedding)
}

func TestSpectralFindsComponentsBesideANodeWithoutEdges(t *testing.T) {
	const n, k = 31, 3
	graph := mat.NewDense(n, n, nil)
	graph.Apply(func(i, j int, _ float64) float64 {
		if i%k != j%k || max(i, j) == n-1 {
			return 0
		}
		return float64(1 + i*j)
	}, graph)
	labels, err := spectral(t, graph, k)
	if err != nil || len(labels) != n {
		t.Fatalf("got %v, %v", labels, err)
	}
	checkInterleaved(t, labels[:n-1], k)
}

func TestSpectralOfAnEmptyGraphIsOneGroup(t *testing.T) {
	labels, err := spectral(t, mat.NewDense(5, 5, nil), 2)
	if err != nil {
		t.Fatal(err)
	}
	checkInterleaved(t, labels, 1)
}

func BenchmarkKMeans(b *testing.B) {
	points, rng := blobs(588, 14, 0.3), seed.Rand(1)
	for b.Loop() {
		if _, err := KMeans(b.Context(), points, 14, Restarts, rng); err != nil {
			b.Fatal(err)
		}
	}
}
