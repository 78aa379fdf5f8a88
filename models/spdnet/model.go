// Package spdnet holds two classifiers on symmetric positive semidefinite matrices: SPDNet
// (Huang and Van Gool, AAAI 2017), and a linear softmax on the logarithm of the second moment.
package spdnet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"repro/internal/formats/array"
	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/input"
	"repro/models/internal/lanes"
	"repro/models/internal/sgd"
)

// Training holds the options Rate, Batch, Epochs and Optimizer ("sgd", "momentum" or "adam").
type Training = sgd.Options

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
	return &Model{Ridge: 1e-3, Normalize: true, Threshold: 1e-4, Training: sgd.Defaults()}
}

// Types returns the model types spdnet and log-moment-softmax.
func Types() []models.Type {
	return []models.Type{{
		Name:    "spdnet",
		Summary: "Deep network on symmetric positive definite matrices (Huang and Van Gool, AAAI 2017)",
		New:     func() models.Model { return New() },
	}, {
		Name:    "log-moment-softmax",
		Summary: "Linear softmax on the matrix logarithm of the frames' second moment",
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

// Check reports sizes that do not fit the data.
func (m *Model) Check(shape models.Shape) error {
	sizes, err := m.sizes(shape)
	if err != nil {
		return err
	}
	for i, size := range sizes[1:] {
		if size > sizes[i] {
			return fmt.Errorf("dims: BiMap %d gets %d dimensions, so it cannot map to %d; use at most %d", i+1, sizes[i], size, sizes[i])
		}
	}
	return checkHead(sizes[len(sizes)-1], shape.Classes)
}

// sizes returns the size of the input, and then that after each BiMap.
func (m *Model) sizes(shape models.Shape) ([]int, error) {
	d, err := side(m.OneView, shape)
	if m.Dims != nil {
		return slices.Concat([]int{d}, m.Dims), err
	}
	// These give the published 400 → 200, 100, 50 and 93 → 70, 50, 30.
	size := func(percent, most int) int { return min(d, most, max(30, (d*percent+99)/100)) }
	return []int{d, size(75, 200), size(53, 100), size(32, 50)}, err
}

// Memory estimates the bytes that training and prediction need.
func (m *Model) Memory(shape models.Shape) int64 {
	sizes, err := m.sizes(shape)
	if err != nil || m.Check(shape) != nil {
		return 0
	}
	numbers := m.Copies() * lanes.Packed(sizes[len(sizes)-1]) * shape.Classes
	for i, size := range sizes[1:] {
		numbers += (m.Copies() + 2) * size * sizes[i]
	}
	numbers += (min(m.Batch, shape.Samples) + sgd.Chunk) * sizes[1] * (sizes[0] + 4*sizes[1])
	return 8 * int64(numbers)
}

// Fit trains on covariances, which may be singular. The predictor is also a [models.Matcher]
// and a [models.Embedder], both on the output of LogEig.
func (m *Model) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	if err := input.Training(ctx, m, train, labels, classes); err != nil {
		return nil, err
	}
	n, err := m.newNetwork(env, train.Shape(classes))
	if err != nil {
		return nil, err
	}
	body := new(pass)
	if err := body.open(ctx, n, train); err != nil {
		return nil, err
	}
	predictor := sgd.Predictor{Head: sgd.NewHead(env, n.features(), classes), Open: n.open}
	if err := sgd.NewTrainer(m.Training, body, predictor.Head, labels).Run(ctx, env, predictor); err != nil {
		return nil, err
	}
	return predictor, nil
}

// newNetwork draws maps with random orthonormal rows.
func (m *Model) newNetwork(env models.Env, shape models.Shape) (*network, error) {
	sizes, err := m.sizes(shape)
	if err != nil {
		return nil, err
	}
	if m.Dims == nil {
		env.Watch().Note(fmt.Sprintf("dims: %v, chosen from the size of the data", sizes[1:]))
	}
	n := &network{options: *m, reader: input.Reader{OneView: m.OneView, Trained: shape}}
	for i, size := range sizes[1:] {
		columns := linalg.RandomOrthonormal(env.Rand("initialisation", i), sizes[i], size)
		n.maps = append(n.maps, m.Track(linalg.Transposed(columns).RawMatrix()))
	}
	return n, nil
}

// side returns the size of the chosen view's square matrices.
func side(choice models.OneView, shape models.Shape) (int, error) {
	view, err := choice.PickShape(shape)
	if err == nil && view.Rows != view.Cols {
		err = fmt.Errorf("a sample of form %s must be square, not %d×%d", shape.Form, view.Rows, view.Cols)
	}
	return view.Rows, err
}

func checkHead(size, classes int) error {
	if weights := float64(lanes.Packed(size)) * float64(classes); weights > array.MaxElements {
		return fmt.Errorf("%w: the linear layer on %d×%d matrices would have %.3g weights, and the limit is %d; reduce the dimension",
			models.ErrUnsuitable, size, size, weights, array.MaxElements)
	}
	return nil
}
