// Package input checks what a model is handed, so that a mistake is an error with a cause
// and never a panic deep inside a factorisation.
package input

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/strictyaml"
	"repro/models"
)

// Training checks the arguments of [models.Classifier.Fit], and the model's options against them.
func Training(ctx context.Context, model models.Model, train models.Samples, labels []int, classes int) error {
	if len(labels) != train.Len() {
		return fmt.Errorf("there are %d labels for %d samples", len(labels), train.Len())
	}
	for i, label := range labels {
		if label < 0 || label >= classes {
			return fmt.Errorf("sample %d has the label %d, outside 0 to %d", i+1, label, classes-1)
		}
	}
	return task(ctx, model, train, classes)
}

// Clustering checks the arguments of [models.Clusterer.Cluster], and the model's options against them.
func Clustering(ctx context.Context, model models.Model, samples models.Samples, clusters int) error {
	if clusters < 1 || clusters > samples.Len() {
		return fmt.Errorf("%d samples cannot form %d clusters", samples.Len(), clusters)
	}
	return task(ctx, model, samples, clusters)
}

// Like checks that samples have the form, views and sizes of those that a model was trained on.
func Like(ctx context.Context, trained models.Shape, samples models.Samples) error {
	if samples.Form != trained.Form || len(samples.Views) != len(trained.Views) {
		return fmt.Errorf("the model was trained on %d views of form %s, but got %d of form %s",
			len(trained.Views), trained.Form, len(samples.Views), samples.Form)
	}
	if samples.Len() == 0 {
		return errNoSamples
	}
	for v, view := range samples.Views {
		want := trained.Views[v]
		if view.Name != want.Name {
			return fmt.Errorf("view %d is %q, but was %q in training", v+1, view.Name, want.Name)
		}
		if err := view.Fits(samples.Form, want, samples.Len()); err != nil {
			return err
		}
		// Reading every entry can take longer than a trial whose other stages are shared.
		bad, err := models.Share(ctx, view.Key, "first sample that is not finite", func() (int, int64, error) {
			return slices.IndexFunc(view.Items, func(item *mat.Dense) bool { return !linalg.Finite(item) }), 0, nil
		})
		if err != nil {
			return err
		}
		if bad >= 0 {
			return fmt.Errorf("sample %d of view %d holds NaN or an infinity", bad+1, v+1)
		}
	}
	return ctx.Err()
}

// The cures for too many samples.
const (
	Subsample = "cluster a share of them with the protocol's subsample"
	TrainLess = "train on a smaller share, or cut fewer sub-clips"
)

// AtMost refuses a task with more samples than a method can handle, and says what to do about it.
func AtMost(limit int, shape models.Shape, cure string) error {
	if shape.Samples > limit {
		return fmt.Errorf("%w: %d samples are more than the limit of %d; %s", models.ErrUnsuitable, shape.Samples, limit, cure)
	}
	return nil
}

var errNoSamples = errors.New("there are no samples")

func task(ctx context.Context, model models.Model, samples models.Samples, classes int) error {
	if samples.Len() == 0 || slices.ContainsFunc(samples.Views, func(v models.View) bool { return len(v.Items) == 0 || v.Items[0] == nil }) {
		return errNoSamples
	}
	if !slices.Contains(model.Accepts(), samples.Form) {
		return fmt.Errorf("the model reads samples of form %v, not %s", model.Accepts(), samples.Form)
	}
	if err := strictyaml.Check(model); err != nil {
		return err
	}
	shape := samples.Shape(classes)
	if checker, ok := model.(models.Checker); ok {
		if err := checker.Check(shape); err != nil {
			return err
		}
	}
	return Like(ctx, shape, samples)
}
