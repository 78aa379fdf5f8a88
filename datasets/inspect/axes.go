package inspect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/decode"
	"repro/datasets/spec"
	"repro/internal/formats/array"
)

// This file finds the axes of an array that holds a known number of samples.

// sampleProbes is how many of those samples are looked at.
const sampleProbes = 64

// collectionLayout is a reading of an array, or list of arrays, that holds many samples.
type collectionLayout struct {
	sample sampleLayout
	// outer are the axes of the lists. Inside them, an array counts samples along sampleAxis, unless that is negative.
	outer      []string
	sampleAxis int
	sparse     bool
	// square is set if some view's shape cannot tell samples from features, and settled if another's can.
	square, settled bool
}

// axes puts the axes of one sample among the others.
func (l collectionLayout) axes(inner []string) []string {
	if l.sampleAxis >= 0 {
		inner = slices.Clone(inner)
		for len(inner) < l.sampleAxis {
			inner = append(inner, spec.AxisFeature)
		}
		inner = slices.Insert(inner, l.sampleAxis, spec.AxisSample)
	}
	return slices.Concat(l.outer, inner)
}

// joins reports whether two arrays can be views under one set of keys. Vectors may lie either way round.
func (l collectionLayout) joins(other collectionLayout) bool {
	axes := l.axes(l.sample.axes)
	if l.sample.holds == spec.HoldsVector && l.sampleAxis >= 0 {
		l.sampleAxis = other.sampleAxis
	}
	return !slices.Contains(axes, spec.AxisView) && l.sparse == other.sparse && l.sample.holds == other.sample.holds &&
		slices.Equal(l.axes(l.sample.axes), other.axes(other.sample.axes))
}

// with adds a view. The first one that is not square says which way round the axes go.
func (l collectionLayout) with(view collectionLayout, first bool) collectionLayout {
	square := l.square || view.square
	if first || !l.settled && view.settled {
		l = view
	}
	l.square, l.sample.frames, l.sample.features = square, min(l.sample.frames, view.sample.frames), min(l.sample.features, view.sample.features)
	return l
}

// layoutOf returns false unless the value can hold n samples.
func layoutOf(v array.Value, n int) (layout collectionLayout, ok bool) {
	if v.Kind == array.Numeric {
		return layoutOfArray(v.Array, n)
	}
	items := decode.OuterItems(v)
	if v.Kind != array.List || len(items) == 0 {
		return layout, false
	}
	if len(items) == n {
		return layoutOfSamples(items)
	}
	for i, item := range items {
		view, ok := layoutOf(item, n)
		if !ok || i > 0 && view.sparse != layout.sparse {
			return layout, false
		}
		layout = layout.with(view, i == 0)
	}
	layout.outer = append([]string{spec.AxisView}, layout.outer...)
	return layout, true
}

func layoutOfSamples(items []array.Value) (collectionLayout, bool) {
	layout := collectionLayout{outer: []string{spec.AxisSample}, sampleAxis: -1}
	if items[0].Kind == array.List {
		layout.outer = append(layout.outer, spec.AxisView)
	}
	var arrays []array.Array
	for _, item := range evenly(items, sampleProbes) {
		if len(item.Items) > 0 {
			item = item.Items[0]
		}
		if item.Kind != array.Numeric || len(item.Data) == 0 {
			return layout, false
		}
		arrays = append(arrays, item.Array)
	}
	layout.sample = guessLayout(arrays)
	return layout, true
}

func layoutOfArray(a array.Array, n int) (collectionLayout, bool) {
	vectors := sampleLayout{holds: spec.HoldsVector, axes: []string{spec.AxisFeature}}
	at := slices.Index(a.Shape, n)
	switch {
	case len(a.Data) == 0 || len(a.Shape) < 2:
		return collectionLayout{}, false
	case at < 0:
		at = tripletAxis(a, n)
		return collectionLayout{sample: vectors, sampleAxis: at, sparse: true, settled: true}, at >= 0
	case len(a.Shape) == 2 && a.Shape[0] == a.Shape[1] && !isGraph(a):
		return collectionLayout{sample: vectors, square: true}, true
	case len(a.Shape) <= 3 && slices.Contains(a.Shape[at+1:], n) && (len(a.Shape) == 2 || isGraph(slicesAlong(a, otherAxis(a.Shape, n))[0])):
		graph := sampleLayout{holds: spec.HoldsGraph, axes: slices.Repeat([]string{spec.AxisSample}, len(a.Shape))}
		if len(a.Shape) == 3 {
			graph.axes[otherAxis(a.Shape, n)] = spec.AxisView
		}
		return collectionLayout{sample: graph, sampleAxis: -1}, true
	case len(a.Shape) == 2:
		return collectionLayout{sample: vectors, sampleAxis: at, settled: true}, true
	}
	return collectionLayout{sample: guessLayout(slicesAlong(a, at)), sampleAxis: at, settled: true}, true
}

// otherAxis returns the axis whose length is not n, or the last.
func otherAxis(shape []int, n int) int {
	if i := slices.IndexFunc(shape, func(length int) bool { return length != n }); i >= 0 {
		return i
	}
	return len(shape) - 1
}

// slicesAlong returns a few evenly spaced slices of an array, without the axis.
func slicesAlong(a array.Array, axis int) (parts []array.Array) {
	inner := array.Count(a.Shape[axis+1:])
	for _, i := range evenIndices(a.Shape[axis], sampleProbes) {
		part := array.Array{Shape: slices.Delete(slices.Clone(a.Shape), axis, axis+1)}
		for block := range slices.Chunk(a.Data, a.Shape[axis]*inner) {
			part.Data = append(part.Data, block[i*inner:][:inner]...)
		}
		parts = append(parts, part)
	}
	return parts
}

// isGraph reports whether a square matrix is symmetric, or has weights that are not negative and no loops.
func isGraph(a array.Array) bool {
	m := mat.NewDense(a.Shape[0], a.Shape[1], a.Data)
	return mat.EqualApprox(m, m.T(), 1e-6) || mat.Min(m) == 0 && m.Trace() == 0
}

// tripletAxis recognises a list of (row, column, value). It returns the axis of the matrix that has n places, or -1.
func tripletAxis(a array.Array, n int) int {
	if len(a.Shape) != 2 || a.Shape[1] != 3 {
		return -1
	}
	first, last := 1.0, []float64{0, 0}
	for i, x := range a.Data {
		if i%3 == 2 {
			continue
		}
		if x < 0 || x != math.Trunc(x) {
			return -1
		}
		first, last[i%3] = min(first, x), max(last[i%3], x)
	}
	return slices.Index(last, float64(n)-1+first)
}

// evenIndices returns no more than most of the numbers below n, evenly spaced.
func evenIndices(n, most int) []int {
	indices := make([]int, min(n, most))
	for i := range indices {
		indices[i] = i * n / len(indices)
	}
	return indices
}

func evenly[T any](items []T, most int) (some []T) {
	for _, i := range evenIndices(len(items), most) {
		some = append(some, items[i])
	}
	return some
}
