// Package sgd trains networks that end in a linear layer and a softmax, by minibatch descent.
//
// A network supplies its layers below that head as a [Body]. This package owns the rest: the
// order of samples, the head, the optimisers, divergence, cancellation, progress and checkpoints,
// and it turns the result into a [Predictor].
package sgd

// The optimisers.
const (
	Plain    = "sgd"
	Momentum = "momentum"
	Adam     = "adam"
)

// Options are the settings of a training. Embed them with `yaml:",inline"`.
type Options struct {
	Rate      float64 `yaml:"rate" above:"0" doc:"The learning rate, constant over the training."`
	Batch     int     `yaml:"batch" min:"1" doc:"The number of samples in a step. An epoch's last batch may be shorter."`
	Epochs    int     `yaml:"epochs" min:"1" doc:"The number of passes over the training samples."`
	Optimizer string  `yaml:"optimizer" enum:"sgd,momentum,adam" doc:"Plain descent, momentum 0.9, or Adam (0.9, 0.999, 1e-8)."`
}

// Defaults returns the batch and rate of the GrNet and SPDNet papers, and 100 epochs.
func Defaults() Options { return Options{Rate: 0.01, Batch: 30, Epochs: 100, Optimizer: Plain} }

// Copies returns how many numbers the training keeps for each weight, the weight included.
func (o Options) Copies() int {
	switch o.Optimizer {
	case Momentum:
		return 2
	case Adam:
		return 3
	}
	return 1
}
