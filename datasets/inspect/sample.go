package inspect

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"repro/datasets/internal/forms"
	"repro/datasets/spec"
	"repro/datasets/steps"
	"repro/internal/formats/array"
	"repro/internal/linalg"
	"repro/internal/words"
)

// This file finds out, from the arrays of a few samples, what a sample is.

// leastFrames is the length below which an axis more likely counts coordinates, channels or bodies.
const leastFrames = 5

// sampleLayout is a reading of one sample's array.
type sampleLayout struct {
	holds string
	axes  []string
	// frames is the least that a sample has.
	frames, features int
	// others are the readings that the shapes allow as well.
	others []sampleLayout
}

func (l sampleLayout) String() string {
	return words.Count(l.frames, "frame") + " of " + words.Count(l.features, "feature")
}

// order leaves most of a sample's directions out, so that subspaces differ.
func (l sampleLayout) order() int {
	if l.frames == 0 {
		return 0
	}
	return max(1, min(spec.DefaultOrder, l.frames/4, l.features/4))
}

// guessLayout takes arrays that are not empty.
func guessLayout(arrays []array.Array) sampleLayout {
	first := arrays[0]
	if !slices.ContainsFunc(arrays, func(a array.Array) bool { return len(array.Squeezed(a.Shape)) > 1 || len(a.Data) != len(first.Data) }) {
		return sampleLayout{holds: spec.HoldsVector, axes: []string{spec.AxisFeature}}
	}
	arrays = slices.DeleteFunc(slices.Clone(arrays), func(a array.Array) bool { return len(a.Shape) != len(first.Shape) })
	if len(first.Shape) == 0 {
		return sampleLayout{holds: spec.HoldsVector, axes: []string{spec.AxisFeature}}
	}
	for axis, length := range first.Shape { // Only the frames can differ in number.
		if slices.ContainsFunc(arrays, func(a array.Array) bool { return a.Shape[axis] != length }) {
			return withFrames(arrays, axis)
		}
	}
	rows, cols := first.Shape[0], len(first.Data)/first.Shape[0]
	switch m := mat.NewDense(rows, cols, first.Data); {
	case rows == cols && forms.CheckCovariance(m) == nil:
		return sampleLayout{holds: spec.HoldsCovariance, axes: []string{spec.AxisFeature, spec.AxisFeature}, frames: rows, features: rows}
	case rows > cols && mat.EqualApprox(linalg.Gram(m), linalg.Identity(cols), 1e-4):
		return sampleLayout{holds: spec.HoldsSubspace, axes: []string{spec.AxisFeature, spec.AxisFrame}}
	}
	candidates := frameAxes(arrays)
	layout := withFrames(arrays, candidates[0])
	for _, axis := range candidates[1:] {
		layout.others = append(layout.others, withFrames(arrays, axis))
	}
	return layout
}

func withFrames(arrays []array.Array, axis int) sampleLayout {
	shape := arrays[0].Shape
	layout := sampleLayout{frames: shape[axis], features: len(arrays[0].Data) / shape[axis]}
	for _, a := range arrays {
		layout.frames = min(layout.frames, a.Shape[axis])
	}
	// A final feature axis takes in all further ones.
	layout.axes = slices.Repeat([]string{spec.AxisFeature}, min(axis+2, len(shape)))
	layout.axes[axis] = spec.AxisFrame
	return layout
}

// frameAxes returns the axes of equally shaped arrays that could count frames, the likeliest first.
// A feature has its own mean and spread over the samples, while all frames have about the same.
// So a later axis goes before the first only if those change clearly less along it.
func frameAxes(arrays []array.Array) (axes []int) {
	const clearlyLess = 0.7
	shape := arrays[0].Shape
	for axis, length := range shape {
		if length >= min(leastFrames, slices.Max(shape)) {
			axes = append(axes, axis)
		}
	}
	if len(arrays) < 2 {
		return axes
	}
	means, spreads := make([]float64, len(arrays[0].Data)), make([]float64, len(arrays[0].Data))
	values := make([]float64, len(arrays))
	for i := range means {
		for s, a := range arrays {
			values[s] = a.Data[i]
		}
		means[i], spreads[i] = stat.MeanStdDev(values, nil)
	}
	change := func(axis int) float64 { return varianceAlong(means, shape, axis) + varianceAlong(spreads, shape, axis) }
	for i := range axes {
		if change(axes[i]) < clearlyLess*change(axes[0]) {
			axes[0], axes[i] = axes[i], axes[0]
		}
	}
	return axes
}

// varianceAlong returns the mean variance of the lines of an array that run along an axis.
func varianceAlong(numbers []float64, shape []int, axis int) (sum float64) {
	stride, line := array.Count(shape[axis+1:]), make([]float64, shape[axis])
	for block := range slices.Chunk(numbers, stride*len(line)) {
		for start := range stride {
			for i := range line {
				line[i] = block[start+i*stride]
			}
			sum += stat.Variance(line, nil)
		}
	}
	return sum / float64(len(numbers)/len(line))
}

// adopt sets the keys of a layout. withOuter adds the axes that count samples and views.
func (p *proposal) adopt(layout sampleLayout, withOuter func(axes []string) []string) {
	p.Holds, p.Axes, p.Subspace.Order = layout.holds, withOuter(layout.axes), layout.order()
	if layout.holds == "" {
		p.remarkf("A sample is read as %s.", layout)
	}
	for _, other := range layout.others {
		p.remarkf("With axes: [%s], a sample would be %s.", strings.Join(withOuter(other.axes), ", "), other)
	}
}

// proposeSample reads files that hold one sample each.
func (p *proposal) proposeSample(arrays []array.Array) {
	layout := guessLayout(arrays)
	if layout.holds == "" && slices.ContainsFunc(arrays, func(a array.Array) bool { return floats.HasNaN(a.Data) }) {
		p.Steps = spec.Steps{&steps.FillMissing{}}
		p.remarkf("Some values are missing, and are interpolated.")
	}
	if layout.holds == "" && arrays[0].Table != nil && (layout.axes[0] == spec.AxisFrame || layout.others != nil) {
		p.proposeTable(arrays)
		return
	}
	p.adopt(layout, slices.Clone)
	if layout.holds != "" || layout.axes[0] == spec.AxisFrame {
		p.Axes = nil // the default
	}
}
