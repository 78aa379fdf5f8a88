package datasets

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
)

// fittedPCA is a projection for each view.
type fittedPCA struct {
	key   string
	views []Projection
}

// Projection maps a frame x to Wᵀ(x − Mean).
type Projection struct {
	Mean []float64 `json:"mean"`
	// Components is W, features × components, by rows.
	Components []float64 `json:"components"`
}

func (p Projection) apply(frames *mat.Dense) *mat.Dense {
	return linalg.Mul(minus(frames, p.Mean), mat.NewDense(len(p.Mean), len(p.Components)/len(p.Mean), p.Components))
}

// fitPCA returns nil if the dataset asks for no PCA.
func (d *Dataset) fitPCA(ctx context.Context, split Split) (*fittedPCA, error) {
	if d.spec.PCA == 0 {
		return nil, nil
	}
	fitted := &fittedPCA{key: digest(d.hash, "pca", split.fitted())}
	matrices, err := d.shared(ctx, fitted.key, true, func() ([]*mat.Dense, error) { return d.principalComponents(ctx, split.fitted()) })
	for pair := range slices.Chunk(matrices, 2) {
		fitted.views = append(fitted.views, Projection{pair[0].RawMatrix().Data, pair[1].RawMatrix().Data})
	}
	return fitted, err
}

// principalComponents returns each view's mean and components. It holds a few units at a time.
func (d *Dataset) principalComponents(ctx context.Context, samples []int) ([]*mat.Dense, error) {
	const unitsAtOnce = 16
	source := d.newSource(ctx)
	defer source.close()
	scatters := make([]scatter, len(d.table.Views))
	runs := d.unitRuns(samples)
	for r := 0; r < len(runs)-1; r += unitsAtOnce {
		some := samples[runs[r]:runs[min(r+unitsAtOnce, len(runs)-1)]]
		read := make([][]*mat.Dense, len(some))
		if err := d.scanFrom(ctx, source, some, func(place int, views []*mat.Dense) error { read[place] = views; return nil }); err != nil {
			return nil, err
		}
		for _, views := range read {
			for v, frames := range views {
				if err := scatters[v].add(frames); err != nil {
					return nil, err
				}
			}
		}
	}
	var matrices []*mat.Dense
	for _, s := range scatters {
		mean, components, err := s.leading(d.spec.PCA)
		if err != nil {
			return nil, fmt.Errorf("pca: %d components cannot be fitted on %s: %w", d.spec.PCA, count(s.frames, "frame"), err)
		}
		matrices = append(matrices, mat.NewDense(1, len(mean), mean), mat.DenseCopyOf(components))
	}
	return matrices, nil
}

// maxPCASide bounds the lesser of features and frames, which is the side of the eigenproblem.
const maxPCASide = 1 << 14

// scatter accumulates frames about the first of them, which keeps the sums well conditioned.
// It holds the frames themselves while they are fewer than the features.
type scatter struct {
	origin, sum []float64
	frames      int
	pending     []float64
	products    *mat.Dense
}

func (s *scatter) add(frames *mat.Dense) error {
	rows, features := frames.Dims()
	if s.origin == nil {
		s.origin, s.sum = slices.Clone(frames.RawRowView(0)), make([]float64, features)
	}
	if s.frames += rows; min(s.frames, features) > maxPCASide {
		return fmt.Errorf("pca: both the features and the training frames number more than %d; make the frames smaller", maxPCASide)
	}
	shifted := minus(frames, s.origin)
	linalg.Axpy(float64(rows), meanFrame(shifted), s.sum)
	if s.pending = append(s.pending, shifted.RawMatrix().Data...); len(s.pending) > features*max(features, 1024) {
		s.flush()
	}
	return nil
}

func (s *scatter) held() *mat.Dense {
	return mat.NewDense(len(s.pending)/len(s.origin), len(s.origin), s.pending)
}

func (s *scatter) flush() {
	if len(s.pending) == 0 {
		return
	}
	products := linalg.Gram(s.held())
	if s.products != nil {
		products.Add(products, s.products)
	}
	s.products, s.pending = products, s.pending[:0]
}

func (s *scatter) leading(k int) (mean []float64, components *mat.Dense, err error) {
	mean = slices.Clone(s.sum)
	linalg.Scale(1/float64(s.frames), mean)
	if s.products == nil {
		components, _, err = linalg.LeadingSingular(linalg.Transposed(minus(s.held(), mean)), k)
	} else {
		s.flush()
		for i, x := range s.sum {
			linalg.Axpy(-x, mean, s.products.RawRowView(i))
		}
		linalg.Symmetrize(s.products)
		components, err = leadingEigenvectors(s.products, k)
	}
	linalg.Axpy(1, s.origin, mean)
	return mean, components, err
}
