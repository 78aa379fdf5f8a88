// Package command runs a method written in any language as a model.
//
// The program gets one more argument, a private folder. It reads task.json, train.npz and test.npz
// there, may report its epochs as it goes, and writes output.npy. docs/models/custom.md describes those files.
package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"gonum.org/v1/gonum/mat"

	"repro/internal/metrics"
	"repro/internal/reads"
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
	Run      []string       `yaml:"run" doc:"The program and its arguments, as a list. It starts in the experiment file's folder, without a shell."`
	Input    string         `yaml:"input" enum:"subspace,covariance,moment,vector,graph,frames" doc:"The form of the samples that the program gets."`
	Params   map[string]any `yaml:"params" doc:"Options for the program, passed on in task.json."`
	Sources  []string       `yaml:"sources" doc:"Files and folders whose change makes the trials run again. What Python reads is found without this."`
	Seedless bool           `yaml:"deterministic,omitempty" doc:"The program draws no random numbers, so repeats of one split need run it only once."`
	Cores    int            `yaml:"cores,omitempty" min:"0" doc:"The cores that one run of the program uses. Default: one."`
	GPUs     int            `yaml:"gpus,omitempty" min:"0" doc:"The graphics cards to ask Slurm for."`
	AtOnce   int            `yaml:"at_once,omitempty" min:"0" key:"-" doc:"The most runs at once on one machine. Default: 1 with gpus, and else as many as there are cores for."`
	Timeout  time.Duration  `yaml:"timeout" key:"-" doc:"The time after which the program is killed."`

	// named is set by Resolve.
	named reads.Named
}

// New returns the defaults, to which Run must be added.
func New(run ...string) *Command {
	return &Command{Run: run, Input: string(models.Subspace), Timeout: time.Hour}
}

// Accepts implements [models.Model].
func (c *Command) Accepts() []models.Form { return []models.Form{models.Form(c.Input)} }

// Verifies implements [models.Verifier].
func (*Command) Verifies() bool { return true }

// Deterministic implements [models.Seedless].
func (c *Command) Deterministic() bool { return c.Seedless }

// WantsOrigins implements [models.Curious].
func (*Command) WantsOrigins() bool { return true }

// Program implements [models.Program].
func (c *Command) Program() []string { return c.Run }

// Needs implements [models.Program].
func (c *Command) Needs() models.Needs {
	needs := models.Needs{Cores: c.Cores, GPUs: c.GPUs, AtOnce: c.AtOnce}
	if c.GPUs > 0 && c.AtOnce == 0 {
		needs.AtOnce = 1
	}
	return needs
}

// Resolve implements [models.Sourced]. The digest covers each item of Run that is a file, and all of Sources.
func (c *Command) Resolve(dir string) (digest string, err error) {
	c.named, err = reads.Name(dir, c.Run, c.Sources)
	return c.named.Digest(), err
}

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
	_, err := c.executable()
	return err
}

// FitFor implements [models.OnePass]. It runs the program once, on all the exam's sets together.
func (c *Command) FitFor(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int, exam models.Exam) (models.Predictor, error) {
	if err := input.Training(ctx, c, train, labels, classes); err != nil {
		return nil, err
	}
	t := &task{command: c, env: env, kind: metrics.ClassificationTask, shape: train.Shape(classes), train: train, labels: labels, exam: exam}
	if exam.Match {
		t.kind = metrics.VerificationTask
	}
	return t.run(ctx)
}

// Fit implements [models.Classifier]. It only keeps the samples, since the program trains and
// answers in one run. That happens for each call of Predict or Match.
func (c *Command) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	if err := input.Training(ctx, c, train, labels, classes); err != nil {
		return nil, err
	}
	return untrained(func(ctx context.Context, exam models.Exam) (models.Predictor, error) {
		return c.FitFor(ctx, env, train, labels, classes, exam)
	}), nil
}

// untrained is a predictor that trains when it is asked something.
type untrained func(context.Context, models.Exam) (models.Predictor, error)

func (fit untrained) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	trained, err := fit(ctx, models.Exam{Sets: []models.Samples{samples}})
	if err != nil {
		return nil, err
	}
	return trained.Predict(ctx, samples)
}

func (fit untrained) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	trained, err := fit(ctx, models.Exam{Sets: []models.Samples{samples}, Match: true})
	if err != nil {
		return nil, err
	}
	return trained.(models.Matcher).Match(ctx, samples)
}

// Cluster implements [models.Clusterer].
func (c *Command) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	if err := input.Clustering(ctx, c, samples, clusters); err != nil {
		return nil, err
	}
	t := &task{command: c, env: env, kind: metrics.ClusteringTask, shape: samples.Shape(clusters), exam: models.Exam{Sets: []models.Samples{samples}}}
	groups, err := t.run(ctx)
	if err != nil {
		return nil, err
	}
	return groups.Predict(ctx, samples)
}
