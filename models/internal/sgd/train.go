package sgd

import (
	"context"
	"fmt"
	"math"
	"slices"

	"repro/internal/linalg"
	"repro/models"
)

// Encoder is the forward pass of a network below its head, over a fixed list of samples.
type Encoder interface {
	// Encode returns the features of the samples with the given indices, one to a column.
	// They are the caller's, to overwrite too, until the next call.
	Encode(batch []int) Matrix
}

// Body is an Encoder of the training samples that learns.
type Body interface {
	Encoder
	// Weights returns what a checkpoint must hold. It is empty if nothing below the head learns.
	Weights() []Weights
	// Learn takes a step, given the gradient of the loss by the features that Encode last returned.
	Learn(step Step, gradient Matrix)
}

// Trainer holds a training in progress.
type Trainer struct {
	options Options
	encoder Encoder
	body    Body // nil if only the head learns
	labels  []int
	head    head
	weights []Weights // the body's and the head's
	steps   int
}

// NewTrainer prepares to train the features × classes head in place, and the encoder of the
// training samples too if it is a [Body].
func NewTrainer(options Options, encoder Encoder, head Matrix, labels []int) *Trainer {
	t := &Trainer{options: options, encoder: encoder, labels: labels}
	t.head.weights = options.Track(head)
	if body, ok := encoder.(Body); ok && len(body.Weights()) > 0 {
		t.body, t.weights = body, slices.Clone(body.Weights())
	}
	t.weights = append(t.weights, t.head.weights)
	return t
}

// Step trains on one batch and returns the sum of its losses before the step.
// It allocates nothing once it has seen a batch as large.
func (t *Trainer) Step(batch []int) (float64, error) {
	if !t.head.forward(t.encoder.Encode(batch)) {
		return 0, t.diverged()
	}
	t.steps++
	step := Step{Rate: t.options.Rate, Number: t.steps}
	loss := t.head.loss(t.labels, batch)
	t.head.learn(step, t.body != nil)
	if t.body != nil {
		t.body.Learn(step, t.head.features)
	}
	return loss, nil
}

// Run trains for all epochs, or for those after the last checkpoint. After each it shows now,
// which must follow the weights as they change, to the observer.
func (t *Trainer) Run(ctx context.Context, env models.Env, now models.Predictor) error {
	done, err := t.restore(env.Checkpoints)
	if err != nil {
		return err
	}
	for epoch := done + 1; epoch <= t.options.Epochs; epoch++ {
		loss, err := t.epoch(ctx, env.Rand("shuffling", epoch).Perm(len(t.labels)))
		if err != nil {
			return err
		}
		if err := env.Watch().Epoch(ctx, epoch, t.options.Epochs, loss, now); err != nil {
			return err
		}
		if err := t.offer(env.Checkpoints, epoch); err != nil {
			return err
		}
	}
	return nil
}

// epoch trains on the samples in the given order and returns their mean loss.
func (t *Trainer) epoch(ctx context.Context, order []int) (float64, error) {
	var sum float64
	for batch := range slices.Chunk(order, t.options.Batch) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		loss, err := t.Step(batch)
		if err != nil {
			return 0, err
		}
		sum += loss
	}
	// No logits have yet shown what the last step did.
	for _, w := range t.weights {
		if !(math.Sqrt(linalg.Dot(w.Data, w.Data)) < largestLogit) {
			return 0, t.diverged()
		}
	}
	return sum / float64(len(order)), nil
}

func (t *Trainer) diverged() error {
	return fmt.Errorf("%w at step %d; use a rate below %g", models.ErrDiverged, t.steps, t.options.Rate)
}
