package grnet

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/nn"
)

// Network is a trained GrNet. It is safe for concurrent use.
//
// Its methods take orthonormal bases of the size that it was trained on: see [models.Subspaces].
// Of samples with several views, it reads the one with the name that it was trained on.
type Network struct {
	architecture architecture
	weights      []*nn.Weight // each block's maps, and then the linear layer's
	trained      *nn.Trained
}

// newNetwork returns the folded network, whose weights it asks for in order.
func newNetwork(a architecture, classes int, next func(i int, w *nn.Weight) ([]float64, error)) (*Network, error) {
	n, layered := &Network{architecture: a}, nn.New(a.layers(UpdateFrozen)...)
	shape := models.Shape{Form: models.Subspace, Classes: classes, Views: []models.ViewShape{{Name: a.View, Rows: a.Input, Cols: a.Order}}}
	var err error
	n.trained, err = layered.Restore(shape, func(w *nn.Weight) (err error) {
		w.Data, err = next(len(n.weights), w)
		n.weights = append(n.weights, w)
		return err
	})
	if err != nil {
		return nil, err
	}
	return n, nil
}

// Predict returns a class for each sample.
func (n *Network) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	return n.trained.Predict(ctx, samples)
}

// Embed returns a row for each sample: channel by channel, the upper triangle of the last
// ProjMap's output, with the entries off the diagonal times √2. Rows therefore have the inner
// products and distances of the projection matrices. Without ProjMap they hold the bases.
func (n *Network) Embed(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	return n.trained.Embed(ctx, samples)
}

// Match returns the cosines between the samples' embeddings, of which it holds at most 100 MB.
func (n *Network) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	return n.trained.Match(ctx, samples)
}
