package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"repro/datasets"
	"repro/experiments"
	"repro/internal/metrics"
	"repro/internal/strictyaml"
	"repro/models"
	"repro/runner/record"
)

// column is one dataset of an experiment, opened and split.
type column struct {
	experiments.Dataset
	// data is nil if the dataset is optional and absent; missing then says how to get it.
	data    *datasets.Dataset
	missing error
	splits  []datasets.Split
}

// Open reads one of an experiment's datasets, after downloading it if that is needed and allowed.
func Open(ctx context.Context, e *experiments.Experiment, d experiments.Dataset, options Options) (*datasets.Dataset, error) {
	env, err := options.dataEnv(e)
	if err != nil {
		return nil, err
	}
	data, err := datasets.Open(ctx, d.Spec, env)
	if missing, ok := errors.AsType[*datasets.MissingError](err); !ok || !missing.Fetchable || !options.Fetch {
		return data, err
	}
	if err := Fetch(ctx, e, d, options); err != nil {
		return nil, err
	}
	return datasets.Open(ctx, d.Spec, env)
}

// Fetch downloads one of an experiment's datasets, unless it is there already.
func Fetch(ctx context.Context, e *experiments.Experiment, d experiments.Dataset, options Options) error {
	options = options.withDefaults()
	env, err := options.dataEnv(e)
	if err != nil {
		return err
	}
	return datasets.Fetch(ctx, d.Spec, env, func(done, total int64) { options.Progress.Download(d.Name, done, total) })
}

func (p *Plan) openColumn(ctx context.Context, d experiments.Dataset) (*column, error) {
	data, err := Open(ctx, p.Experiment, d, p.Options)
	if d.Optional && errors.As(err, new(*datasets.MissingError)) {
		return &column{Dataset: d, missing: err}, nil
	}
	if err != nil {
		return nil, d.Place.Blame(err)
	}
	splits, err := data.Splits(p.Experiment.Seed)
	return &column{Dataset: d, data: data, splits: splits}, d.Place.Blame(err)
}

func (c *column) describe() record.Dataset {
	d := record.Dataset{
		Name: c.Name, Label: c.Label, Params: recordParams(c.Params), Spec: toJSON(c.Spec),
		Task: c.Spec.Task(), Metrics: c.Metrics, Tests: c.Spec.Tests(),
	}
	if c.data == nil {
		d.Missing = c.missing.Error()
		return d
	}
	d.Hash, d.Samples, d.Dropped, d.Classes = c.data.Hash(), c.data.Len(), c.data.Dropped(), c.data.Classes()
	d.Resampled, d.Synthetic, d.NotComparable, d.Notes = c.data.Resampled(), c.data.Synthetic(), c.data.NotComparable(), c.data.Notes()
	var trained, tested float64
	for _, split := range c.splits {
		d.Splits = append(d.Splits, split.Hash)
		trained += float64(len(split.Train))
		tested += float64(len(split.Tests[0].Samples))
	}
	for _, test := range c.splits[0].Tests {
		d.TestSizes = append(d.TestSizes, len(test.Samples))
	}
	if d.Task == metrics.ClusteringTask {
		trained = float64(d.Samples*len(c.splits)) - tested // the samples left out
	}
	if d.Resampled && trained > 0 {
		d.Overlap = tested / trained
	}
	return d
}

// suit returns the form in which the column feeds a model, or an error that is [models.ErrUnsuitable].
func (c *column) suit(model models.Model) (models.Form, error) {
	var able bool
	task := c.Spec.Task()
	switch task {
	case metrics.ClassificationTask:
		_, able = model.(models.Classifier)
	case metrics.ClusteringTask:
		_, able = model.(models.Clusterer)
	case metrics.VerificationTask:
		verifier, ok := model.(models.Verifier)
		able = ok && verifier.Verifies()
	}
	if !able {
		return "", unsuitable("not a method for " + task)
	}
	if c.data == nil {
		return "", nil
	}
	var reasons []string
	for _, form := range model.Accepts() {
		err := c.data.Offers(datasets.Form(form))
		if err == nil {
			return form, nil
		}
		reasons = append(reasons, fmt.Sprintf("%s input (%v)", form, err))
	}
	return "", unsuitable("needs " + strings.Join(reasons, " or "))
}

// unsuitable is the reason for skipping a pairing.
type unsuitable string

func (u unsuitable) Error() string { return string(u) }
func (unsuitable) Unwrap() error   { return models.ErrUnsuitable }

// shape describes the input of the column's first split.
func (c *column) shape(form models.Form) models.Shape {
	shape := models.Shape{Form: form, Samples: len(c.splits[0].Tests[0].Samples), Classes: len(c.data.Classes())}
	if c.Spec.Task() != metrics.ClusteringTask {
		shape.Samples = c.data.TrainSize(c.splits[0])
	}
	for _, view := range c.data.Shape(datasets.Form(form)) {
		shape.Views = append(shape.Views, models.ViewShape(view))
	}
	return shape
}

func recordParams(params []experiments.Param) []record.Param {
	var converted []record.Param
	for _, param := range params {
		converted = append(converted, record.Param(param))
	}
	return converted
}

// toJSON writes options under their YAML keys, sorted, so that equal options give equal text.
func toJSON(options any) json.RawMessage {
	text, err := json.Marshal(strictyaml.Plain(options))
	if err != nil {
		panic(fmt.Sprintf("runner: the options %T cannot be hashed: %v", options, err))
	}
	return text
}
