// Package models defines what a method must do to be a row of a table, and keeps
// the registry that experiment files name methods by.
//
// A model is a struct of options that implements [Classifier] or [Clusterer]. It sees
// matrices and training labels: never files, test labels or scores. Its fields are the
// keys of the experiment file, described by struct tags:
//
//	yaml:"rate"      the key
//	doc:"..."        one sentence, shown by `repro list` and in the JSON Schema
//	enum:"a,b"       the allowed values of a string
//	min:"1" max:"9"  inclusive bounds of a number, or of each number in a list
//	above:"0"        an exclusive lower bound
//
// Models never change their options, so one value may serve many trials at once.
package models

import (
	"context"
	"errors"
	"io"

	"gonum.org/v1/gonum/mat"
)

// Model is a method with its options set.
type Model interface {
	// Accepts lists the forms of sample that the model works on, the preferred one first.
	Accepts() []Form
}

// Classifier learns from labelled samples.
type Classifier interface {
	Model
	// Fit trains on samples whose labels are in [0, classes). It returns promptly,
	// with the context's error, once ctx is done.
	Fit(ctx context.Context, env Env, train Samples, labels []int, classes int) (Predictor, error)
}

// Clusterer groups unlabelled samples.
type Clusterer interface {
	Model
	// Cluster returns a non-negative group number for each sample, aiming at the given
	// number of groups. It returns promptly, with the context's error, once ctx is done.
	Cluster(ctx context.Context, env Env, samples Samples, clusters int) ([]int, error)
}

// Predictor is a trained classifier.
type Predictor interface {
	// Predict returns a label for each sample.
	Predict(ctx context.Context, samples Samples) ([]int, error)
}

// Verifier is a Classifier that can also take part in the verification protocol.
type Verifier interface {
	Classifier
	// Verifies reports whether the predictors that Fit returns are Matchers.
	Verifies() bool
}

// Matcher is a Predictor that can compare samples of classes that it never saw.
type Matcher interface {
	// Match returns the n×n similarities of the samples; larger is more alike.
	Match(ctx context.Context, samples Samples) (*mat.Dense, error)
}

// Embedder is a Predictor that maps samples to vectors.
type Embedder interface {
	// Embed returns one row for each sample.
	Embed(ctx context.Context, samples Samples) (*mat.Dense, error)
}

// Saver is a Predictor that its type's [Type.Load] can read back.
type Saver interface {
	Save(w io.Writer) error
}

// Validator is a Model whose options constrain each other beyond what tags can say.
// If an error starts with a key, as in "dims: must be even", the user is shown the line of that key.
type Validator interface {
	Validate() error
}

// ErrUnsuitable is returned, wrapped, by Check for data that the method cannot take
// whatever its options, such as too many samples. The pairing is then skipped.
var ErrUnsuitable = errors.New("unsuitable data")

// Checker is a Model whose options must fit the data. Check runs before any trial does,
// and any error but [ErrUnsuitable] ends the run.
type Checker interface {
	Check(shape Shape) error
}

// Sizer is a Model that can estimate, in bytes, the memory that a trial needs beyond its samples.
type Sizer interface {
	Memory(shape Shape) int64
}

// Describer is a Model that can say what it would be on some data, as a network lists its layers.
type Describer interface {
	// Describe returns lines for `repro plan` to print. It is called only if Check has passed.
	Describe(shape Shape) []string
}

// Seedless is a Model that may draw no random numbers. If so, repeats of one split run it only once.
type Seedless interface {
	// Deterministic reports whether the answers are the same for every [Env.Seed].
	Deterministic() bool
}

// Sourced is a Model whose behaviour depends on files, such as a script.
type Sourced interface {
	// Resolve makes the model's relative paths start at dir, the experiment file's folder,
	// and returns a digest of the files' content, which joins the key of its records.
	Resolve(dir string) (digest string, err error)
}
