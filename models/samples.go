package models

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/samples"
)

// The types in which a model gets its samples. Package [samples] describes them in full.
type (
	// Form says how one view of one sample is written as a matrix.
	Form = samples.Form
	// Samples is a set of samples: a Form, and Views. Its matrices are shared, so models must not change them.
	Samples = samples.Samples
	// View has a Name, a matrix for each sample in Items, and a Key that identifies them for [Share].
	View = samples.View
	// Shape describes a trial's training samples without holding them: Form, Samples, Classes and Views.
	Shape = samples.Shape
	// ViewShape has a view's Name, and the Rows and Cols of each of its matrices.
	ViewShape = samples.ViewShape
)

// The forms of a sample with d features.
const (
	Subspace   = samples.Subspace   // d×q, with orthonormal columns
	Covariance = samples.Covariance // d×d, positive semidefinite
	Moment     = samples.Moment     // d×d: the mean of xxᵀ over the frames x
	Vector     = samples.Vector     // d×1: the features, or the mean frame
	Graph      = samples.Graph      // n×1: the affinity to each of the n samples
	Frames     = samples.Frames     // T×d: a frame in each row, where T differs from sample to sample
)

// Subspaces wraps orthonormal bases as single-view samples.
func Subspaces(bases []*mat.Dense) Samples {
	return Samples{Form: Subspace, Views: []View{{Items: bases}}}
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
