package steps_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/datasets/spec"
	"repro/datasets/steps"
	"repro/samples"
)

// Clamp is a step of one's own.
type Clamp struct {
	Limit float64 `yaml:"limit" above:"0" doc:"The largest magnitude that a feature keeps."`
}

func (c *Clamp) Apply(frames *mat.Dense) (*mat.Dense, error) {
	var clamped mat.Dense
	clamped.Apply(func(_, _ int, x float64) float64 { return max(-c.Limit, min(c.Limit, x)) }, frames)
	return &clamped, nil
}

func init() {
	steps.Register(steps.Type{Name: "clamp", Summary: "Limits each feature", New: func() steps.Step { return &Clamp{Limit: 3} }})
}

// An experiment file would now say steps: [velocity, clamp: {limit: 0.1}].
func Example() {
	ctx := context.Background()
	keys := datasets.Spec{Generate: &spec.Generate{Classes: 2, Views: 1}}
	keys.Steps = spec.Steps{&steps.Velocity{}, &Clamp{Limit: 0.1}}
	data, err := datasets.Open(ctx, keys, datasets.Env{})
	if err != nil {
		log.Fatal(err)
	}
	prepared, err := data.Prepare(ctx, datasets.Split{Train: []int{0}}, samples.Frames)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Max(prepared.Train.Views[0].Items[0]))
	// Output: 0.1
}
