package input

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
)

// Narrow returns the samples in the named view alone, or in all views if the name is empty.
func Narrow(samples models.Samples, name string) (models.Samples, error) {
	if name == "" {
		return samples, nil
	}
	view, err := models.OneView{View: name}.Pick(samples)
	samples.Views = []models.View{view}
	return samples, err
}

// Features returns the number of rows of all views together.
func Features(shape models.Shape) (sum int) {
	for _, view := range shape.Views {
		sum += view.Rows
	}
	return sum
}

// SummedGram returns the sum of the views' [models.Gram], which must not be changed.
// For vectors, those are the inner products of the views side by side.
func SummedGram(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	if len(samples.Views) == 1 {
		return models.Gram(ctx, samples.Form, samples.Views[0])
	}
	sum := mat.NewDense(samples.Len(), samples.Len(), nil)
	for _, view := range samples.Views {
		kernel, err := models.Gram(ctx, samples.Form, view)
		if err != nil {
			return nil, err
		}
		linalg.Axpy(1, kernel.RawMatrix().Data, sum.RawMatrix().Data)
	}
	return sum, nil
}
