// Package presets holds the networks that came after GrNet and SPDNet. Each is a short function from a few
// options to a list of layers, and defaults to its authors' settings.
package presets

import (
	"repro/models"
	"repro/nn"
)

// Types returns the model types gyrogr, gyrobn, gdlnet, spdnetbn, liebn and rmlr.
func Types() []models.Type {
	return []models.Type{
		preset("gyrogr", "Grassmann network of gyrotranslations (Nguyen and Yang, ICML 2023)", NewGyroGr),
		preset("gyrobn", "GyroGr with gyrogroup batch normalisation (Chen and others, ICLR 2025)", NewGyroBN),
		preset("gdlnet", "Self-attention among a sample's subspaces (Wang and others, IJCAI 2024)", NewGDLNet),
		preset("spdnetbn", "SPDNet with Riemannian batch normalisation (Brooks and others, NeurIPS 2019)", NewSPDNetBN),
		preset("liebn", "SPDNet with Lie group batch normalisation (Chen and others, ICLR 2024)", NewLieBN),
		preset("rmlr", "SPDNet with Riemannian logistic regression as its head (Chen and others, NeurIPS 2024)", NewRMLR),
	}
}

func preset[D nn.Design](name, summary string, defaults func() *nn.Preset[D]) models.Type {
	return models.Type{Name: name, Summary: summary, New: func() models.Model { return defaults() }, Load: nn.LoadPredictor}
}

func network(view string, training nn.Training, layers ...nn.Layer) *nn.Network {
	n := nn.New(layers...)
	n.View, n.Training = view, training
	return n
}

// linearHead is PyTorch's linear layer, with which all these networks were published. It reads packed
// triangles unless the training treats each entry by itself, and so could tell.
func linearHead(training nn.Training) nn.Layer {
	entrywise := training.ClipValue > 0 || training.Optimizer != nn.SGD && training.Optimizer != nn.Momentum
	return &nn.Linear{Bias: true, Uniform: true, Full: entrywise}
}
