package forms

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/steps"
	"repro/internal/linalg"
	"repro/internal/words"
)

// PCA projects frames on that many principal components: x becomes Wᵀ(x − m). It is fitted like a
// step that learns, after all the listed ones, but it changes the number of features.
type PCA int

// NewFit implements [steps.Learner].
func (p PCA) NewFit() steps.Fit { return &scatter{components: int(p)} }

// ApplyLearned implements [steps.Learner]. It takes the mean m, and then W by rows.
func (PCA) ApplyLearned(learned []float64, frames *mat.Dense) (*mat.Dense, error) {
	_, features := frames.Dims()
	if len(learned) <= features || len(learned)%features != 0 {
		return nil, fmt.Errorf("it was not fitted on %s", words.Count(features, "feature"))
	}
	return linalg.Mul(minus(frames, learned[:features]), mat.NewDense(features, len(learned)/features-1, learned[features:])), nil
}

// maxPCASide bounds the lesser of features and frames, which is the side of the eigenproblem.
const maxPCASide = 1 << 14

// scatter accumulates frames about the first of them, which keeps the sums well conditioned.
// It holds the frames themselves while they are fewer than the features.
type scatter struct {
	components  int
	origin, sum []float64
	frames      int
	pending     []float64
	products    *mat.Dense
}

func (s *scatter) Add(frames *mat.Dense) error {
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

func (s *scatter) Learned() (_ []float64, err error) {
	var components *mat.Dense
	mean, k := slices.Clone(s.sum), s.components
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
	if err != nil {
		return nil, fmt.Errorf("pca: %d components cannot be fitted on %s: %w", k, words.Count(s.frames, "frame"), err)
	}
	return append(mean, mat.DenseCopyOf(components).RawMatrix().Data...), nil
}
