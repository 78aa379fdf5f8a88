package presets

import (
	"slices"

	"repro/models"
	"repro/nn"
	"repro/nn/grassmann"
)

// GyroGr holds the options of a network of gyrotranslations and poolings.
type GyroGr struct {
	models.OneView     `yaml:",inline"`
	Channels           int `yaml:"channels" min:"1" max:"4096" doc:"The number of rotations of each subspace."`
	Blocks             int `yaml:"blocks" min:"1" max:"16" doc:"The number of translations. A pooling, which halves the dimension, stands between each two, or after a single one."`
	grassmann.Gyration `yaml:",inline"`
	nn.Training        `yaml:",inline"`
}

// NewGyroGr returns the settings of the GyroBN paper's experiments on HDM05.
func NewGyroGr() *nn.Preset[GyroGr] {
	training := nn.Training{Optimizer: nn.SGD, Rate: 0.05, ClipNorm: 5, Batch: 30, Epochs: 400}
	return &nn.Preset[GyroGr]{Design: GyroGr{Channels: 8, Blocks: 1, Gyration: grassmann.Cayley(), Training: training}}
}

// Accepts returns the subspace form.
func (GyroGr) Accepts() []models.Form { return []models.Form{models.Subspace} }

// Network returns the layers.
func (g GyroGr) Network(models.Shape) (*nn.Network, error) {
	translate, pool := &grassmann.GyroTranslate{Channels: g.Channels, Gyration: g.Gyration}, &grassmann.ProjPool{}
	layers := nn.Layers{translate, pool}
	for block := 2; block <= g.Blocks; block++ {
		if layers = append(layers, translate); block < g.Blocks {
			layers = append(layers, pool)
		}
	}
	return network(g.View, g.Training, append(layers, &grassmann.ProjMap{}, linearHead(g.Training))...), nil
}

// GyroBN holds the options of a GyroGr with batch normalisation.
type GyroBN struct {
	GyroGr `yaml:",inline"`
}

// NewGyroBN returns the settings of [NewGyroGr].
func NewGyroBN() *nn.Preset[GyroBN] { return &nn.Preset[GyroBN]{Design: GyroBN{NewGyroGr().Design}} }

// Network puts the normalisation after the first pooling.
func (g GyroBN) Network(shape models.Shape) (*nn.Network, error) {
	n, err := g.GyroGr.Network(shape)
	if err == nil {
		n.Layers = slices.Insert(n.Layers, 2, nn.Layer(&grassmann.GyroBN{Gyration: g.Gyration}))
	}
	return n, err
}
