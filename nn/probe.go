package nn

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/nn/graph"
	"repro/nn/internal/flat"
)

// Probe is what one pass over a batch finds. Each matrix has a row for each sample, which holds its
// channels one after the other, each row by row.
type Probe struct {
	// Features is the tensor that the last layer reads.
	Features, Logits *mat.Dense
	// Loss is the mean cross-entropy.
	Loss float64
	// Gradients holds the Euclidean gradient of the loss by each weight that it depends on, by name.
	Gradients map[string][]float64
	// InputGradient is that by the samples, after any conditioning.
	InputGradient *mat.Dense
	// States holds the values that a training step would give the states, by name.
	States map[string][]float64
}

// Probe takes all the samples forward and back as one batch, as in training or as in prediction. It changes nothing.
func (t *Trained) Probe(ctx context.Context, samples models.Samples, labels []int, training bool) (Probe, error) {
	in, err := t.readLabelled(ctx, samples, labels)
	if err != nil {
		return Probe{}, err
	}
	t.settled()
	p, err := t.record(mode{training: training, differentiates: true, probes: true}, t.above(ctx, in))
	if err != nil {
		return Probe{}, err
	}
	features, all := p.last.Tensor(), indices(0, len(labels))
	p.keepForTraining(features)
	p.run(in, all)
	rows := func(x *graph.Node, data []float64) *mat.Dense {
		m := mat.NewDense(len(all), x.Shape().Size(), nil)
		if data != nil {
			linalg.Transpose(m.RawMatrix(), flat.Of(data, x.Shape().Size(), len(all)))
		}
		return m
	}
	probe := Probe{Features: rows(features, features.Data()), Logits: rows(p.logits, p.logits.Data()), Gradients: map[string][]float64{}, States: map[string][]float64{}}
	byLogits := slices.Clone(p.logits.Data())
	probe.Loss = crossEntropy(byLogits, labels, all).loss / float64(len(all))
	p.Backward(p.logits, byLogits)
	probe.InputGradient = rows(p.input, p.input.Gradient())
	for w, leaf := range p.leaves {
		if leaf.Gradient() != nil {
			probe.Gradients[w.Name] = leaf.Gradient()
		}
	}
	for _, u := range p.updates {
		probe.States[u.state.Name] = slices.Clone(u.value.Data())
	}
	return probe, nil
}
