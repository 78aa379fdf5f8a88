package presets

import (
	"errors"
	"fmt"

	"repro/models"
	"repro/nn"
	"repro/nn/spd"
)

// Backbone holds the options that the later SPD networks share: BiMap layers with a ReEig between each two.
type Backbone struct {
	models.OneView  `yaml:",inline"`
	Dims            []int `yaml:"dims" min:"1" doc:"The size after each BiMap. Default: one BiMap, to at most 30."`
	nn.Conditioning `yaml:",inline"`
	nn.Training     `yaml:",inline"`
}

func newBackbone(optimizer string, rate float64) Backbone {
	return Backbone{Conditioning: nn.DefaultConditioning(), Training: nn.Training{Optimizer: optimizer, Rate: rate, Batch: 30, Epochs: 200}}
}

// Accepts returns the covariance form.
func (Backbone) Accepts() []models.Form { return []models.Form{models.Covariance} }

// Validate refuses a network without a BiMap.
func (b Backbone) Validate() error {
	if b.Dims != nil && len(b.Dims) == 0 {
		return errors.New("dims: give at least one size; type: network can leave the BiMap out")
	}
	return nil
}

// network puts the normalisation, if there is one, after each BiMap.
func (b Backbone) network(shape models.Shape, normalisation nn.Layer, head ...nn.Layer) (*nn.Network, error) {
	view, err := b.PickShape(shape)
	if err != nil {
		return nil, err
	}
	sizes := append([]int{view.Rows}, b.Dims...)
	if b.Dims == nil {
		sizes = append(sizes, min(view.Rows, 30))
	}
	var layers nn.Layers
	for i, size := range sizes[1:] {
		if size > sizes[i] {
			return nil, fmt.Errorf("dims: %d dimensions cannot be mapped to %d; the sizes must not grow", sizes[i], size)
		}
		if i > 0 {
			layers = append(layers, &spd.ReEig{Threshold: 1e-4})
		}
		if layers = append(layers, &spd.BiMap{Size: size, Canonical: true}); normalisation != nil {
			layers = append(layers, normalisation)
		}
	}
	n := network(b.View, b.Training, append(layers, head...)...)
	n.Conditioning = b.Conditioning
	return n, nil
}

// SPDNetBN holds the options of an SPDNet with Riemannian batch normalisation.
type SPDNetBN struct {
	Backbone `yaml:",inline"`
}

// NewSPDNetBN returns the settings of the paper's experiments on HDM05.
func NewSPDNetBN() *nn.Preset[SPDNetBN] {
	return &nn.Preset[SPDNetBN]{Design: SPDNetBN{newBackbone(nn.SGD, 0.05)}}
}

// Network returns the layers.
func (m SPDNetBN) Network(shape models.Shape) (*nn.Network, error) {
	return m.network(shape, &spd.BatchNorm{}, &spd.LogEig{}, linearHead(m.Training))
}

// LieBN holds the options of an SPDNet with Lie group batch normalisation.
type LieBN struct {
	Layer    spd.LieBN `yaml:",inline"`
	Backbone `yaml:",inline"`
}

// NewLieBN returns the paper's settings, with the standard affine-invariant metric.
func NewLieBN() *nn.Preset[LieBN] {
	return &nn.Preset[LieBN]{Design: LieBN{*spd.NewLieBN(), newBackbone(nn.AMSGrad, 0.005)}}
}

// Validate checks the metric and the sizes.
func (m LieBN) Validate() error { return errors.Join(m.Layer.Validate(), m.Backbone.Validate()) }

// Network returns the layers.
func (m LieBN) Network(shape models.Shape) (*nn.Network, error) {
	return m.network(shape, &m.Layer, &spd.LogEig{}, linearHead(m.Training))
}

// RMLR holds the options of an SPDNet whose head is a Riemannian logistic regression.
type RMLR struct {
	Head     spd.MLR `yaml:",inline"`
	Backbone `yaml:",inline"`
}

// NewRMLR returns the paper's settings, with the standard log-Euclidean metric.
func NewRMLR() *nn.Preset[RMLR] {
	return &nn.Preset[RMLR]{Design: RMLR{*spd.NewMLR(), newBackbone(nn.AMSGrad, 0.01)}}
}

// Validate checks the metric and the sizes.
func (m RMLR) Validate() error { return errors.Join(m.Head.Validate(), m.Backbone.Validate()) }

// Network returns the layers.
func (m RMLR) Network(shape models.Shape) (*nn.Network, error) { return m.network(shape, nil, &m.Head) }
