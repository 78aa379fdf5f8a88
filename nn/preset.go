package nn

import (
	"context"

	"repro/internal/strictyaml"
	"repro/models"
)

// Design is a struct of options that stands for a family of networks.
type Design interface {
	models.Model
	// Network returns the member of the family for data of the given shape.
	Network(shape models.Shape) (*Network, error)
}

// Preset makes a model of a design. Its keys are those of the design, and [LoadPredictor] reads what it saves.
type Preset[D Design] struct {
	Design D `yaml:",inline"`
}

// Accepts returns the design's forms.
func (p *Preset[D]) Accepts() []models.Form { return p.Design.Accepts() }

// Verifies returns true.
func (*Preset[D]) Verifies() bool { return true }

// Validate calls the design's Validate method, if it has one.
func (p *Preset[D]) Validate() error {
	if validator, ok := any(&p.Design).(models.Validator); ok {
		return validator.Validate()
	}
	return nil
}

// Check reports sizes that do not fit the data.
func (p *Preset[D]) Check(shape models.Shape) error {
	_, err := p.Summarize(shape)
	return err
}

// Summarize lists the layers.
func (p *Preset[D]) Summarize(shape models.Shape) (Summary, error) {
	n, err := p.Design.Network(shape)
	if err != nil {
		return Summary{}, err
	}
	return n.Summarize(shape)
}

// Describe returns the lines of [Preset.Summarize].
func (p *Preset[D]) Describe(shape models.Shape) []string {
	summary, _ := p.Summarize(shape) // Check reports the error
	return summary.Lines()
}

// Memory estimates the bytes that training and prediction need.
func (p *Preset[D]) Memory(shape models.Shape) int64 {
	summary, _ := p.Summarize(shape) // Check reports the error
	return summary.Memory
}

// Fit trains the design's network. The predictor is a [*Trained].
func (p *Preset[D]) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	if err := strictyaml.Check(p.Design); err != nil {
		return nil, err
	}
	shape, err := ShapeOf(train, classes)
	if err != nil {
		return nil, err
	}
	n, err := p.Design.Network(shape)
	if err != nil {
		return nil, err
	}
	return n.Fit(ctx, env, train, labels, classes)
}
