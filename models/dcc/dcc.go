// Package dcc is discriminant analysis of canonical correlations.
package dcc

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/models/internal/gallery"
	"repro/models/internal/grassmann"
	"repro/models/internal/input"
	"repro/models/internal/mapping"
	"repro/models/internal/solver"
)

const maxSamples = 30_000

// Types returns dcc.
func Types() []models.Type {
	return []models.Type{{
		Name:    "dcc",
		Summary: "Discriminant analysis of canonical correlations (Kim, Kittler and Cipolla, 2007)",
		New:     func() models.Model { return New() },
	}}
}

// DCC learns a linear map after which subspaces of one class have large canonical correlations,
// and those of different classes small ones. It classifies by the largest sum of them.
type DCC struct {
	models.OneView `yaml:",inline"`
	mapping.Target `yaml:",inline"`
	PCA            int     `yaml:"pca" min:"1" max:"5000" doc:"The most principal directions of the training subspaces to keep before learning."`
	Neighbours     int     `yaml:"neighbours" min:"1" doc:"How many of the nearest samples, within its class and outside it, each sample is paired with."`
	Ridge          float64 `yaml:"ridge" min:"1e-12" max:"1e12" doc:"Added to the within-class scatter, as a share of its mean eigenvalue."`
	Iterations     int     `yaml:"iterations" min:"1" doc:"The rounds of aligning the pairs and then solving for the map; all of them run."`
}

// New returns the defaults.
func New() *DCC { return &DCC{PCA: 150, Neighbours: 40, Ridge: 1e-3, Iterations: 5} }

// Deterministic implements [models.Seedless].
func (*DCC) Deterministic() bool { return true }

// Accepts implements [models.Model].
func (*DCC) Accepts() []models.Form { return []models.Form{models.Subspace} }

// Verifies implements [models.Verifier].
func (*DCC) Verifies() bool { return true }

// Validate implements [models.Validator].
func (m *DCC) Validate() error {
	if m.Dim > m.PCA {
		return fmt.Errorf("dim: %d is more than the %d directions that pca keeps", m.Dim, m.PCA)
	}
	return nil
}

// Check implements [models.Checker].
func (m *DCC) Check(shape models.Shape) error {
	view, err := m.PickShape(shape)
	if err != nil {
		return err
	}
	if m.PCA <= view.Cols {
		return fmt.Errorf("pca: %d must be above the order, %d", m.PCA, view.Cols)
	}
	return cmp.Or(m.Fits(shape.Samples, view), input.AtMost(maxSamples, shape, input.TrainLess))
}

// Memory implements [models.Sizer].
func (m *DCC) Memory(shape models.Shape) int64 {
	view, _ := m.PickShape(shape) // Check reports a missing view.
	return mapping.Memory(shape.Samples, view) + gallery.Memory(shape.Samples)
}

// Fit implements [models.Classifier].
func (m *DCC) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	view, err := input.TrainingView(ctx, m, train, labels, classes)
	if err != nil {
		return nil, err
	}
	stack := mapping.NewStack(view.Items)
	principal, err := stack.Principal(m.PCA)
	if err != nil {
		return nil, err
	}
	reduced, _, err := stack.Map(ctx, principal)
	if err != nil {
		return nil, err
	}
	within, between, err := m.pairs(ctx, reduced.Bases(), labels)
	if err != nil {
		return nil, err
	}
	_, d := principal.Dims()
	dim := m.Dimension(env, d, stack.Order)
	t := linalg.Identity(d)
	var report solver.Report
	err = report.Repeat(ctx, m.Iterations, func() (err error) {
		t, err = m.improve(ctx, reduced, t, within, between, dim)
		return err
	})
	if err != nil {
		return nil, err
	}
	report.Tell(env)
	learned, err := mapping.NewLearned(ctx, m.OneView, linalg.Mul(principal, t), train, labels, classes)
	if err != nil {
		return nil, err
	}
	return predictor{learned}, nil
}

type pair struct{ i, j int }

func (m *DCC) pairs(ctx context.Context, bases []*mat.Dense, labels []int) (within, between []pair, err error) {
	found, err := gallery.ClassNeighbours(ctx, labels, m.Neighbours, m.Neighbours, func(lo, hi int) (*mat.Dense, error) {
		return grassmann.CrossKernel(ctx, bases[lo:hi], bases)
	})
	for i, neighbours := range found {
		for _, j := range neighbours.Within {
			within = append(within, pair{i, j})
		}
		for _, j := range neighbours.Between {
			between = append(between, pair{i, j})
		}
	}
	return within, between, err
}

// improve aligns the pairs under the map t, and returns the map that best separates them so aligned.
func (m *DCC) improve(ctx context.Context, bases mapping.Stack, t *mat.Dense, within, between []pair, dim int) (*mat.Dense, error) {
	images, whiteners, err := bases.Map(ctx, t)
	if err != nil {
		return nil, err
	}
	sources := mapping.Stack{Dense: mat.DenseCopyOf(bases), Order: bases.Order}
	parallel.For(bases.Len(), func(i int) { sources.Item(i).Copy(linalg.Mul(whiteners[i], bases.Item(i))) })
	sw, err := scatter(ctx, sources, images, within)
	if err != nil {
		return nil, err
	}
	sb, err := scatter(ctx, sources, images, between)
	if err != nil {
		return nil, err
	}
	d, _ := sw.Dims()
	// The floor serves classes of one sample, or of identical ones, which have no scatter.
	solver.AddRidge(sw, m.Ridge*max(mat.Trace(sw), 1e-6)/float64(d))
	if t, err = solver.Generalized(ctx, sb, sw, dim); err != nil {
		return nil, err
	}
	scales := make([]float64, dim)
	for j := range scales {
		if norm := floats.Norm(mat.Col(nil, j, t), 2); norm > 0 {
			scales[j] = 1 / norm
		}
	}
	solver.ScaleColumns(t, scales)
	return t, nil
}

// scatter returns Σ E·Eᵀ over the pairs, where E is the difference of two sources after the
// rotation that takes the one's image nearest to the other's.
func scatter(ctx context.Context, sources, images mapping.Stack, pairs []pair) (*mat.Dense, error) {
	const batchSize = 256
	_, d := sources.Dims()
	sum := mat.NewDense(d, d, nil)
	gaps := mapping.Stack{Dense: mat.NewDense(batchSize*sources.Order, d, nil), Order: sources.Order}
	for batch := range slices.Chunk(pairs, batchSize) {
		err := parallel.ForErr(ctx, len(batch), func(k int) error {
			p := batch[k]
			overlap := linalg.Mul(images.Item(p.i), images.Item(p.j).T())
			inverse, err := solver.InverseRoot(ctx, linalg.Gram(overlap))
			if err == nil {
				rotation := linalg.Mul(inverse, overlap.T())
				gaps.Item(k).Sub(linalg.Mul(rotation, sources.Item(p.i)), sources.Item(p.j))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		sum.Add(sum, linalg.Gram(gaps.Items(0, len(batch))))
	}
	return sum, nil
}
