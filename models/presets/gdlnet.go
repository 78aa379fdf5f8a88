package presets

import (
	"repro/models"
	"repro/nn"
	"repro/nn/grassmann"
)

// GDLNet holds the options of GDLNet's attention and head. The subspaces of a sample's views take the place
// of the tokens that its authors get from convolutions of EEG signals.
type GDLNet struct {
	View        string `yaml:"view" doc:"\"*\" makes a token of each view. A view's name reads that one alone."`
	Size        int    `yaml:"size,omitempty" min:"1" doc:"The dimension that the attention maps to. Default: 2 less than the data's, but at most 30 or twice the order, whichever is larger."`
	nn.Training `yaml:",inline"`
}

// NewGDLNet returns the settings of the paper's experiments on SSVEP signals.
func NewGDLNet() *nn.Preset[GDLNet] {
	training := nn.Training{Optimizer: nn.RAdam, Rate: 0.005, Decay: 0.05, ClipValue: 10, Batch: 64, Epochs: 150}
	return &nn.Preset[GDLNet]{Design: GDLNet{View: nn.AllViews, Training: training}}
}

// Accepts returns the subspace form.
func (GDLNet) Accepts() []models.Form { return []models.Form{models.Subspace} }

// Network returns the layers.
func (g GDLNet) Network(shape models.Shape) (*nn.Network, error) {
	size := g.Size
	if size == 0 {
		choice := models.OneView{View: g.View}
		if g.View == nn.AllViews {
			choice.View = ""
		}
		view, err := choice.PickShape(shape)
		if err != nil {
			return nil, err
		}
		// This gives the authors' 21 → 19 and 16 → 14.
		size = max(view.Cols+1, min(view.Rows-2, max(30, 2*view.Cols)))
	}
	return network(g.View, g.Training, &grassmann.Attention{Size: size}, linearHead(g.Training)), nil
}
