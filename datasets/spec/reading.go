package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/samples"
)

// What an axis of an array may count.
const (
	AxisSample  = "sample"
	AxisView    = "view"
	AxisFrame   = "frame"
	AxisFeature = "feature"
)

// What the files may hold for each sample.
const (
	HoldsFrames     = "frames"
	HoldsSubspace   = "subspace"
	HoldsCovariance = "covariance"
	HoldsMoment     = "moment"
	HoldsVector     = "vector"
	HoldsGraph      = "graph"
)

// IsSquare reports whether files that hold this have a symmetric matrix for each sample.
func IsSquare(holds string) bool { return holds == HoldsCovariance || holds == HoldsMoment }

// AxisOrder is the order into which every array is brought.
var AxisOrder = []string{AxisSample, AxisView, AxisFrame, AxisFeature}

// Content returns holds, or its default.
func (r Reading) Content() string {
	if r.Holds == "" && len(r.Axes) > 0 && !slices.Contains(r.AxisKinds(), AxisFrame) {
		return HoldsVector
	}
	return cmp.Or(r.Holds, HoldsFrames)
}

// AxisKinds returns the axes, or their default. The rows of a covariance count as frames,
// and the columns of a graph as features.
func (r Reading) AxisKinds() []string {
	axes := make([]string, len(r.Axes))
	for i, axis := range r.Axes {
		axes[i] = strings.ToLower(axis)
	}
	switch first := slices.Index(axes, AxisFeature); {
	case r.Holds == HoldsGraph && len(axes) == 0:
		return []string{AxisSample, AxisFeature}
	case r.Holds == HoldsSubspace && len(axes) == 0:
		return []string{AxisFeature, AxisFrame}
	case len(axes) == 0:
		return []string{AxisFrame, AxisFeature}
	case IsSquare(r.Holds) && first >= 0 && !slices.Contains(axes, AxisFrame):
		axes[first] = AxisFrame
	case r.Holds == HoldsGraph && first < 0:
		rows := slices.Index(axes, AxisSample)
		if columns := slices.Index(axes[rows+1:], AxisSample); columns >= 0 {
			axes[rows+1+columns] = AxisFeature
		}
	}
	return axes
}

// FormatText is the one value of the key format.
const FormatText = "text"

// Extension returns the extension that picks a file's reader: its own, unless format says otherwise.
func (r Reading) Extension(name string) string {
	if r.Format == FormatText {
		return ".txt"
	}
	return filetype.Extension(name)
}

// Reads reports whether a file has a reader.
func (r Reading) Reads(name string) bool { return filetype.Readable(r.Extension(name)) }

// HoldsMany reports whether one file holds many samples.
func (r Reading) HoldsMany() bool {
	return slices.Contains(r.AxisKinds(), AxisSample) || r.Cut != Cut{}
}

// SplitsViews reports whether one file holds several views.
func (r Reading) SplitsViews() bool {
	variable, _ := r.VariablePattern()
	return len(r.Views) > 0 || slices.Contains(r.AxisKinds(), AxisView) || variable != nil && slices.Contains(variable.Fields(), FieldView)
}

// VariablePattern returns nil if variable is a plain name.
func (r Reading) VariablePattern() (*pattern.Pattern, error) {
	if !strings.ContainsAny(r.Variable, "{}*") {
		return nil, nil
	}
	return pattern.Parse(r.Variable)
}

// offered lists the forms that each kind of file can give.
var offered = map[string][]samples.Form{
	HoldsFrames:     {samples.Subspace, samples.Covariance, samples.Moment, samples.Vector, samples.Frames},
	HoldsCovariance: {samples.Subspace, samples.Covariance},
	HoldsMoment:     {samples.Moment, samples.Subspace},
	HoldsSubspace:   {samples.Subspace},
	HoldsVector:     {samples.Vector},
	HoldsGraph:      {samples.Graph},
}

// Forms lists the forms that the files can give, the usual one first.
func (r Reading) Forms() []samples.Form { return slices.Clone(offered[r.Content()]) }

// Offers reports whether the files can give a form.
func (r Reading) Offers(form samples.Form) bool { return slices.Contains(offered[r.Content()], form) }

// CheckForm says why the files cannot give a form, if they cannot.
func (r Reading) CheckForm(form samples.Form) error {
	if r.Offers(form) {
		return nil
	}
	if r.Content() == HoldsFrames {
		return fmt.Errorf("the files hold frames, not a %s", form)
	}
	return fmt.Errorf("the files hold a %s for each sample, from which no %s can be made", r.Content(), form)
}
