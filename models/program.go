package models

import (
	"context"
	"errors"
)

// Program is a Model that runs outside this process. Its trials get a log, wait for what they
// need, and are reused only while the files that they read are unchanged.
type Program interface {
	Model
	// Program returns the command line.
	Program() []string
	Needs() Needs
}

// Needs says what one trial takes up while it runs. The zero value is one core.
type Needs struct {
	Cores, GPUs int
	// AtOnce, unless 0, is how many such trials a machine has room for, as on one graphics card.
	AtOnce int
}

// ErrCutShort is returned, wrapped, for work that was stopped from outside, as by a time limit.
// The trial fails but keeps its checkpoint, so that the next run goes on from there.
var ErrCutShort = errors.New("cut short")

// OnePass is a Classifier that answers as it trains, and so must be shown the questions first.
// Experiments call FitFor in place of Fit.
type OnePass interface {
	Classifier
	// FitFor is like Fit, but its predictors need only answer for the exam's sets.
	FitFor(ctx context.Context, env Env, train Samples, labels []int, classes int, exam Exam) (Predictor, error)
}

// Exam is what a trained classifier will be asked. It holds no labels.
type Exam struct {
	Sets []Samples
	// Match says that the samples will be compared, by a [Matcher], and not labelled.
	Match bool
	// EveryEpoch says that the predictor of each epoch will be asked too.
	EveryEpoch bool
}
