package graph

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models/internal/gallery"
)

// Lowest returns, in columns, the c lowest eigenvectors of the Laplacian Diag(W·1) − W of a
// symmetric W. The start may be nil, or a guess at them.
func Lowest(ctx context.Context, w linalg.Operator, c int, start *mat.Dense) (*mat.Dense, error) {
	n := w.Size()
	degrees := make([]float64, n)
	w.Apply(mat.NewDense(n, 1, degrees), mat.NewDense(n, 1, slices.Repeat([]float64{1}, n)))
	_, vectors, err := linalg.TrailingOf(ctx, laplacian{w, degrees}, c, start)
	return vectors, err
}

type laplacian struct {
	linalg.Operator
	degrees []float64
}

func (l laplacian) Apply(dst, x *mat.Dense) {
	l.Operator.Apply(dst, x)
	for i, degree := range l.degrees {
		row := dst.RawRowView(i)
		for j, own := range x.RawRowView(i) {
			row[j] = degree*own - row[j]
		}
	}
}

// Embed is [Lowest] for a sparse graph, and also counts its components. With c or more of them,
// the vectors are the indicators of the c largest, and no eigenproblem is solved.
func (s Sparse) Embed(ctx context.Context, c int, start *mat.Dense) (f *mat.Dense, components int, err error) {
	return s.embed(ctx, s, c, start)
}

// EmbedDense is [Sparse.Embed] for a graph that may have most of its edges.
func EmbedDense(ctx context.Context, w *mat.Dense, c int, start *mat.Dense) (*mat.Dense, error) {
	s := Build(w.RawMatrix().Rows, func(i int, dense []float64) { copy(dense, w.RawRowView(i)) })
	f, _, err := s.embed(ctx, denseOperator{w}, c, start)
	return f, err
}

type denseOperator struct{ w *mat.Dense }

func (d denseOperator) Size() int { return d.w.RawMatrix().Rows }

func (d denseOperator) Apply(dst, x *mat.Dense) { dst.Copy(linalg.Mul(d.w, x)) }

func (s Sparse) embed(ctx context.Context, w linalg.Operator, c int, start *mat.Dense) (f *mat.Dense, components int, err error) {
	labels, components := s.Components()
	if components < c {
		f, err = Lowest(ctx, w, c, start)
		return f, components, err
	}
	sizes := make([]float64, components)
	for _, label := range labels {
		sizes[label]++
	}
	largest := gallery.Top(sizes, c, func(int) bool { return true })
	f = mat.NewDense(len(s), c, nil)
	for i, label := range labels {
		if column := slices.Index(largest, label); column >= 0 {
			f.Set(i, column, 1/math.Sqrt(sizes[label]))
		}
	}
	return f, components, nil
}
