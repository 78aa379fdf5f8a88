package classic

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/cluster"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

// maxSubspaces limits the order of the kernel, whose square root needs all its eigenvectors.
const maxSubspaces = 5000

// KMeans lowers the sum of the squared distances from the samples to the means of their groups.
// A subspace with the basis X counts as the point XXᵀ.
type KMeans struct {
	View     string `yaml:"view" doc:"The one view to read. Default: all, side by side."`
	Restarts int    `yaml:"restarts" min:"0" max:"1000" doc:"The number of runs, of which the tightest counts. 0 means 20."`
}

// Accepts implements [models.Model].
func (*KMeans) Accepts() []models.Form { return []models.Form{models.Subspace, models.Vector} }

// Check implements [models.Checker].
func (m *KMeans) Check(shape models.Shape) error {
	if err := (models.OneView{View: m.View}).Check(shape); err != nil || shape.Form == models.Vector {
		return err
	}
	return input.AtMost(maxSubspaces, shape, input.Subsample)
}

// Memory implements [models.Sizer].
func (*KMeans) Memory(shape models.Shape) int64 {
	columns := 3 * input.Features(shape) // the points, and two working copies
	if shape.Form == models.Subspace {
		columns = (len(shape.Views) + 6) * shape.Samples
	}
	return 8 * int64(shape.Samples) * int64(columns+2*shape.Classes)
}

// Cluster implements [models.Clusterer].
func (m *KMeans) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	if err := input.Clustering(ctx, m, samples, clusters); err != nil {
		return nil, err
	}
	samples, err := input.Narrow(samples, m.View)
	if err != nil {
		return nil, err
	}
	points, err := models.Share(ctx, samples.Key(), "points of "+string(samples.Form), func() (*mat.Dense, int64, error) {
		points, err := pointsOf(ctx, samples)
		if err != nil {
			return nil, 0, err
		}
		return points, linalg.Bytes(points), nil
	})
	if err != nil {
		return nil, err
	}
	return cluster.KMeans(ctx, points, clusters, cmp.Or(m.Restarts, cluster.Restarts), env.Rand("k-means"))
}

// pointsOf returns a row for each sample. The rows have the inner products of the samples, summed over the views.
func pointsOf(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	if samples.Form == models.Subspace {
		kernel, err := input.SummedGram(ctx, samples)
		if err != nil {
			return nil, err
		}
		return solver.Root(ctx, kernel)
	}
	points := mat.NewDense(samples.Len(), input.Features(samples.Shape(0)), nil)
	for i := range samples.Len() {
		rest := points.RawRowView(i)
		for _, view := range samples.Views {
			features, _ := view.Items[i].Dims()
			mat.Col(rest[:features], 0, view.Items[i])
			rest = rest[features:]
		}
	}
	return points, nil
}
