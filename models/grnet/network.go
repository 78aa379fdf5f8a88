package grnet

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/models/internal/input"
	"repro/models/internal/sgd"
)

// Network is a trained GrNet. It is safe for concurrent use.
//
// Its methods take orthonormal bases of the size that it was trained on: see [models.Subspaces].
// Of samples with several views, it reads the one with the name that it was trained on.
type Network struct {
	architecture architecture
	maps         []sgd.Matrix // for each block, its maps one below the other
	predictor    sgd.Predictor
}

func newNetwork(a architecture, maps []sgd.Matrix, head sgd.Matrix) *Network {
	frozen := newCollapsed(a, maps, UpdateFrozen, sgd.Defaults(), nil)
	frozen.compose()
	return &Network{a, maps, a.predictor(head, frozen.encoders())}
}

// Predict returns a class for each sample.
func (n *Network) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	return n.predictor.Predict(ctx, samples)
}

// Embed returns a row for each sample: channel by channel, the upper triangle of the last
// ProjMap's output, with the entries off the diagonal times √2. Rows therefore have the inner
// products and distances of the projection matrices. Without ProjMap they hold the bases.
func (n *Network) Embed(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	return n.predictor.Embed(ctx, samples)
}

// Match returns the cosines between the samples' embeddings, of which it holds at most 200 MB.
func (n *Network) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	return n.predictor.Match(ctx, samples)
}

// body is a form of the network below its linear layer, under training.
type body interface {
	sgd.Body
	// encoders gives forward passes with the present weights that leave the training alone.
	encoders() encoders
	// export leaves the trained weights in the maps that the body was made from.
	export()
}

// encoders returns a forward pass over bases, and a function to call when done with it.
type encoders func(bases []*mat.Dense) (sgd.Encoder, func())

func (m *Model) newBody(a architecture, maps []sgd.Matrix, bases []*mat.Dense) body {
	if m.Form == FormLayers {
		return newLayered(a, maps, m.Update, m.Training, bases)
	}
	return newCollapsed(a, maps, m.Update, m.Training, bases)
}

func (a architecture) predictor(head sgd.Matrix, open encoders) sgd.Predictor {
	return sgd.Predictor{Head: head, Open: func(ctx context.Context, samples models.Samples) (sgd.Encoder, func(), error) {
		bases, err := a.bases(ctx, samples)
		if err != nil {
			return nil, nil, err
		}
		encoder, release := open(bases)
		return encoder, release, nil
	}}
}

// bases returns the network's view of the samples, if it holds orthonormal bases of the right size.
func (a architecture) bases(ctx context.Context, samples models.Samples) ([]*mat.Dense, error) {
	choice := models.OneView{View: a.View}
	if len(samples.Views) == 1 && samples.Views[0].Name == "" {
		choice.View = ""
	}
	view, err := choice.Pick(samples)
	if err != nil {
		return nil, err
	}
	want := models.Shape{Form: models.Subspace, Views: []models.ViewShape{{Name: view.Name, Rows: a.Input, Cols: a.Order}}}
	if err := input.Like(ctx, want, models.Samples{Form: samples.Form, Views: []models.View{view}}); err != nil {
		return nil, err
	}
	var grams parallel.Scratch[sgd.Matrix]
	return view.Items, parallel.ForErr(ctx, len(view.Items), func(i int) error {
		gram := grams.Get()
		defer grams.Put(gram)
		if !orthonormal(view.Items[i].RawMatrix(), gram) {
			return fmt.Errorf("the columns of sample %d are not orthonormal; pass the Q of its QR decomposition", i+1)
		}
		return nil
	})
}

func orthonormal(basis sgd.Matrix, gram *sgd.Matrix) bool {
	const tolerance = 1e-3 // wide enough for bases that were stored in single precision or as text
	linalg.GemmSerial(blas.Trans, blas.NoTrans, 1, basis, basis, 0, sgd.Resize(gram, basis.Cols, basis.Cols))
	for i := range basis.Cols {
		gram.Data[i*basis.Cols+i]--
	}
	return math.Sqrt(linalg.Dot(gram.Data, gram.Data)) <= tolerance*float64(basis.Cols)
}
