package nn

import "math"

// Training holds the settings of a training. Embed it with `yaml:",inline"`.
type Training struct {
	Rate      float64 `yaml:"rate,omitempty" above:"0" doc:"The learning rate. Default: chosen by short trials on the training samples, and noted."`
	Batch     int     `yaml:"batch" min:"1" doc:"The number of samples in a step. An epoch's last batch may be shorter."`
	Epochs    int     `yaml:"epochs" min:"1" doc:"The number of passes over the training samples."`
	Optimizer string  `yaml:"optimizer" enum:"sgd,momentum,adam,amsgrad,radam" doc:"Plain descent, momentum 0.9, or Adam (0.9, 0.999, 1e-8) or one of its two variants."`
	Schedule  string  `yaml:"schedule,omitempty" enum:"constant,cosine,step" doc:"The rate stays constant (the default), falls to 0 along a cosine, or falls tenfold after a half and after three quarters of the steps."`
	Decay     float64 `yaml:"decay,omitempty" min:"0" doc:"Weight decay: this multiple of a weight is added to its gradient, unless it lies on a manifold."`
	ClipNorm  float64 `yaml:"clip_norm,omitempty" min:"0" doc:"Scale all gradients down together if their joint norm is larger than this. Default: no limit."`
	ClipValue float64 `yaml:"clip_value,omitempty" min:"0" doc:"Hold each entry of each gradient within plus and minus this. Default: no limit."`
}

// DefaultTraining returns plain descent for 100 epochs, in batches of 30. Its Rate is 0, which has it chosen from the training data.
func DefaultTraining() Training { return Training{Batch: 30, Epochs: 100, Optimizer: SGD} }

func (o *Training) clips() bool { return o.ClipNorm > 0 || o.ClipValue > 0 }

// scheduled returns the share of the rate that applies once the given share of the steps is done.
func (o *Training) scheduled(done float64) float64 {
	switch {
	case o.Schedule == "cosine":
		return (1 + math.Cos(math.Pi*min(done, 1))) / 2
	case o.Schedule == "step" && done >= 0.75:
		return 0.01
	case o.Schedule == "step" && done >= 0.5:
		return 0.1
	}
	return 1
}
