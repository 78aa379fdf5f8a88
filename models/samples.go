package models

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// Form says how one view of one sample is written as a matrix.
type Form string

// The forms of a sample with d features.
const (
	// Subspace is a d×q matrix with orthonormal columns: a point on Gr(q, d).
	Subspace Form = "subspace"
	// Covariance is a d×d positive semidefinite matrix. It may be singular.
	Covariance Form = "covariance"
	// Moment is the d×d mean of xxᵀ over the frames x, without centring.
	Moment Form = "moment"
	// Vector is a d×1 matrix: the sample's plain features, or its mean frame.
	Vector Form = "vector"
	// Graph is an n×1 matrix: the sample's affinity to each of the n samples.
	Graph Form = "graph"
)

// Samples is a set of samples, each seen in one or more views.
// The matrices are shared between trials, so models must not change them.
type Samples struct {
	Form  Form
	Views []View
}

// View holds one matrix for each sample. All have the same size.
type View struct {
	Name  string
	Items []*mat.Dense
	// Key identifies the content of Items, for [Share]. Empty means unknown.
	Key string
}

// Subspaces wraps orthonormal bases as single-view samples.
func Subspaces(bases []*mat.Dense) Samples {
	return Samples{Form: Subspace, Views: []View{{Items: bases}}}
}

// Len returns the number of samples.
func (s Samples) Len() int {
	if len(s.Views) == 0 {
		return 0
	}
	return len(s.Views[0].Items)
}

// Key identifies the content of all views, for [Share]. It is empty if any view's is.
func (s Samples) Key() string {
	keys := make([]string, len(s.Views))
	for i, view := range s.Views {
		if view.Key == "" {
			return ""
		}
		keys[i] = view.Key
	}
	return strings.Join(keys, "+")
}

// Shape describes a trial's training samples without holding them.
type Shape struct {
	Form    Form
	Samples int
	Classes int
	Views   []ViewShape
}

// ViewShape is the size of each matrix of a view.
type ViewShape struct {
	Name       string
	Rows, Cols int
}

// Shape describes s, which must not be empty, as the input of a task with that many classes.
func (s Samples) Shape(classes int) Shape {
	shape := Shape{Form: s.Form, Samples: s.Len(), Classes: classes}
	for _, view := range s.Views {
		rows, cols := view.Items[0].Dims()
		shape.Views = append(shape.Views, ViewShape{view.Name, rows, cols})
	}
	return shape
}

// OneView is the option of models that read a single view. Embed it with `yaml:",inline"`.
type OneView struct {
	View string `yaml:"view" doc:"The view to read. Default: the first."`
}

// Pick returns the chosen view.
func (o OneView) Pick(s Samples) (View, error) {
	return pickView(o.View, s.Views, func(v View) string { return v.Name })
}

// PickShape returns the size of the chosen view.
func (o OneView) PickShape(s Shape) (ViewShape, error) {
	return pickView(o.View, s.Views, func(v ViewShape) string { return v.Name })
}

// Check reports a view that the data lacks.
func (o OneView) Check(s Shape) error {
	_, err := o.PickShape(s)
	return err
}

func pickView[V any](want string, views []V, nameOf func(V) string) (view V, err error) {
	names := make([]string, len(views))
	for i, v := range views {
		names[i] = nameOf(v)
	}
	index := slices.IndexFunc(names, func(name string) bool { return want == "" || name == want })
	if index < 0 {
		return view, fmt.Errorf("the data has no view %q; its views are %q", want, names)
	}
	return views[index], nil
}
