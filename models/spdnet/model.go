// Package spdnet holds two classifiers on symmetric positive semidefinite matrices: SPDNet
// (Huang and Van Gool, AAAI 2017), and a linear softmax on the logarithm of the second moment.
package spdnet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"repro/models"
	"repro/nn"
	"repro/nn/spd"
)

// Training holds the options Rate, Batch (30), Epochs (100) and Optimizer ("sgd"), among others.
type Training = nn.Training

// Model holds the options of an SPDNet: BiMap layers with a ReEig between each two, then LogEig,
// a linear layer and a softmax. [New] gives the defaults; the zero value is not valid.
type Model struct {
	models.OneView `yaml:",inline"`
	Dims           []int   `yaml:"dims" min:"1" doc:"The size after each BiMap. Default: three sizes that fit the data."`
	Ridge          float64 `yaml:"ridge" min:"0" max:"1" doc:"The share of its trace that is added to each covariance's diagonal."`
	Normalize      bool    `yaml:"normalize" doc:"Scale each covariance to a mean eigenvalue of 1, so that its units do not matter."`
	Threshold      float64 `yaml:"threshold" above:"0" doc:"The least eigenvalue that ReEig lets through."`
	Training       `yaml:",inline"`
}

// New returns the defaults of SPDNet.
func New() *Model {
	return &Model{Ridge: 1e-3, Normalize: true, Threshold: 1e-4, Training: nn.DefaultTraining()}
}

// Types returns the model types spdnet and log-moment-softmax.
func Types() []models.Type {
	return []models.Type{{
		Name:    "spdnet",
		Summary: "Deep network on symmetric positive definite matrices (Huang and Van Gool, AAAI 2017)",
		New:     func() models.Model { return New() },
		Load:    nn.LoadPredictor,
	}, {
		Name:    "log-moment-softmax",
		Summary: "Linear softmax on the matrix logarithm of the frames' second moment",
		New:     func() models.Model { return NewLogMoment() },
	}, {
		Name:    "deep-o2p",
		Summary: "Our reading of DeepO2P (Ionescu et al. 2015): log-moment-softmax, on the maps of a frozen network that you bring",
		Differs: "it is our reading of DeepO2P, with a frozen network where that method trains it",
		New:     func() models.Model { return NewLogMoment() },
	}}
}

// Accepts returns the covariance form.
func (*Model) Accepts() []models.Form { return []models.Form{models.Covariance} }

// Verifies returns true.
func (*Model) Verifies() bool { return true }

// Validate refuses a network without layers.
func (m *Model) Validate() error {
	if m.Dims != nil && len(m.Dims) == 0 {
		return errors.New("dims: SPDNet needs at least one BiMap; log-moment-softmax is the model without any")
	}
	return nil
}

// Network returns the model as a list of layers, for data of the given shape.
func (m *Model) Network(shape models.Shape) (*nn.Network, error) {
	view, err := m.PickShape(shape)
	if err != nil {
		return nil, err
	}
	var layers nn.Layers
	dims, size := m.dims(view.Rows), view.Rows
	for i, next := range dims {
		if next > size {
			return nil, fmt.Errorf("dims: BiMap %d gets %d dimensions, so it cannot map to %d; use at most %d", i+1, size, next, size)
		}
		layers, size = append(layers, &spd.BiMap{Size: next}), next
		if i == 0 || i < len(dims)-1 {
			layers = append(layers, &spd.ReEig{Threshold: m.Threshold})
		}
	}
	n := nn.New(slices.Concat(layers, nn.Layers{&spd.LogEig{}, &nn.Linear{}})...)
	n.View, n.Ridge, n.Normalize, n.Training = view.Name, m.Ridge, m.Normalize, m.Training
	return n, nil
}

// dims returns the size after each BiMap, for matrices of d×d.
func (m *Model) dims(d int) []int {
	if m.Dims != nil {
		return m.Dims
	}
	// These give the published 400 → 200, 100, 50 and 93 → 70, 50, 30.
	size := func(percent, most int) int { return min(d, most, max(30, (d*percent+99)/100)) }
	return []int{size(75, 200), size(53, 100), size(32, 50)}
}

// Check reports sizes that do not fit the data.
func (m *Model) Check(shape models.Shape) error { return m.preset().Check(shape) }

// Memory estimates the bytes that training and prediction need.
func (m *Model) Memory(shape models.Shape) int64 { return m.preset().Memory(shape) }

// Describe lists the layers.
func (m *Model) Describe(shape models.Shape) []string { return m.preset().Describe(shape) }

// Fit trains on covariances, which may be singular. The predictor is an [*nn.Trained], and so
// also a [models.Matcher] and a [models.Embedder], both on the output of LogEig.
func (m *Model) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	if shape, err := nn.ShapeOf(train, classes); err == nil && m.Dims == nil {
		view, _ := m.PickShape(shape) // the preset reports the error
		env.Watch().Note(fmt.Sprintf("dims: %v, chosen from the size of the data", m.dims(view.Rows)))
	}
	return m.preset().Fit(ctx, env, train, labels, classes)
}

func (m *Model) preset() *nn.Preset[*Model] { return &nn.Preset[*Model]{Design: m} }
