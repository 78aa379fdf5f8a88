// Package grnet is the Grassmann network of Huang, Wu and Van Gool (AAAI 2018).
//
// A block is FRMap → ReOrth → ProjMap → ProjPooling → OrthMap. After the blocks come ProjMap,
// a linear layer and a softmax. The package is a preset: it turns its options into those layers of
// package nn, which folds them by exact identities into a form that is far faster.
//
// Start from [New], call [Model.Train] on orthonormal bases, and use the [Network] it returns.
package grnet

import (
	"context"
	"errors"
	"fmt"
	"io"

	"repro/internal/strictyaml"
	"repro/models"
	"repro/nn"
)

const typeName = "grnet"

// The values of [Model.Pooling].
const (
	PoolWithin = "within" // over 2×2 patches of each projection matrix
	PoolAcross = "across" // over four consecutive channels
	PoolNone   = "none"   // no ProjMap, ProjPooling or OrthMap inside a block
)

// The values of [Model.Update], for a map W with gradient G.
const (
	UpdatePSD       = "psd"       // against G − G·WᵀW: the paper's Eq. 9 and 10
	UpdateEuclidean = "euclidean" // against G, as the authors' code does
	UpdateStiefel   = "stiefel"   // against the tangent part of G, then a QR retraction
	UpdateFrozen    = "frozen"    // not at all
)

// The values of [Model.Form].
const (
	FormAuto   = "auto"   // folded wherever that is exact
	FormLayers = "layers" // every layer as the paper writes it
)

// Training holds the options Rate, Batch (30), Epochs (100) and Optimizer ("sgd"), among others.
type Training = nn.Training

// Model holds the options of a GrNet. [New] gives the defaults; the zero value is not valid.
type Model struct {
	models.OneView `yaml:",inline"`
	Dims           []int  `yaml:"dims" min:"1" doc:"The rows of each block's FRMap; [] is GrNet-0Block. Default: one block that fits the data."`
	Filters        int    `yaml:"filters" min:"1" max:"4096" doc:"The number of maps in the first FRMap, and so of channels."`
	Pooling        string `yaml:"pooling" enum:"within,across,none" doc:"Average 2×2 patches of each projection matrix, or four channels, or nothing."`
	Update         string `yaml:"update" enum:"psd,euclidean,stiefel,frozen" doc:"How the maps follow their gradient."`
	Training       `yaml:",inline"`
	ProjMap        bool   `yaml:"projmap" doc:"If false, the linear layer reads the basis and not its projection matrix."`
	ReOrth         bool   `yaml:"reorth" doc:"If false, the blocks have no ReOrth."`
	OrthMap        bool   `yaml:"orthmap" doc:"If false, pooling within averages pairs of rows of the basis and does not normalise it."`
	Form           string `yaml:"form" enum:"auto,layers" doc:"The fastest exact form, or the paper's layers one by one. Both compute the same function."`
}

// New returns the paper's settings, with one block.
func New() *Model {
	return &Model{
		Filters: 16, Pooling: PoolWithin, Update: UpdatePSD, Training: nn.DefaultTraining(),
		ProjMap: true, ReOrth: true, OrthMap: true, Form: FormAuto,
	}
}

// Types returns the model type grnet.
func Types() []models.Type {
	return []models.Type{{
		Name:    typeName,
		Summary: "Deep network on Grassmann manifolds (Huang, Wu and Van Gool, AAAI 2018)",
		New:     func() models.Model { return New() },
		Load:    func(r io.Reader) (models.Predictor, error) { return nn.AsPredictor(Load(r)) },
	}}
}

// Accepts returns the subspace form.
func (*Model) Accepts() []models.Form { return []models.Form{models.Subspace} }

// Verifies returns true.
func (*Model) Verifies() bool { return true }

// Validate reports options that contradict each other, whatever the data.
func (m *Model) Validate() error {
	if !m.OrthMap && m.Pooling == PoolAcross {
		return errors.New("orthmap: pooling across needs OrthMap to turn its mean back into a basis; use pooling: within")
	}
	channels := m.Filters
	for _, rows := range m.Dims {
		if m.Pooling == PoolWithin && rows%2 != 0 {
			return fmt.Errorf("dims: pooling within halves each size, so %d must be even", rows)
		}
		if m.Pooling == PoolAcross {
			if channels%pooledChannels != 0 {
				return fmt.Errorf("filters: pooling across merges %d channels in each block, so %d filters do not suit %d blocks; "+
					"use a multiple of 4 for one block, of 16 for two, and so on", pooledChannels, m.Filters, len(m.Dims))
			}
			channels /= pooledChannels
		}
	}
	return nil
}

// Network returns the model as a list of layers, for data of the given shape.
func (m *Model) Network(shape models.Shape) (*nn.Network, error) {
	a, err := m.architecture(shape)
	if err != nil {
		return nil, err
	}
	n := nn.New(a.layers(m.Update)...)
	n.View, n.Fold, n.Training = a.View, m.Form != FormLayers, m.Training
	return n, nil
}

// Check reports sizes that do not fit the data.
func (m *Model) Check(shape models.Shape) error { return m.preset().Check(shape) }

// Memory estimates the bytes that training and prediction need.
func (m *Model) Memory(shape models.Shape) int64 { return m.preset().Memory(shape) }

// Describe lists the layers.
func (m *Model) Describe(shape models.Shape) []string { return m.preset().Describe(shape) }

func (m *Model) preset() *nn.Preset[*Model] { return &nn.Preset[*Model]{Design: m} }

// Fit is [Model.Train] as a [models.Classifier].
func (m *Model) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	return nn.AsPredictor(m.Train(ctx, env, train, labels, classes))
}

// Train fits a network to subspaces whose labels are in [0, classes). The samples are read in place.
func (m *Model) Train(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (*Network, error) {
	if err := strictyaml.Check(m); err != nil {
		return nil, err
	}
	shape, err := nn.ShapeOf(train, classes)
	if err != nil {
		return nil, err
	}
	layered, err := m.Network(shape)
	if err != nil {
		return nil, err
	}
	a, _ := m.architecture(shape) // Network has reported any error
	if m.Dims == nil {
		env.Watch().Note(fmt.Sprintf("dims: %v, chosen from the size of the data", a.Dims))
	}
	trained, err := layered.Train(ctx, env, train, labels, classes)
	if err != nil {
		return nil, err
	}
	weights := trained.Weights()
	return newNetwork(a, classes, func(i int, _ *nn.Weight) ([]float64, error) { return weights[i].Data, nil })
}
