package spdml

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models/internal/graph"
	"repro/models/internal/solver"
)

// leastTrace gives a ridge to the zero covariance of a clip that does not move.
const leastTrace = 1e-100

// covariances stands for the matrices X + ridge·tr(X)·I, which are positive definite.
type covariances struct {
	items []*mat.Dense
	ridge float64
}

// times returns matrix i times w.
func (c covariances) times(i int, w *mat.Dense) *mat.Dense {
	product := linalg.Mul(c.items[i], w)
	linalg.Axpy(c.ridge*max(mat.Trace(c.items[i]), leastTrace), w.RawMatrix().Data, product.RawMatrix().Data)
	return product
}

// reduce returns each wᵀXw.
func (c covariances) reduce(ctx context.Context, w *mat.Dense) ([]point, error) {
	points := make([]point, len(c.items))
	return points, parallel.ForErr(ctx, len(points), func(i int) (err error) {
		reduced := linalg.Mul(w.T(), c.times(i, w))
		linalg.Symmetrize(reduced)
		if points[i], err = newPoint(reduced); err != nil {
			return fmt.Errorf("sample %d is not a covariance, or needs a larger ridge: %w", i+1, err)
		}
		return nil
	})
}

// objective is Σ_ij g_ij·δ(WᵀX_iW, WᵀX_jW), for symmetric weights g.
type objective struct {
	covariances
	divergence divergence
	pairs      graph.Sparse
}

func (f *objective) evaluate(ctx context.Context, w *mat.Dense) (float64, solver.Gradient, error) {
	points, err := f.reduce(ctx, w)
	if err != nil {
		return 0, nil, err
	}
	sums := make([]float64, len(points))
	err = parallel.ForErr(ctx, len(points), func(i int) error {
		for _, edge := range f.pairs[i] {
			if edge.To > i {
				break
			}
			value, err := f.divergence.value(points[i], points[edge.To])
			if err != nil {
				return err
			}
			sums[i] += 2 * edge.Weight * value
		}
		return nil
	})
	return floats.Sum(sums), func() (*mat.Dense, error) { return f.gradient(ctx, w, points) }, err
}

// gradient is Σ_i 2·X_i·W·G_i, where G_i is the derivative by reduced matrix i. So the pairs
// work only on reduced matrices, and each large one is read once.
func (f *objective) gradient(ctx context.Context, w *mat.Dense, points []point) (*mat.Dense, error) {
	const batch = 128
	d, m := w.Dims()
	total := mat.NewDense(d, m, nil)
	for lo := 0; lo < len(points); lo += batch {
		parts := make([]*mat.Dense, min(batch, len(points)-lo))
		err := parallel.ForErr(ctx, len(parts), func(k int) error {
			g := mat.NewDense(m, m, nil)
			for _, edge := range f.pairs[lo+k] {
				derivative, err := f.divergence.derivative(points[lo+k], points[edge.To])
				if err != nil {
					return err
				}
				linalg.Axpy(4*edge.Weight, derivative.RawMatrix().Data, g.RawMatrix().Data)
			}
			parts[k] = f.times(lo+k, linalg.Mul(w, g))
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			total.Add(total, part)
		}
	}
	return total, nil
}
