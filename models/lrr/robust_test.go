package lrr

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/metrics"
	"repro/internal/must"
	"repro/internal/seed"
	"repro/models"
	"repro/models/internal/fixture"
)

// robustObjective solves LRR, and evaluates its objective from the definition, with gonum alone.
func robustObjective(t *testing.T, samples models.Samples, alpha float64) (f float64, rank int) {
	t.Helper()
	out := must.Get((&LRR{Alpha: alpha}).solve(t.Context(), samples, 1))
	if out.report.Stop != models.Converged {
		t.Errorf("stopped with %q", out.report.Stop)
	}
	var z mat.Dense
	z.Mul(out.z.left, out.z.right.T())
	var svd mat.SVD
	svd.Factorize(&z, mat.SVDNone)
	f = floats.Sum(svd.Values(nil))
	for i := range samples.Len() {
		square := 0.0
		for _, view := range samples.Views {
			rest := mat.DenseCopyOf(view.Items[i])
			for j, other := range view.Items {
				floats.AddScaled(rest.RawMatrix().Data, -z.At(j, i), other.RawMatrix().Data)
			}
			square += math.Pow(mat.Norm(rest, 2), 2)
		}
		f += alpha * math.Sqrt(square)
	}
	return f, svd.Rank(1e-6)
}

// The reference values are from the usual three-step iteration on Z, E and a copy of Z,
// in NumPy, with a penalty that grows slowly enough to reach the minimum.
func TestLRRReachesTheMinimum(t *testing.T) {
	for _, c := range []struct {
		alpha, f float64
		rank     int
	}{{0.05, 3.485864184, 2}, {0.1, 4.987836952, 5}, {0.3, 5.963593033, 6}, {2, 6, 6}} {
		f, rank := robustObjective(t, fixture.Waves(), c.alpha)
		fixture.Near(t, fmt.Sprint("f at ", c.alpha), f, c.f, 1e-5*c.f)
		fixture.Near(t, "the rank", float64(rank), float64(c.rank), 0)
	}
}

func TestVectorsOfMSRC(t *testing.T) {
	set := fixture.MSRC(t)
	f, rank := robustObjective(t, set.Samples, 0.2)
	fixture.Near(t, "LRR's f", f, 41.786993, 1e-4)
	fixture.Near(t, "its rank", float64(rank), 10, 0)
	scores, _ := set.Cluster(t, &LRR{Alpha: 0.2})
	fixture.Near(t, "its accuracy", scores[metrics.Accuracy], 0.8476, 0.01)

	f, rank, _ = minimise(t, problem{samples: set.Samples, clusters: 7, alpha: 5})
	fixture.Near(t, "PG-LRR's f", f, 106.980518, 1e-6)
	fixture.Near(t, "its rank", float64(rank), 9, 0)
	scores, _ = set.Cluster(t, &PGLRR{Alpha: 5})
	fixture.Near(t, "its accuracy", scores[metrics.Accuracy], 0.8333, 0.01)
}

// planes draws points from three random planes, in turn, and then some outliers, in the columns of a matrix.
func planes(outliers int) (points *mat.Dense, labels []int) {
	const features, inliers = 40, 60
	rng := seed.Rand(4)
	all := linalg.RandomOrthonormal(rng, features, 6)
	points = mat.NewDense(features, inliers+outliers, nil)
	for i := range inliers + outliers {
		point := linalg.RandomOrthonormal(rng, features, 1)
		if i < inliers {
			point = linalg.Mul(all.Slice(0, features, i%3*2, i%3*2+2), linalg.RandomOrthonormal(rng, 2, 1))
			labels = append(labels, i%3)
		}
		points.SetCol(i, point.RawMatrix().Data)
	}
	return points, labels
}

func TestLRRPutsOutliersIntoTheErrorTerm(t *testing.T) {
	points, labels := planes(5)
	out := must.Get((&LRR{Alpha: 0.5}).solve(t.Context(), fixture.Columns(points), 3))
	errors := linalg.Mul(points, linalg.Mul(out.z.left, out.z.right.T()))
	errors.Sub(points, errors)
	for i := range errors.RawMatrix().Cols {
		if length := mat.Norm(errors.ColView(i), 2); (length > 1e-4) != (i >= len(labels)) {
			t.Errorf("sample %d has an error of %g", i, length)
		}
	}
}

func TestDefaultsFindPlanesAtAnyScale(t *testing.T) {
	for _, model := range []models.Clusterer{&LRR{}, &PGLRR{}} {
		var graphs []*mat.Dense
		for _, scale := range []float64{1, 1e-100, 1e100} {
			points, labels := planes(0)
			points.Scale(scale, points)
			scores, heard := fixture.Set{Samples: fixture.Columns(points), Labels: labels, Classes: 3}.Cluster(t, model)
			if graphs = append(graphs, heard.Graph); scores[metrics.Accuracy] != 1 || !mat.EqualApprox(heard.Graph, graphs[0], 1e-5) {
				t.Errorf("%T at the scale %g: scores %v, or another graph", model, scale, scores)
			}
		}
	}
}

func TestAnErrorWeightThatIsTooSmallGivesTheUsableRange(t *testing.T) {
	samples := axes(0, 0, 0, 0, 1)
	samples.Form = models.Vector
	if _, err := (&LRR{Alpha: 0.24}).Cluster(t.Context(), models.Env{}, samples, 2); err == nil || !strings.HasSuffix(err.Error(), "above 0.25") {
		t.Errorf("got %v", err)
	}
	if f, rank := robustObjective(t, samples, 0.26); rank != 1 || math.Abs(f-1.26) > 1e-5 {
		t.Errorf("just above, f is %v and the rank %d", f, rank)
	}
}

func BenchmarkLRR(b *testing.B) {
	set := fixture.MSRC(b)
	for b.Loop() {
		set.Cluster(b, &LRR{})
	}
}
