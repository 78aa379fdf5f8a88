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
	labels, components := s.Components()
	if components < c {
		f, err = Lowest(ctx, s, c, start)
		return f, components, err
	}
	sizes := sizesOf(labels, components)
	return indicators(labels, sizes, gallery.Top(sizes, c, func(int) bool { return true })), components, nil
}

// EmbedDense is [Lowest] for a graph that may have most of its edges. With c or more components, the
// vectors are the indicators of the first c, which is what LAPACK gives for a graph without edges.
func EmbedDense(ctx context.Context, w *mat.Dense, c int, start *mat.Dense) (*mat.Dense, error) {
	labels, components := Build(w.RawMatrix().Rows, func(i int, dense []float64) { copy(dense, w.RawRowView(i)) }).Components()
	if components < c {
		return Lowest(ctx, linalg.NewSparse(w), c, start)
	}
	first := make([]int, c)
	for i := range first {
		first[i] = i
	}
	return indicators(labels, sizesOf(labels, components), first), nil
}

func sizesOf(labels []int, components int) []float64 {
	sizes := make([]float64, components)
	for _, label := range labels {
		sizes[label]++
	}
	return sizes
}

// indicators returns a column of length 1 for each of the chosen components.
func indicators(labels []int, sizes []float64, chosen []int) *mat.Dense {
	f := mat.NewDense(len(labels), len(chosen), nil)
	for i, label := range labels {
		if column := slices.Index(chosen, label); column >= 0 {
			f.Set(i, column, 1/math.Sqrt(sizes[label]))
		}
	}
	return f
}
