// Package samples describes the matrices that pass from datasets to models. It holds no labels,
// so a model that is given [Samples] learns nothing else about them.
package samples

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// Form says how one view of one sample is written as a matrix.
type Form string

// The forms of a sample with d features.
const (
	// Subspace is a d×q matrix with orthonormal columns: a point on Gr(q, d).
	Subspace Form = "subspace"
	// Covariance is a d×d positive semidefinite matrix. It may be singular. That of T frames is divided by T.
	Covariance Form = "covariance"
	// Moment is the d×d mean of xxᵀ over the frames x, without centring.
	Moment Form = "moment"
	// Vector is a d×1 matrix: the sample's plain features, or its mean frame.
	Vector Form = "vector"
	// Graph is an n×1 matrix: the sample's affinity to each of the n samples.
	Graph Form = "graph"
	// Frames is a T×d matrix with a frame in each row. T differs from sample to sample.
	Frames Form = "frames"
)

// Samples is a set of samples, each seen in one or more views.
// The matrices are shared between trials, so models must not change them.
type Samples struct {
	Form  Form
	Views []View
}

// View holds one matrix for each sample. All have the same size, but for the rows of [Frames].
type View struct {
	Name  string
	Items []*mat.Dense
	// Key identifies the content of Items, so that trials can share what they compute from it. Empty means unknown.
	Key string
	// Width is that of the pictures if the features are their grey levels, row by row, and else 0.
	Width int
}

// Fits reports a view that does not hold n matrices of the wanted size.
func (v View) Fits(form Form, want ViewShape, n int) error {
	if len(v.Items) != n {
		return fmt.Errorf("view %q has %d samples, but the first has %d", v.Name, len(v.Items), n)
	}
	if form == Frames && v.Width != want.Width {
		return fmt.Errorf("the pictures of view %q are %d wide, but were %d in training", v.Name, v.Width, want.Width)
	}
	for i, item := range v.Items {
		if item == nil {
			return fmt.Errorf("sample %d is nil", i+1)
		}
		if rows, cols := item.Dims(); rows != want.Rows && form != Frames || cols != want.Cols {
			return fmt.Errorf("sample %d is %d×%d, not %d×%d", i+1, rows, cols, want.Rows, want.Cols)
		}
	}
	return nil
}

// Len returns the number of samples.
func (s Samples) Len() int {
	if len(s.Views) == 0 {
		return 0
	}
	return len(s.Views[0].Items)
}

// Key identifies the content of all views, so that trials can share what they compute from it. It is empty if any view's is.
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

// ViewShape is the size of each matrix of a view. For [Frames], Rows is that of the longest.
type ViewShape struct {
	Name       string
	Rows, Cols int
	// Width is the view's.
	Width int
}

// Shape describes s, which must not be empty, as the input of a task with that many classes.
func (s Samples) Shape(classes int) Shape {
	shape := Shape{Form: s.Form, Samples: s.Len(), Classes: classes}
	for _, view := range s.Views {
		rows, cols := view.Items[0].Dims()
		for _, item := range view.Items {
			rows = max(rows, item.RawMatrix().Rows)
		}
		shape.Views = append(shape.Views, ViewShape{view.Name, rows, cols, view.Width})
	}
	return shape
}
