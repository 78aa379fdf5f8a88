package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/experiments"
	"repro/internal/linalg"
	"repro/internal/metrics"
	"repro/internal/seed"
	"repro/models"
	"repro/runner/internal/feed"
)

// unusable is the merit of a candidate that failed. It is finite so that a checkpoint can hold it.
const unusable = -math.MaxFloat64

// tune returns the best candidate, or the first of equals, without looking at test labels.
// A candidate that fails, as too large a rate does, is passed over with a note.
func (a *attempt) tune(ctx context.Context) (models.Model, error) {
	candidates := a.model.Candidates
	if len(candidates) == 0 {
		return a.model.Options, nil
	}
	state := &a.checkpoint.state
	for _, candidate := range candidates[len(state.Merits):] {
		merit, err := a.merit(ctx, candidate)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil && isTransient(candidate, err) {
			return nil, fmt.Errorf("tuning, with %s: %w", candidate, err)
		}
		if err != nil {
			merit = unusable
			state.Rejected = append(state.Rejected, fmt.Sprintf("tune passed over %s: %v", candidate, err))
		}
		a.checkpoint.finishCandidate(merit)
	}
	best := slices.Index(state.Merits, slices.Max(state.Merits))
	if state.Merits[best] == unusable {
		return nil, errors.New("every candidate failed; " + state.Rejected[0])
	}
	a.record.Tuned, a.record.Notes = toJSON(settingsOf(candidates[best])), slices.Clone(state.Rejected)
	return candidates[best].Options, nil
}

// isTransient reports whether a candidate might work at another time, as a program that was killed might.
// Passing it over would store a winner that depends on the accident.
func isTransient(candidate experiments.Candidate, err error) bool {
	_, runsProgram := candidate.Options.(models.Sourced)
	return runsProgram || errors.As(err, new(*fs.PathError))
}

// merit is a classifier's score on held-out training samples, or a clustering's silhouette.
func (a *attempt) merit(ctx context.Context, candidate experiments.Candidate) (merit float64, err error) {
	env := models.Env{Seed: a.identity.Seed, Observer: epochCounter{attempt: a}, Checkpoints: a.checkpoint}
	task := a.column.Spec.Task()
	if task == metrics.ClusteringTask {
		err = a.withInput(ctx, candidate.Options, a.split, func(in input) error {
			clusters, err := cluster(ctx, candidate.Options.(models.Clusterer), env, in)
			if err != nil {
				return err
			}
			gram, err := balancedGram(ctx, feed.Unlabelled(in.Tests[0], in.form))
			if err == nil {
				merit = metrics.Silhouette(gram, clusters)
			}
			return err
		})
		return merit, err
	}
	heldOut, err := a.validationSplit()
	if err != nil {
		return 0, err
	}
	err = a.withInput(ctx, candidate.Options, heldOut, func(in input) error {
		predictor, err := fit(ctx, candidate.Options.(models.Classifier), env, in)
		if err != nil {
			return err
		}
		m, err := a.mark(ctx, predictor, in)
		if err == nil {
			merit = m.tests[0].Scores[metrics.ForTask(task, nil)[0]]
		}
		return err
	})
	return merit, err
}

func (t *Trial) validationSplit() (datasets.Split, error) {
	return t.column.data.Validation(t.split, t.model.Validation, seed.Derive(t.identity.Seed, "validation"))
}

// balancedGram sums the views' inner products, each scaled to a total variance of 1 so that no view's units dominate.
func balancedGram(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	return models.Share(ctx, samples.Key(), "balanced gram", func() (*mat.Dense, int64, error) {
		n := samples.Len()
		sum := mat.NewDense(n, n, nil)
		form := samples.Form
		if form == models.Graph {
			form = models.Vector // samples are alike if their neighbours are
		}
		for _, view := range samples.Views {
			gram, err := models.Gram(ctx, form, view)
			if err != nil {
				return nil, 0, err
			}
			if variance := gram.Trace() - mat.Sum(gram)/float64(n); variance > 0 {
				sum.Apply(func(i, j int, v float64) float64 { return v + gram.At(i, j)/variance }, sum)
			}
		}
		return sum, linalg.Bytes(sum), nil
	})
}
