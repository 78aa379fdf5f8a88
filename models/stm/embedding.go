package stm

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models/internal/gallery"
	"repro/models/internal/solver"
)

// withinRidge is added to the within-class scatter, as a share of its mean diagonal.
const withinRidge = 1e-6

// scatters returns X·L·Xᵀ for the graph that links expressionlets of one component within a class,
// and for the one that links them between classes. x is laid out as [aligner.expressionlets] does.
//
// The graphs are never built. One that links all of a set gives the set's scatter times its
// size, and the between graph is that of all clips less the within graph.
func scatters(x *mat.Dense, labels []int, classes int) (within, between *mat.Dense) {
	within = linkedScatter(x, gallery.Members(labels, classes), len(labels))
	between = linkedScatter(x, gallery.Members(make([]int, len(labels)), 1), len(labels))
	between.Sub(between, within)
	return within, between
}

func linkedScatter(x *mat.Dense, sets [][]int, clips int) *mat.Dense {
	deviations := mat.DenseCopyOf(x)
	byClip := joined(deviations, clips)
	for _, set := range sets {
		mean := make([]float64, byClip.RawMatrix().Cols)
		for _, i := range set {
			linalg.Axpy(1/float64(len(set)), byClip.RawRowView(i), mean)
		}
		for _, i := range set {
			linalg.Axpy(-1, mean, byClip.RawRowView(i))
			linalg.Scale(math.Sqrt(float64(len(set))), byClip.RawRowView(i))
		}
	}
	return linalg.Gram(deviations)
}

// joined shows the same memory with all of a clip's rows as one.
func joined(x *mat.Dense, clips int) *mat.Dense {
	rows, cols := x.Dims()
	return mat.NewDense(clips, rows/clips*cols, x.RawMatrix().Data[:rows*cols])
}

// discriminants returns, in columns, the leading solutions of between·v = λ·within·v.
func discriminants(ctx context.Context, within, between *mat.Dense, count int) (*mat.Dense, error) {
	size, _ := within.Dims()
	ridge := withinRidge * mat.Trace(within) / float64(size)
	if ridge == 0 { // every class has one clip, and any ridge gives the same directions
		ridge = 1
	}
	solver.AddRidge(within, ridge)
	return solver.Generalized(ctx, between, within, count)
}
