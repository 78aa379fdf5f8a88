package input

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/models"
)

// Reader gives a single-view predictor its view of new samples.
type Reader struct {
	models.OneView
	Trained models.Shape
}

// Items returns the view's matrices, if the samples are [Like] those of the training.
func (r Reader) Items(ctx context.Context, samples models.Samples) ([]*mat.Dense, error) {
	if err := Like(ctx, r.Trained, samples); err != nil {
		return nil, err
	}
	view, err := r.Pick(samples)
	return view.Items, err
}

// UnitRows returns a row of length 1 for each d×1 matrix. A vector of zeros stays as it is.
func UnitRows(vectors []*mat.Dense) *mat.Dense {
	d, _ := vectors[0].Dims()
	rows := mat.NewDense(len(vectors), d, nil)
	for i, vector := range vectors {
		row := mat.Col(rows.RawRowView(i), 0, vector)
		if norm := floats.Norm(row, 2); norm > 0 {
			for j := range row {
				row[j] /= norm
			}
		}
	}
	return rows
}

// SingleView is a model that embeds [models.OneView].
type SingleView interface {
	models.Model
	Pick(models.Samples) (models.View, error)
}

// TrainingView is [Training] for a single-view model, and returns its view.
func TrainingView(ctx context.Context, model SingleView, train models.Samples, labels []int, classes int) (models.View, error) {
	if err := Training(ctx, model, train, labels, classes); err != nil {
		return models.View{}, err
	}
	return model.Pick(train)
}
