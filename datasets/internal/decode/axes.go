package decode

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/words"
)

// grid holds a matrix of frames × features for each sample and view.
type grid [][]*mat.Dense

// arrange cuts a value into samples and views, as the axes say.
func arrange(v array.Value, axes []string) (grid, error) {
	switch {
	case v.Kind == array.Numeric:
		return arrangeNumbers(v.Array, axes)
	case v.Kind != array.List || len(v.Items) == 0 || len(axes) == 0:
		return nil, fmt.Errorf("it is %s, where an array of numbers belongs", v.Describe())
	case axes[0] == spec.AxisFrame || axes[0] == spec.AxisFeature:
		stacked, err := Stack(v)
		if err != nil {
			return nil, err
		}
		return arrangeNumbers(stacked, axes)
	}
	var all grid
	for i, item := range OuterItems(v) {
		inner, err := arrange(item, axes[1:])
		if axes[0] == spec.AxisView && err == nil {
			inner = turnedToFit(inner, len(all), axes[1:])
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("cell %d: %w", i+1, err)
		case i == 0 || axes[0] == spec.AxisSample:
			all = append(all, inner...)
		case len(inner) != len(all):
			return nil, fmt.Errorf("view %d has %s, but view 1 has %d; check the order of axes", i+1, words.Count(len(inner), "sample"), len(all))
		default:
			for s := range all {
				all[s] = append(all[s], inner[s]...)
			}
		}
	}
	return all, nil
}

// turnedToFit transposes a view of vectors that has as many samples as the first view only the other
// way round. Files often store some views as samples × features, and others as features × samples.
func turnedToFit(view grid, samples int, axes []string) grid {
	vectors := len(axes) == 2 && slices.Contains(axes, spec.AxisSample) && slices.Contains(axes, spec.AxisFeature)
	if !vectors || len(view) == samples || view[0][0].RawMatrix().Cols != samples {
		return view
	}
	turned := make(grid, samples)
	for i := range turned {
		features := make([]float64, len(view))
		for j, feature := range view {
			features[j] = feature[0].At(0, i)
		}
		turned[i] = []*mat.Dense{mat.NewDense(1, len(view), features)}
	}
	return turned
}

// densify turns each list of (row, column, value) into its matrix.
func densify(v array.Value, budget *array.Budget) (_ array.Value, err error) {
	if v.Kind == array.Numeric {
		v.Array, err = array.FromTriplets(v.Array, budget)
		return v, err
	}
	v.Items = slices.Clone(v.Items)
	for i := 0; i < len(v.Items) && err == nil; i++ {
		v.Items[i], err = densify(v.Items[i], budget)
	}
	return v, err
}

// OuterItems splits a list along its first axis that is longer than 1.
func OuterItems(v array.Value) []array.Value {
	shape := array.Squeezed(v.Shape)
	if len(shape) < 2 || len(v.Items) == 0 {
		return v.Items
	}
	var items []array.Value
	for row := range slices.Chunk(v.Items, len(v.Items)/shape[0]) {
		items = append(items, array.NewList(shape[1:], row))
	}
	return items
}

// Stack joins the equally shaped arrays of a list along a new first axis.
func Stack(v array.Value) (array.Array, error) {
	if v.Kind == array.Numeric {
		return v.Array, nil
	}
	if v.Kind != array.List || len(v.Items) == 0 {
		return array.Array{}, fmt.Errorf("it is %s, where an array of numbers belongs", v.Describe())
	}
	items := OuterItems(v)
	var all array.Array
	for i, item := range items {
		a, err := Stack(item)
		if err != nil {
			return all, fmt.Errorf("item %d: %w", i+1, err)
		}
		if i == 0 {
			all.Shape = append([]int{len(items)}, a.Shape...)
		}
		if !slices.Equal(a.Shape, all.Shape[1:]) {
			return all, fmt.Errorf("item %d is %s, but item 1 is %s; if the items are samples or views, say so in axes",
				i+1, array.FormatShape(a.Shape), array.FormatShape(all.Shape[1:]))
		}
		all.Data = append(all.Data, a.Data...)
	}
	return all, nil
}

func arrangeNumbers(a array.Array, axes []string) (grid, error) {
	if len(a.Shape) == 2 && a.Shape[0] == 0 && a.Shape[1] > 0 && slices.Equal(axes, []string{spec.AxisFrame, spec.AxisFeature}) {
		return grid{{mat.NewDense(1, a.Shape[1], nil)}}, nil // A blank frame marks a clip without frames, which keep can drop.
	}
	if len(a.Data) == 0 {
		return nil, errors.New("the array is empty")
	}
	shape, ok := fitShape(a.Shape, axes)
	if !ok {
		return nil, fmt.Errorf("the array is %s, which does not fit axes: [%s]", array.FormatShape(a.Shape), strings.Join(axes, ", "))
	}
	var order []int
	sizes := []int{1, 1, 1, 1}
	for k, kind := range spec.AxisOrder {
		for i, axis := range axes {
			if axis == kind {
				order = append(order, i)
				sizes[k] *= shape[i]
			}
		}
	}
	data := array.Array{Shape: shape, Data: a.Data}.Permute(order...).Data
	g := make(grid, sizes[0])
	i := 0
	for block := range slices.Chunk(data, sizes[2]*sizes[3]) {
		g[i/sizes[1]] = append(g[i/sizes[1]], mat.NewDense(sizes[2], sizes[3], block))
		i++
	}
	return g, nil
}

// fitShape gives a shape as many axes as are named. A final feature axis takes in all that
// follow, as with joints × coordinates. MATLAB adds and drops axes of length 1 at will.
func fitShape(shape []int, axes []string) ([]int, bool) {
	n := len(axes)
	switch {
	case len(shape) == n:
		return shape, true
	case n == 0:
		return nil, len(array.Squeezed(shape)) == 0
	case len(shape) < 2 && slices.Equal(axes, []string{spec.AxisFrame, spec.AxisFeature}):
		return append([]int{1, 1}, shape...)[len(shape):], true
	case len(shape) == n-1 && len(shape) >= 2:
		return append(slices.Clone(shape), 1), true
	case len(shape) > n && len(array.Squeezed(shape)) == n && axes[n-1] != spec.AxisFeature:
		return array.Squeezed(shape), true
	case len(shape) > n && axes[n-1] == spec.AxisFeature:
		fitted := slices.Clone(shape[:n])
		for _, size := range shape[n:] {
			fitted[n-1] *= size
		}
		return fitted, true
	}
	return nil, false
}
