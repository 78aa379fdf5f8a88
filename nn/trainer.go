package nn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"repro/models"
	"repro/nn/internal/flat"
)

// learner is a way to compute the steps of a training.
type learner interface {
	// forward returns the logits of the training samples with the given indices, as classes × samples.
	forward(batch []int) []float64
	// learn takes a step, given the gradient of the loss by those logits.
	learn(batch []int, gradient []float64)
	// state returns all that the steps change, in place. After it is overwritten, resume must be called.
	state() [][]float64
	resume()
	// settle brings the network's weights up to date with the state.
	settle()
}

// Trainer holds a training in progress, which changes its network in place.
type Trainer struct {
	learner
	step
	trained  *Trained
	labels   []int
	peakRate float64   // before the schedule
	gradient []float64 // by the logits
	tally    tally     // of the epoch so far
	losses   []float64 // the mean of each epoch that is done

	usesStatistics bool
}

// Trainer prepares to train the network on samples, with the settings that it was made with.
func (t *Trained) Trainer(ctx context.Context, samples models.Samples, labels []int) (*Trainer, error) {
	in, err := t.readLabelled(ctx, samples, labels)
	if err != nil {
		return nil, err
	}
	t.settled()
	p, err := t.record(mode{training: true, differentiates: true}, t.above(ctx, in))
	if err != nil {
		return nil, err
	}
	options := t.network.Training
	trainer := &Trainer{step: step{Training: &options, optimizer: optimizers[options.Optimizer]}, trained: t, labels: labels, peakRate: options.Rate}
	trainer.usesStatistics = len(p.updates) > 0
	if !p.dualPays(len(labels)) {
		trainer.learner = newBackprop(p, in, &trainer.step)
	} else if trainer.learner, err = newDual(ctx, p, in, &trainer.step); err != nil {
		return nil, err
	}
	return trainer, nil
}

func (t *Trained) readLabelled(ctx context.Context, samples models.Samples, labels []int) (*input, error) {
	if len(labels) != samples.Len() {
		return nil, fmt.Errorf("there are %d labels for %d samples", len(labels), samples.Len())
	}
	if i := slices.IndexFunc(labels, func(label int) bool { return label < 0 || label >= t.shape.Classes }); i >= 0 {
		return nil, fmt.Errorf("sample %d has the label %d, outside 0 to %d", i+1, labels[i], t.shape.Classes-1)
	}
	return t.read(ctx, samples)
}

// Step trains on the samples with the given indices, and returns their mean loss before the step.
// It allocates nothing once it has seen a batch as large. It needs a rate, which only [Trainer.Run] can choose.
func (t *Trainer) Step(batch []int) (float64, error) {
	if t.peakRate == 0 {
		return 0, errors.New("a step by itself needs a rate")
	}
	loss, err := t.measure(batch)
	if err != nil {
		return 0, err
	}
	t.rate = t.peakRate * t.scheduled(float64(t.number)/float64(t.Epochs)/float64(t.stepsPerEpoch()))
	t.number++
	t.learn(batch, t.gradient)
	t.trained.stale = t.learner
	return loss, nil
}

// measure returns a batch's mean loss, and sets the gradient of that by the logits.
func (t *Trainer) measure(batch []int) (float64, error) {
	logits := t.forward(batch)
	if !inRange(logits) {
		return 0, t.diverged()
	}
	copy(flat.Resize(&t.gradient, len(logits)), logits)
	result := crossEntropy(t.gradient, t.labels, batch)
	t.tally.loss, t.tally.wrong = t.tally.loss+result.loss, t.tally.wrong+result.wrong
	return result.loss / float64(len(batch)), nil
}

// stepsPerEpoch counts the batches. Where layers use a batch's statistics, a last batch of less than half the size
// joins the one before it: a lone sample has no variance, and dividing by that would ruin the weights.
func (t *Trainer) stepsPerEpoch() int {
	whole, rest := len(t.labels)/t.Batch, len(t.labels)%t.Batch
	if rest == 0 || t.usesStatistics && whole > 0 && (rest == 1 || 2*rest < t.Batch) {
		return whole
	}
	return whole + 1
}

// Run trains for all epochs, or for those after the last checkpoint. After each it shows
// now to the observer: the network, or a predictor that is built on it.
func (t *Trainer) Run(ctx context.Context, env models.Env, now models.Predictor) error {
	t.trained.dual, _ = t.learner.(*dual)
	defer func() { t.trained.dual = nil }()
	run := t.runAtRate
	if t.Rate == 0 {
		run = t.runAtChosenRate
	}
	if err := run(ctx, env, now); err != nil {
		return err
	}
	if t.farFromDone() {
		env.Meaningless("the training stopped far from done")
	}
	t.trained.settled()
	return nil
}

func (t *Trainer) runAtRate(ctx context.Context, env models.Env, now models.Predictor) error {
	if err := t.restore(env.Checkpoints); err != nil {
		return err
	}
	return t.runEpochs(ctx, env, now)
}

func (t *Trainer) runEpochs(ctx context.Context, env models.Env, now models.Predictor) error {
	for epoch := len(t.losses) + 1; epoch <= t.Epochs; epoch++ {
		t.tally = tally{}
		for _, batch := range t.batches(env, epoch) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if _, err := t.Step(batch); err != nil {
				return err
			}
		}
		// The logits would show a weight that the last step ruined only in the next epoch, if there is one.
		if slices.ContainsFunc(t.state(), func(data []float64) bool { return !inRange(data) }) {
			return t.diverged()
		}
		t.losses = append(t.losses, t.tally.loss/float64(len(t.labels)))
		if err := env.Watch().Epoch(ctx, epoch, t.Epochs, t.losses[epoch-1], now); err != nil {
			return err
		}
		if err := t.offer(env.Checkpoints); err != nil {
			return err
		}
	}
	return nil
}

// batches shuffles the samples for an epoch, and divides them.
func (t *Trainer) batches(env models.Env, epoch int) [][]int {
	order, last := env.Rand("shuffling", epoch).Perm(len(t.labels)), (t.stepsPerEpoch()-1)*t.Batch
	return append(slices.Collect(slices.Chunk(order[:last], t.Batch)), order[last:])
}

var errUnfit = errors.New("the network's output is not finite even before training; if the samples are singular matrices, set ridge or add reeig")

func (t *Trainer) diverged() error {
	if t.number == 0 {
		return errUnfit
	}
	return fmt.Errorf("%w at step %d; use a rate below %g", models.ErrDiverged, t.number, t.peakRate)
}
