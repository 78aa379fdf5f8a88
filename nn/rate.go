package nn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"repro/models"
)

// rates are those that a training can be given by default.
var rates = []float64{1e-6, 3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30}

// runAtChosenRate trains at the rate that chooseRate finds. If that diverges or relapses
// after all, it starts again with the next smaller one.
func (t *Trainer) runAtChosenRate(ctx context.Context, env models.Env, now models.Predictor) error {
	start := t.snapshot()
	err := t.restore(env.Checkpoints)
	if err == nil && len(t.losses) == 0 {
		err = t.chooseRate(ctx, env, start)
	}
	if err != nil {
		return err
	}
	for {
		err := t.runEpochs(ctx, env, now)
		i := slices.Index(rates, t.peakRate)
		if tooFast := errors.Is(err, models.ErrDiverged) || err == nil && t.relapsed(); !tooFast || i < 1 {
			env.Watch().Note(fmt.Sprintf("rate: %g, chosen from the training loss", t.peakRate))
			return err
		}
		t.reset(start)
		t.peakRate = rates[i-1]
	}
}

// relapsed reports whether the loss ended far above its lowest. A network whose outputs are bounded,
// as subspaces are, can lose all that it learned without any number overflowing.
func (t *Trainer) relapsed() bool {
	return t.losses[len(t.losses)-1]-slices.Min(t.losses) > t.guessing()/4
}

// guessing returns the loss of giving every class the same probability.
func (t *Trainer) guessing() float64 { return math.Log(float64(t.trained.shape.Classes)) }

// chooseRate tries rates on the first steps of the training, and compares their loss with that of the
// same batches without any step. It takes the smallest rate that halves the loss, since a larger one would fit
// the first batches and then have nothing left to learn from. Failing that, it takes the largest that is stable.
func (t *Trainer) chooseRate(ctx context.Context, env models.Env, start [][]float64) error {
	const fast, unstable = 0.5, 1.1
	untrained, err := t.try(ctx, env, 0, math.Inf(1))
	losses := map[int]float64{}
	lossAt := func(i int) float64 {
		if _, tried := losses[i]; !tried && err == nil {
			losses[i], err = t.try(ctx, env, rates[i], unstable*untrained)
			t.reset(start)
		}
		return losses[i]
	}
	stable := func(i int) bool { return lossAt(i) <= unstable*untrained }
	slow := func(i int) bool { return stable(i) && lossAt(i) > fast*untrained }
	i := slices.Index(rates, 0.1)
	if t.Optimizer != SGD {
		i = slices.Index(rates, 0.01)
	}
	for i > 0 && !slow(i) {
		i--
	}
	for i < len(rates)-1 && slow(i) && stable(i+1) {
		i++
	}
	t.peakRate = rates[i]
	return err
}

// try returns the summed loss of the first steps at a rate, which may be 0. It stops early once that passes a limit.
func (t *Trainer) try(ctx context.Context, env models.Env, rate, limit float64) (sum float64, err error) {
	const steps = 20
	var batches [][]int
	for epoch := 1; len(batches) < steps; epoch++ {
		batches = append(batches, t.batches(env, epoch)...)
	}
	step := t.Step
	if t.peakRate = rate; rate == 0 {
		step = t.measure
	}
	for i := 0; i < steps && sum <= limit; i++ {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		loss, err := step(batches[i])
		if errors.Is(err, models.ErrDiverged) {
			return math.Inf(1), nil
		} else if err != nil {
			return 0, err
		}
		sum += loss
	}
	return sum, nil
}

// farFromDone reports whether the network has yet to fit its training samples, while its loss has not
// levelled off: in the last quarter of the training it fell at least a quarter as fast as it did overall.
// Progress is measured by the sum of the rates, so that a schedule that ends the training early cannot hide that.
func (t *Trainer) farFromDone() bool {
	const parts = 8
	if t.tally.wrong == 0 || t.losses[len(t.losses)-1] <= t.guessing()/4 {
		return false
	}
	spent := make([]float64, len(t.losses)+1)
	for epoch := range t.losses {
		spent[epoch+1] = spent[epoch] + t.scheduled(float64(epoch)/float64(t.Epochs))
	}
	var sums, counts [parts]float64
	for epoch, loss := range t.losses {
		part := min(parts-1, int(parts*spent[epoch]/spent[len(t.losses)]))
		sums[part], counts[part] = sums[part]+loss, counts[part]+1
	}
	first, late, last := sums[0]/counts[0], sums[parts-3]/counts[parts-3], sums[parts-1]/counts[parts-1]
	levelled := (late-last)/2 < (first-last)/(parts-1)/4 // false too if the epochs are too few to fill the parts
	return !levelled
}
