// Custom-model is repro with one more model type, class-mean.
package main

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"repro/cmd/repro/cli"
	"repro/models"
)

func main() {
	models.Register(models.Type{
		Name:    "class-mean",
		Summary: "The class with the largest mean power of the projection kernel",
		New:     func() models.Model { return &ClassMean{Power: 1} },
	})
	cli.Main()
}

// ClassMean holds the options. Its fields are the keys of the experiment file.
type ClassMean struct {
	models.OneView `yaml:",inline"`
	Power          float64 `yaml:"power" above:"0" max:"50" doc:"Larger powers favour the nearest samples of a class."`
}

// Accepts asks for subspaces.
func (*ClassMean) Accepts() []models.Form { return []models.Form{models.Subspace} }

// Fit only keeps the training samples.
func (m *ClassMean) Fit(_ context.Context, _ models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	view, err := m.Pick(train)
	if err != nil {
		return nil, err
	}
	sizes := make([]float64, classes)
	for _, label := range labels {
		sizes[label]++
	}
	return &predictor{m, view, labels, sizes}, nil
}

type predictor struct {
	options *ClassMean
	train   models.View
	labels  []int
	sizes   []float64
}

func (p *predictor) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	view, err := p.options.Pick(samples)
	if err != nil {
		return nil, err
	}
	// The trials of a sweep compute this kernel only once.
	kernel, err := models.CrossGram(ctx, models.Subspace, view, p.train)
	if err != nil {
		return nil, err
	}
	predicted := make([]int, samples.Len())
	for i := range predicted {
		means := make([]float64, len(p.sizes))
		for j, label := range p.labels {
			means[label] += math.Pow(kernel.At(i, j), p.options.Power) / p.sizes[label]
		}
		predicted[i] = floats.MaxIdx(means)
	}
	return predicted, nil
}
