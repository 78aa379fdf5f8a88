package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/array"
)

const (
	axisSample  = "sample"
	axisView    = "view"
	axisFrame   = "frame"
	axisFeature = "feature"

	holdsFrames     = "frames"
	holdsSubspace   = "subspace"
	holdsCovariance = "covariance"
	holdsVector     = "vector"
	holdsGraph      = "graph"
)

// axisOrder is the order into which every array is brought.
var axisOrder = []string{axisSample, axisView, axisFrame, axisFeature}

func (r Reading) holds() string {
	if r.Holds == "" && len(r.Axes) > 0 && !slices.Contains(r.axes(), axisFrame) {
		return holdsVector
	}
	return cmp.Or(r.Holds, holdsFrames)
}

// axes returns the axes, or their default. The rows of a covariance count as frames,
// and the columns of a graph as features.
func (r Reading) axes() []string {
	axes := make([]string, len(r.Axes))
	for i, axis := range r.Axes {
		axes[i] = strings.ToLower(axis)
	}
	switch first := slices.Index(axes, axisFeature); {
	case r.Holds == holdsGraph && len(axes) == 0:
		return []string{axisSample, axisFeature}
	case r.Holds == holdsSubspace && len(axes) == 0:
		return []string{axisFeature, axisFrame}
	case len(axes) == 0:
		return []string{axisFrame, axisFeature}
	case r.Holds == holdsCovariance && first >= 0 && !slices.Contains(axes, axisFrame):
		axes[first] = axisFrame
	case r.Holds == holdsGraph && first < 0:
		rows := slices.Index(axes, axisSample)
		if columns := slices.Index(axes[rows+1:], axisSample); columns >= 0 {
			axes[rows+1+columns] = axisFeature
		}
	}
	return axes
}

// bundles reports whether one file holds many samples.
func (r Reading) bundles() bool { return slices.Contains(r.axes(), axisSample) }

// splitsViews reports whether one file holds several views.
func (r Reading) splitsViews() bool {
	variable, _ := r.variablePattern()
	return len(r.Views) > 0 || slices.Contains(r.axes(), axisView) || variable != nil && slices.Contains(variable.Fields(), fieldView)
}

// grid holds a matrix of frames × features for each sample and view.
type grid [][]*mat.Dense

// arrange cuts a value into samples and views, as the axes say.
func arrange(v array.Value, axes []string) (grid, error) {
	switch {
	case v.Kind == array.Numeric:
		return arrangeNumbers(v.Array, axes)
	case v.Kind != array.List || len(v.Items) == 0 || len(axes) == 0:
		return nil, fmt.Errorf("it is %s, where an array of numbers belongs", v.Describe())
	case axes[0] == axisFrame || axes[0] == axisFeature:
		stacked, err := stack(v)
		if err != nil {
			return nil, err
		}
		return arrangeNumbers(stacked, axes)
	}
	var all grid
	for i, item := range outerItems(v) {
		inner, err := arrange(item, axes[1:])
		switch {
		case err != nil:
			return nil, fmt.Errorf("cell %d: %w", i+1, err)
		case i == 0 || axes[0] == axisSample:
			all = append(all, inner...)
		case len(inner) != len(all):
			return nil, fmt.Errorf("view %d has %s, but view 1 has %d; check the order of axes", i+1, count(len(inner), "sample"), len(all))
		default:
			for s := range all {
				all[s] = append(all[s], inner[s]...)
			}
		}
	}
	return all, nil
}

// squeezed returns a shape without its axes of length 1.
func squeezed(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
}

// outerItems splits a list along its first axis that is longer than 1.
func outerItems(v array.Value) []array.Value {
	shape := squeezed(v.Shape)
	if len(shape) < 2 {
		return v.Items
	}
	var items []array.Value
	for row := range slices.Chunk(v.Items, len(v.Items)/shape[0]) {
		items = append(items, array.NewList(shape[1:], row))
	}
	return items
}

// stack joins the equally shaped arrays of a list along a new first axis.
func stack(v array.Value) (array.Array, error) {
	if v.Kind == array.Numeric {
		return v.Array, nil
	}
	if v.Kind != array.List || len(v.Items) == 0 {
		return array.Array{}, fmt.Errorf("it is %s, where an array of numbers belongs", v.Describe())
	}
	items := outerItems(v)
	var all array.Array
	for i, item := range items {
		a, err := stack(item)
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
	if len(a.Data) == 0 {
		return nil, errors.New("the array is empty")
	}
	shape, ok := fitShape(a.Shape, axes)
	if !ok {
		return nil, fmt.Errorf("the array is %s, which does not fit axes: [%s]", array.FormatShape(a.Shape), strings.Join(axes, ", "))
	}
	var order []int
	sizes := []int{1, 1, 1, 1}
	for k, kind := range axisOrder {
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
		return nil, len(squeezed(shape)) == 0
	case len(shape) < 2 && slices.Equal(axes, []string{axisFrame, axisFeature}):
		return append([]int{1, 1}, shape...)[len(shape):], true
	case len(shape) == n-1 && len(shape) >= 2:
		return append(slices.Clone(shape), 1), true
	case len(shape) > n && len(squeezed(shape)) == n && axes[n-1] != axisFeature:
		return squeezed(shape), true
	case len(shape) > n && axes[n-1] == axisFeature:
		fitted := slices.Clone(shape[:n])
		for _, size := range shape[n:] {
			fitted[n-1] *= size
		}
		return fitted, true
	}
	return nil, false
}

// columnView is a view made of some of the columns, counted from 0.
type columnView struct {
	Name    string
	Columns []int
}

// columnViews parses views, and orders them by their columns.
func (r Reading) columnViews() ([]columnView, error) {
	const most = 1 << 22
	var views []columnView
	for _, name := range sortedKeys(r.Views) {
		view := columnView{Name: name}
		for span := range strings.SplitSeq(strings.ReplaceAll(r.Views[name], "–", "-"), ",") {
			from, to, isRange := strings.Cut(span, "-")
			if !isRange {
				to = from
			}
			first, err1 := strconv.Atoi(strings.TrimSpace(from))
			last, err2 := strconv.Atoi(strings.TrimSpace(to))
			if err1 != nil || err2 != nil || first < 1 || last < first || last > most-len(view.Columns) {
				return nil, fmt.Errorf("views: %s is %q, but must be columns counted from 1, such as 1-9 or '1-3,7'", name, r.Views[name])
			}
			for column := first; column <= last; column++ {
				view.Columns = append(view.Columns, column-1)
			}
		}
		views = append(views, view)
	}
	slices.SortStableFunc(views, func(a, b columnView) int { return slices.Compare(a.Columns, b.Columns) })
	return views, nil
}

func (v columnView) of(m *mat.Dense) (*mat.Dense, error) {
	rows, cols := m.Dims()
	if last := slices.Max(v.Columns); last >= cols {
		return nil, fmt.Errorf("the view %s ends at column %d, but there are only %d; check views and axes", v.Name, last+1, cols)
	}
	data := make([]float64, 0, rows*len(v.Columns))
	for i := range rows {
		row := m.RawRowView(i)
		for _, j := range v.Columns {
			data = append(data, row[j])
		}
	}
	return mat.NewDense(rows, len(v.Columns), data), nil
}
