package pml

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models/internal/gallery"
	"repro/models/internal/mapping"
	"repro/models/internal/solver"
)

// objective is Σ_{i≠j} c_ij·(q − ‖Q_iᵀQ_j‖²) for the images Q. The weight c depends only on whether
// i and j share a class, so the sum needs only each class's S = Σ Q·Qᵀ, and no work for each pair.
type objective struct {
	// bases are sorted by class; those of class c are in [bounds[c], bounds[c+1]).
	bases  mapping.Stack
	bounds []int
	// within and between are c_ij and −c_ij for the two kinds of pair.
	within, between float64
}

func newObjective(bases []*mat.Dense, labels []int, classes int, alpha float64) *objective {
	f := &objective{bounds: []int{0}}
	var sorted []*mat.Dense
	var sameClass float64 // ordered pairs, those of a sample with itself too
	for _, members := range gallery.Members(labels, classes) {
		for _, i := range members {
			sorted = append(sorted, bases[i])
		}
		f.bounds = append(f.bounds, len(sorted))
		sameClass += float64(len(members)) * float64(len(members))
	}
	n := float64(len(bases))
	f.bases = mapping.NewStack(sorted)
	if sameClass > n {
		f.within = 1 / (sameClass - n)
	}
	if sameClass < n*n {
		f.between = alpha / (n*n - sameClass)
	}
	return f
}

func (f *objective) evaluate(ctx context.Context, w *mat.Dense) (float64, solver.Gradient, error) {
	images, whiteners, err := f.bases.Map(ctx, w)
	if err != nil {
		return 0, nil, err
	}
	_, m := w.Dims()
	q := float64(images.Order)
	sums := make([]*mat.Dense, len(f.bounds)-1)
	parallel.For(len(sums), func(c int) { sums[c] = linalg.Gram(images.Items(f.bounds[c], f.bounds[c+1])) })
	// distances returns the sum over all ordered pairs of a set, from its size and its S.
	distances := func(size int, s *mat.Dense) float64 {
		return q*float64(size)*float64(size) - linalg.Dot(s.RawMatrix().Data, s.RawMatrix().Data)
	}
	total, inClass := mat.NewDense(m, m, nil), 0.0
	for c, s := range sums {
		total.Add(total, s)
		inClass += distances(f.bounds[c+1]-f.bounds[c], s)
	}
	value := f.within*inClass - f.between*(distances(images.Len(), total)-inClass)

	gradient := func() (*mat.Dense, error) {
		// Sample i gives Y·M·Hᵀ, with H = −4(I − QQᵀ)·C·Q and C = Σ_j c_ij·Q_j·Q_jᵀ.
		parts := mapping.Stack{Dense: mat.NewDense(images.RawMatrix().Rows, m, nil), Order: images.Order}
		err := parallel.ForErr(ctx, len(sums), func(c int) error {
			weighted := new(mat.Dense)
			weighted.Scale(-4*(f.within+f.between), sums[c])
			linalg.Axpy(4*f.between, total.RawMatrix().Data, weighted.RawMatrix().Data)
			for i := f.bounds[c]; i < f.bounds[c+1]; i++ {
				image := images.Item(i)
				h := linalg.Mul(image, weighted)
				h.Sub(h, linalg.Mul(linalg.Mul(h, image.T()), image))
				parts.Item(i).Copy(linalg.Mul(whiteners[i], h))
			}
			return nil
		})
		return linalg.Mul(f.bases.T(), parts.Dense), err
	}
	return value, gradient, nil
}
