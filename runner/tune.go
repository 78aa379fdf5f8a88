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
	"repro/internal/linalg"
	"repro/internal/metrics"
	"repro/internal/seed"
	"repro/models"
)

// unusable is the merit of a candidate that failed. It is finite so that a checkpoint can hold it.
const unusable = -math.MaxFloat64

// tune returns the best candidate, or the first of equals, without looking at test labels.
// A candidate that fails, as too large a rate does, is passed over with a note.
func (a *attempt) tune(ctx context.Context) (choice, error) {
	candidates := a.choices
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	state := &a.checkpoint.state
	for _, candidate := range candidates[len(state.Merits):] {
		merit, err := a.merit(ctx, candidate)
		if ctx.Err() != nil {
			return choice{}, ctx.Err()
		}
		if err != nil && isTransient(candidate, err) {
			return choice{}, fmt.Errorf("tuning, with %s: %w", candidate, err)
		}
		if err != nil {
			merit = unusable
			state.Rejected = append(state.Rejected, fmt.Sprintf("tune passed over %s: %v", candidate, err))
		}
		a.checkpoint.finishCandidate(merit)
	}
	best := slices.Index(state.Merits, slices.Max(state.Merits))
	if state.Merits[best] == unusable {
		return choice{}, errors.New("every candidate failed; " + state.Rejected[0])
	}
	a.record.Tuned, a.record.Notes = toJSON(candidates[best].settings()), slices.Clone(state.Rejected)
	return candidates[best], nil
}

// trainings returns how many models the trial trains: one for each candidate, if it is tuned, and the final one.
func (t *Trial) trainings() int {
	if len(t.choices) == 1 {
		return 1
	}
	return len(t.choices) + 1
}

// isTransient reports whether a candidate might work at another time, as a program that was killed might.
// Passing it over would store a winner that depends on the accident.
func isTransient(candidate choice, err error) bool {
	_, runsProgram := candidate.Options.(models.Sourced)
	return runsProgram && !errors.Is(err, models.ErrDiverged) || errors.As(err, new(*fs.PathError))
}

// merit is a classifier's score on held-out training samples, or a clustering's silhouette.
func (a *attempt) merit(ctx context.Context, candidate choice) (merit float64, err error) {
	env := a.env(epochCounter{attempt: a})
	task := a.column.Spec.Task()
	if task == metrics.ClusteringTask {
		var clusters []int
		err = a.withInput(ctx, candidate, a.split, func(in input) error {
			clusters, err = cluster(ctx, candidate.Options.(models.Clusterer), env, in)
			return err
		})
		if err != nil {
			return 0, err
		}
		return a.silhouette(ctx, candidate.Options, clusters)
	}
	heldOut, err := a.validationOf(a.split)
	if err != nil {
		return 0, err
	}
	err = a.withInput(ctx, candidate, heldOut, func(in input) error {
		predictor, err := a.fit(ctx, candidate, env, heldOut, in)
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

// silhouette is averaged over all the candidates' data. A clustering rated on its own input alone would win or lose by
// that input's geometry, as distances grow more alike with the order of a subspace.
func (a *attempt) silhouette(ctx context.Context, model models.Model, clusters []int) (float64, error) {
	var sum, count float64
	for i, c := range a.choices {
		if i > 0 && c.column == a.choices[i-1].column {
			continue
		}
		c.Options = model
		err := a.withInput(ctx, c, a.split, func(in input) error {
			gram, err := balancedGram(ctx, in.Tests[0].Samples)
			if err == nil {
				sum, count = sum+metrics.Silhouette(gram, clusters), count+1
			}
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return sum / count, nil
}

func (t *Trial) validationOf(split datasets.Split) (datasets.Split, error) {
	return t.column.data.Validation(split, t.model.Validation, seed.Derive(t.identity.Seed, "validation"))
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
