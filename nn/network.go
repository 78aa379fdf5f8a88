package nn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"repro/internal/strictyaml"
	"repro/models"
)

// AllViews is the value of [Network.View] that reads each view as a channel.
const AllViews = "*"

// Network holds the options of a network, and is a [models.Classifier]. [New] gives the defaults.
type Network struct {
	Layers       Layers `yaml:"layers" doc:"The layers in order, each as a name or as name: {options}. The first decides the form of the samples."`
	View         string `yaml:"view" doc:"The view to read, or \"*\" for each view as a channel. Default: the first."`
	Conditioning `yaml:",inline"`
	Fold         bool `yaml:"fold" doc:"If false, every layer runs as it is written. That computes the same function, far more slowly."`
	Training     `yaml:",inline"`
}

// New returns a network of the given layers, with the default settings.
func New(layers ...Layer) *Network {
	return &Network{Layers: layers, Conditioning: DefaultConditioning(), Fold: true, Training: DefaultTraining()}
}

// Accepts returns the form that the first layer reads.
func (n *Network) Accepts() []models.Form { return []models.Form{n.Layers.Reads()} }

// Reads returns the form that the first layer reads.
func (l Layers) Reads() models.Form {
	if len(l) > 0 {
		if reader, ok := l[0].(Reader); ok {
			return reader.Reads()
		}
	}
	return models.Vector
}

// Verifies returns true: a pair is scored by the cosine of what the last layer reads.
func (*Network) Verifies() bool { return true }

// Validate refuses a network without layers.
func (n *Network) Validate() error {
	if len(n.Layers) == 0 || slices.Contains(n.Layers, nil) {
		return errors.New("layers: a network needs a list of layers, such as [projmap, linear]")
	}
	return nil
}

// Check reports a layer that does not fit the data, or the layer before it.
func (n *Network) Check(shape models.Shape) error {
	_, err := n.layOut(shape)
	return err
}

// Fit is [Network.Train] as a [models.Classifier].
func (n *Network) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	return AsPredictor(n.Train(ctx, env, train, labels, classes))
}

// AsPredictor returns a nil interface with an error, and not one that holds a nil pointer.
func AsPredictor[P models.Predictor](predictor P, err error) (models.Predictor, error) {
	if err != nil {
		return nil, err
	}
	return predictor, nil
}

// Train fits the network to samples whose labels are in [0, classes). The samples are read in place.
func (n *Network) Train(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (*Trained, error) {
	shape, err := ShapeOf(train, classes)
	if err != nil {
		return nil, err
	}
	trained, err := n.Start(ctx, env, shape)
	if err != nil {
		return nil, err
	}
	trainer, err := trained.Trainer(ctx, train, labels)
	if err != nil {
		return nil, err
	}
	if err := trainer.Run(ctx, env, trained); err != nil {
		return nil, err
	}
	return trained, nil
}

// Start returns the network with its starting weights, for samples of the given shape.
func (n *Network) Start(ctx context.Context, env models.Env, shape models.Shape) (*Trained, error) {
	if err := n.checkOptions(); err != nil {
		return nil, err
	}
	t, err := n.Restore(shape, func(w *Weight) error { return w.draw(ctx, env) })
	if err == nil {
		t.seed = env.Seed
	}
	return t, err
}

// Restore returns the network with weights from elsewhere. The function must set each weight's Data.
func (n *Network) Restore(shape models.Shape, set func(w *Weight) error) (*Trained, error) {
	t, err := n.layOut(shape)
	if err != nil {
		return nil, err
	}
	for _, w := range t.weights {
		if err := set(w); err != nil {
			return nil, err
		}
		if len(w.Data) != w.Shape.Size() {
			return nil, fmt.Errorf("%s needs %d numbers, not %d", w.Name, w.Shape.Size(), len(w.Data))
		}
	}
	return t, nil
}

// layOut records the network in both modes, which finds its weights and any layer that does not fit.
// The weights have no data yet.
func (n *Network) layOut(shape models.Shape) (*Trained, error) {
	if err := n.Validate(); err != nil {
		return nil, err
	}
	t := &Trained{network: *n}
	t.network.Layers = slices.Clone(n.Layers)
	var err error
	if t.shape, err = n.chooseViews(shape); err != nil {
		return nil, err
	}
	for _, training := range []bool{true, false} {
		p, err := t.record(mode{training: training}, nil)
		if err != nil {
			return nil, err
		}
		if len(p.updates) > 0 && n.Batch == 1 {
			return nil, errors.New("batch: a batch normalisation needs at least 2 samples in a batch")
		}
	}
	t.laidOut = true
	return t, nil
}

// checkOptions applies the tags. It takes the layers one by one, since Go code need not register them.
func (n *Network) checkOptions() error {
	if err := n.Validate(); err != nil {
		return err
	}
	for i, layer := range n.Layers {
		if err := strictyaml.Check(layer); err != nil {
			return strictyaml.InOption("layers."+layerTypes.EntryName(n.Layers, i), err)
		}
	}
	return errors.Join(strictyaml.Check(n.Conditioning), strictyaml.Check(n.Training))
}
