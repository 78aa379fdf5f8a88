package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"repro/datasets"
	"repro/datasets/pictures"
	"repro/experiments"
	"repro/internal/metrics"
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
	// candidates holds the dataset under each setting of its tuned options, if it has any.
	candidates []*column
}

// Open reads one of an experiment's datasets, after downloading it if that is needed and allowed.
func Open(ctx context.Context, e *experiments.Experiment, d experiments.Dataset, options Options) (*datasets.Dataset, error) {
	env, err := options.dataEnv(e, d)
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

// Preview is [datasets.Preview] for one of an experiment's datasets.
func Preview(ctx context.Context, e *experiments.Experiment, d experiments.Dataset, options Options, clips, frames int) (pictures.Sheet, error) {
	env, err := options.dataEnv(e, d)
	if err != nil {
		return nil, err
	}
	return datasets.Preview(ctx, d.Spec, env, clips, frames)
}

// Fetch downloads one of an experiment's datasets, unless it is there already.
func Fetch(ctx context.Context, e *experiments.Experiment, d experiments.Dataset, options Options) error {
	options = options.withDefaults()
	env, err := options.dataEnv(e, d)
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
		return "", unsuitable(record.OtherTask + task)
	}
	var reasons []string
	for _, form := range model.Accepts() {
		if c.data == nil {
			return form, nil
		}
		err := c.data.Offers(form)
		if err == nil {
			return form, nil
		}
		reasons = append(reasons, fmt.Sprintf("%s input (%v)", form, err))
	}
	return "", unsuitable("needs " + strings.Join(reasons, " or "))
}

// checkFor reports samples that cannot take the form which a model asks for. The model may be nil.
func (c *column) checkFor(model *experiments.Model) error {
	if model == nil {
		return nil
	}
	for _, choice := range c.choicesFor(model) {
		if form, err := choice.column.suit(choice.Options); err == nil {
			if err := choice.column.data.Check(form); err != nil {
				return err
			}
		}
	}
	return nil
}

// unsuitable is the reason for skipping a pairing.
type unsuitable string

const errNotChosen unsuitable = "not among the dataset's `models`"

func (u unsuitable) Error() string { return string(u) }
func (unsuitable) Unwrap() error   { return models.ErrUnsuitable }

// shape describes the input of the column's first split.
func (c *column) shape(form models.Form) models.Shape {
	shape := models.Shape{Form: form, Samples: len(c.splits[0].Tests[0].Samples), Classes: len(c.data.Classes()), Views: c.data.Shape(form)}
	if c.Spec.Task() != metrics.ClusteringTask {
		shape.Samples = c.data.TrainSize(c.splits[0])
	}
	return shape
}
