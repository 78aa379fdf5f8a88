// Package mapping carries subspaces into a smaller space by a linear map W, which takes the span of
// Y to the span of WᵀY. DCC and PML differ in how they learn W and compare the images.
package mapping

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

// Stack holds the transposes of d×q matrices one above another, so that one product maps them all.
type Stack struct {
	*mat.Dense
	Order int
}

// NewStack copies matrices of one size into a stack.
func NewStack(bases []*mat.Dense) Stack {
	d, q := bases[0].Dims()
	s := Stack{mat.NewDense(len(bases)*q, d, nil), q}
	parallel.For(len(bases), func(i int) { s.Item(i).Copy(bases[i].T()) })
	return s
}

// Len returns the number of matrices.
func (s Stack) Len() int { return s.RawMatrix().Rows / s.Order }

// Item returns the rows of matrix i, which share the stack's memory.
func (s Stack) Item(i int) *mat.Dense { return s.Items(i, i+1) }

// Items returns the rows of the matrices in [lo, hi), which share the stack's memory.
func (s Stack) Items(lo, hi int) *mat.Dense {
	return s.Slice(lo*s.Order, hi*s.Order, 0, s.RawMatrix().Cols).(*mat.Dense)
}

// Bases returns copies of the d×q matrices.
func (s Stack) Bases() []*mat.Dense {
	bases := make([]*mat.Dense, s.Len())
	parallel.For(len(bases), func(i int) { bases[i] = linalg.Transposed(s.Item(i)) })
	return bases
}

// Map returns an orthonormal basis Q = WᵀY·M of each image, and the symmetric q×q matrices M.
// If W loses directions of a subspace, Q·Qᵀ projects onto what is left of it.
func (s Stack) Map(ctx context.Context, w *mat.Dense) (images Stack, whiteners []*mat.Dense, err error) {
	images = Stack{linalg.Mul(s.Dense, w), s.Order}
	whiteners = make([]*mat.Dense, s.Len())
	err = parallel.ForErr(ctx, s.Len(), func(i int) (err error) {
		image := images.Item(i)
		if whiteners[i], err = solver.InverseRoot(ctx, linalg.Gram(image.T())); err == nil {
			image.Copy(linalg.Mul(whiteners[i], image))
		}
		return err
	})
	return images, whiteners, err
}

// Principal returns, in columns, the k directions that hold most of the stack's subspaces,
// or fewer if they span fewer.
func (s Stack) Principal(k int) (*mat.Dense, error) {
	columns := linalg.Transposed(s.Dense)
	u, _, err := linalg.LeadingSingular(columns, min(k, s.RawMatrix().Rows, s.RawMatrix().Cols))
	if low, ok := errors.AsType[*linalg.RankError](err); ok && low.Rank > 0 {
		u, _, err = linalg.LeadingSingular(columns, low.Rank)
	}
	return u, err
}

// Target is the option for the dimension of the space that subspaces are mapped into.
type Target struct {
	Dim int `yaml:"dim" min:"0" doc:"The dimension after the learned map. 0 means two thirds of that before it, at most 100 and at least twice the order."`
}

// Dimension returns the option's value for subspaces of order q in d dimensions, and notes a default.
func (t Target) Dimension(env models.Env, d, q int) int {
	if t.Dim > 0 {
		return min(t.Dim, d)
	}
	dim := min(d, max(2*q, min(100, 2*d/3)))
	env.Watch().Note(fmt.Sprintf("dim: %d, from the size of the subspaces", dim))
	return dim
}

// maxPrincipal limits the order of the eigenproblem behind [Stack.Principal].
const maxPrincipal = 10_000

// Fits reports a dimension in which a view's subspaces cannot differ, or that the view lacks,
// and a training set whose principal directions are out of reach.
func (t Target) Fits(samples int, view models.ViewShape) error {
	if vectors := samples * view.Cols; min(vectors, view.Rows) > maxPrincipal {
		return fmt.Errorf("%w: both the %d features and the %d basis vectors are more than %d; reduce the features with the dataset's pca or image size",
			models.ErrUnsuitable, view.Rows, vectors, maxPrincipal)
	}
	if t.Dim > 0 && (t.Dim <= view.Cols || t.Dim > view.Rows) {
		return fmt.Errorf("dim: %d must be above the order, %d, and at most the number of features, %d", t.Dim, view.Cols, view.Rows)
	}
	return nil
}

// Learned is a map with the training samples' images, from which a predictor is built.
type Learned struct {
	reader input.Reader
	w      *mat.Dense
	Train  []*mat.Dense
	Labels []int
}

// NewLearned maps the training samples.
func NewLearned(ctx context.Context, view models.OneView, w *mat.Dense, train models.Samples, labels []int, classes int) (*Learned, error) {
	l := &Learned{reader: input.Reader{OneView: view, Trained: train.Shape(classes)}, w: w, Labels: labels}
	var err error
	l.Train, err = l.Images(ctx, train)
	return l, err
}

// Images returns an orthonormal basis of each sample's image.
func (l *Learned) Images(ctx context.Context, samples models.Samples) ([]*mat.Dense, error) {
	bases, err := l.reader.Items(ctx, samples)
	if err != nil {
		return nil, err
	}
	images, _, err := NewStack(bases).Map(ctx, l.w)
	if err != nil {
		return nil, err
	}
	return images.Bases(), nil
}

// Memory estimates the bytes of the few stacks that learning a map holds, and of their Gram matrix.
func Memory(samples int, view models.ViewShape) int64 {
	vectors, features := int64(samples)*int64(view.Cols), int64(view.Rows)
	order := min(vectors, features)
	return 8 * (5*vectors*features + 2*order*order)
}
