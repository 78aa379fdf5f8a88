// Package steps changes each sample's frames after they are read, and before they take a form.
//
// A step is a struct of options, tagged as a model's are, that is a [Transform] or a [Learner].
// Once it is registered, a dataset can list it under steps, and its options join the keys of the cache and
// of the records. A step never changes its options or its input, and serves many samples at once.
// Package steptest checks all that. The steps that come before a clip is numbers are in package pictures.
package steps

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/pictures"
	"repro/datasets/spec"
	"repro/internal/strictyaml"
)

// Step is a pointer to a struct of options. It may have a method Validate() error.
type Step = spec.Step

// Transform is a step that needs nothing but the frames at hand.
type Transform interface {
	// Apply takes one view of one sample, with a frame in each row. NaN marks a missing value.
	// It may return its input, and it must return at least one frame.
	Apply(frames *mat.Dense) (*mat.Dense, error)
}

// Learner is a step that is fitted anew on the training samples of each split, for each view.
// It keeps the number of frames and of features.
type Learner interface {
	// NewFit starts to learn about one view.
	NewFit() Fit
	// ApplyLearned is like [Transform.Apply]. What was learned may come from a saved model, so its length needs checking.
	ApplyLearned(learned []float64, frames *mat.Dense) (*mat.Dense, error)
}

// Fit sees the training samples one at a time, so that they need not fit in memory together.
type Fit interface {
	Add(frames *mat.Dense) error
	// Learned returns at least one number, all finite. They are cached, and saved with a model.
	Learned() ([]float64, error)
}

// Sourced is a step that depends on files, such as a network's weights, or on another program.
type Sourced interface {
	// Resolve is called once, on a copy of the step, which may keep what it finds in unexported fields.
	// find gives the path of a file that the options name, and makes its content part of every key.
	// The version, such as that of a program which the step runs, joins the keys too.
	Resolve(ctx context.Context, find func(name string) (path string, err error)) (version string, err error)
}

// Type is a kind of step: the Name that experiment files call it by, a Summary of one line,
// and a function New that returns a pointer to an options struct with the defaults.
type Type = strictyaml.Kind[Step]

// Register makes a type available to experiment files. It panics if the name is taken.
func Register(t Type) { spec.StepKinds.Register(t) }

// Types returns the registered types, sorted by name.
func Types() []Type { return spec.StepKinds.Kinds() }

func init() {
	for _, t := range []Type{
		{Name: "root", Summary: "Subtracts one joint from all, in each frame", New: func() Step { return &Root{Joint: 1, Size: 3} }},
		{Name: "scale", Summary: "Divides a skeleton by the mean length of one bone", New: func() Step { return &Scale{Size: 3} }},
		{Name: "rotate", Summary: "Turns a skeleton to the axes of its own body", New: func() Step { return &Rotate{} }},
		{Name: "velocity", Summary: "Takes the change from each frame to the next", New: func() Step { return &Velocity{} }},
		{Name: "resample", Summary: "Interpolates a sequence to a number of frames", New: func() Step { return &Resample{} }},
		{Name: "fill_missing", Summary: "Interpolates NaN values and frames of zeros", New: func() Step { return &FillMissing{} }},
		{Name: "unit_length", Summary: "Scales each frame, or vector, to length 1", New: func() Step { return &UnitLength{} }},
		{Name: "standardize", Summary: "Gives each feature mean 0 and variance 1 on the training frames", New: func() Step { return &Standardize{} }},
		{Name: "faces", Summary: "Finds one face in each frame with YuNet, and aligns it to a template", New: func() Step { return pictures.NewFaces() }},
		{Name: "onnx", Summary: "Describes each picture by a layer of a network, in ONNX Runtime", New: func() Step { return pictures.NewONNX() }},
		{Name: "command", Summary: "Describes each picture by a program of your own", New: func() Step { return pictures.NewCommand() }},
		{Name: "hog", Summary: "Describes each picture by histograms of oriented gradients", New: func() Step { return pictures.NewHOG() }},
		{Name: "lbp", Summary: "Describes each picture by histograms of local binary patterns", New: func() Step { return pictures.NewLBP() }},
	} {
		Register(t)
	}
}
