// Package command runs a method written in any language as a model.
//
// The program gets one more argument, a private folder. It reads task.json, train.npz and
// test.npz there, and writes output.npy. docs/models/custom.md describes those files.
package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/models/internal/input"
)

// Types returns command.
func Types() []models.Type {
	return []models.Type{{
		Name:    "command",
		Summary: "Your own method in any language: a program that reads NPZ files and writes its predictions",
		New:     func() models.Model { return New() },
	}}
}

// Command is a program that classifies, clusters or compares samples.
type Command struct {
	Run     []string       `yaml:"run" doc:"The program and its arguments, as a list. It starts in the experiment file's folder, without a shell."`
	Input   string         `yaml:"input" enum:"subspace,covariance,moment,vector,graph" doc:"The form of the samples that the program gets."`
	Params  map[string]any `yaml:"params" doc:"Options for the program, passed on in task.json."`
	Sources []string       `yaml:"sources" doc:"Files and folders, besides the arguments, whose change makes the trials run again."`
	Timeout time.Duration  `yaml:"timeout" doc:"The time after which the program is killed."`

	// Set by Resolve.
	dir    string
	hashes []fileHash
}

// New returns the defaults, to which Run must be added.
func New(run ...string) *Command {
	return &Command{Run: run, Input: string(models.Subspace), Timeout: time.Hour}
}

// Accepts implements [models.Model].
func (c *Command) Accepts() []models.Form { return []models.Form{models.Form(c.Input)} }

// Verifies implements [models.Verifier].
func (*Command) Verifies() bool { return true }

// Validate implements [models.Validator].
func (c *Command) Validate() error {
	if len(c.Run) == 0 || c.Run[0] == "" {
		return errors.New("run: name the program and its arguments, as in [python3, method.py]")
	}
	if _, err := json.Marshal(c.Params); err != nil {
		return fmt.Errorf("params: they must be expressible in JSON: %w", err)
	}
	return nil
}

// Check implements [models.Checker]. It reports a program that is not installed.
func (c *Command) Check(models.Shape) error {
	if err := c.Validate(); err != nil {
		return err
	}
	_, err := c.program()
	return err
}

// Fit implements [models.Classifier]. It only keeps the samples: the program trains and
// predicts in one run, for each call of Predict or Match.
func (c *Command) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	if err := input.Training(ctx, c, train, labels, classes); err != nil {
		return nil, err
	}
	return &job{command: c, env: env, shape: train.Shape(classes), train: train, labels: labels}, nil
}

// Cluster implements [models.Clusterer].
func (c *Command) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	if err := input.Clustering(ctx, c, samples, clusters); err != nil {
		return nil, err
	}
	j := &job{command: c, env: env, shape: samples.Shape(clusters)}
	output, err := j.run(ctx, "clustering", samples, samples.Len())
	if err != nil {
		return nil, err
	}
	// A program may number its clusters from 1, or find more of them than asked for.
	return wholeNumbers(output, samples.Len())
}

// job is the part of a program's input that is known before the test samples are.
type job struct {
	command *Command
	env     models.Env
	shape   models.Shape
	train   models.Samples
	labels  []int
}

func (j *job) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	output, err := j.run(ctx, "classification", samples, samples.Len())
	if err != nil {
		return nil, err
	}
	return wholeNumbers(output, j.shape.Classes-1)
}

func (j *job) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	n := samples.Len()
	output, err := j.run(ctx, "verification", samples, n, n)
	if err != nil {
		return nil, err
	}
	return mat.NewDense(n, n, output), nil
}
