// Package solver holds the numerical methods that several models share: a generalised
// eigenproblem, conjugate gradients on subspaces, and the report of how an iteration went.
package solver

import (
	"context"
	"fmt"

	"repro/models"
)

// Report is how an iteration went. A stage that trials share returns one, so that each
// of them can tell its own observer.
type Report struct {
	Stop       models.Stop
	Iterations int
	notes      []string
}

// Notef adds a fact that should travel with the score.
func (r *Report) Notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// Tell passes the report on to a trial's observer.
func (r *Report) Tell(env models.Env) {
	for _, note := range r.notes {
		env.Watch().Note(note)
	}
	env.Watch().Stopped(r.Stop, r.Iterations)
}

// Iterate calls step until it returns an error or a reason to stop, at most limit times.
func (r *Report) Iterate(ctx context.Context, limit int, step func() (models.Stop, error)) (err error) {
	for r.Stop, r.Iterations = Continue, 0; r.Stop == Continue; {
		if r.Iterations == limit {
			r.Stop = models.IterationLimit
			break
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		r.Iterations++
		if r.Stop, err = step(); err != nil {
			return err
		}
	}
	return nil
}

// Repeat calls step a set number of times, for methods that have no test of convergence.
func (r *Report) Repeat(ctx context.Context, rounds int, step func() error) error {
	err := r.Iterate(ctx, rounds, func() (models.Stop, error) { return Continue, step() })
	r.Stop = allRounds
	return err
}

// allRounds is why [Report.Repeat] stops.
const allRounds models.Stop = "set number of rounds"

// Continue is what a step returns if it has no reason to stop.
const Continue models.Stop = ""

// ConvergedIf returns [models.Converged] if the condition holds, or else [Continue].
func ConvergedIf(condition bool) models.Stop {
	if condition {
		return models.Converged
	}
	return Continue
}
