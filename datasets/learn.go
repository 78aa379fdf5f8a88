package datasets

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/store"
	"repro/datasets/spec"
	"repro/datasets/steps"
)

// lessons is what the steps that learn, and then pca, took from the training samples of a split.
type lessons struct {
	// key is empty if nothing learns.
	key string
	// byView has, for each view, an entry for each learner.
	byView [][][]float64
}

// learn fits one learner after another, each on what those before it make of the samples that a model is fitted on.
func (d *Dataset) learn(ctx context.Context, p *pipeline, split Split) (lessons, error) {
	l := lessons{byView: make([][][]float64, len(d.table.Views))}
	for i, learner := range d.preparer.chain.Learners() {
		l.key = store.Digest(d.hash, "learned", i, split.Fitted())
		rows, err := d.cache.Matrices(ctx, l.key, store.Memory|store.Disk, func() ([]*mat.Dense, error) { return d.fit(ctx, p, learner, split.Fitted(), l) })
		if err != nil {
			return l, err
		}
		for v, row := range rows {
			l.byView[v] = append(l.byView[v], row.RawRowView(0))
		}
	}
	return l, nil
}

// fit returns what a learner learns about each view, as a row.
func (d *Dataset) fit(ctx context.Context, p *pipeline, learner steps.Learner, training []int, before lessons) ([]*mat.Dense, error) {
	fits := make([]steps.Fit, len(d.table.Views))
	for v := range fits {
		fits[v] = learner.NewFit()
	}
	if err := d.scanInOrder(ctx, p, training, before, func(view int, frames *mat.Dense) error { return fits[view].Add(frames) }); err != nil {
		return nil, err
	}
	var rows []*mat.Dense
	for _, fit := range fits {
		learned, err := fit.Learned()
		if err != nil {
			return nil, err
		}
		if len(learned) == 0 {
			return nil, fmt.Errorf("the step %s learned nothing", spec.StepKinds.Name(learner))
		}
		rows = append(rows, mat.NewDense(1, len(learned), learned))
	}
	return rows, nil
}

// scanInOrder visits samples one after another, so that no sum depends on the threads. It holds a few units at a time.
func (d *Dataset) scanInOrder(ctx context.Context, p *pipeline, wanted []int, l lessons, visit func(view int, frames *mat.Dense) error) error {
	const unitsAtOnce = 16
	for len(wanted) > 0 {
		n := 1
		for units := 1; n < len(wanted); n++ {
			if d.table.Samples[wanted[n]].Unit != d.table.Samples[wanted[n-1]].Unit {
				if units++; units > unitsAtOnce {
					break
				}
			}
		}
		read := make([][]*mat.Dense, n)
		if err := d.scan(ctx, p, wanted[:n], l, func(place int, views []*mat.Dense) error { read[place] = views; return nil }); err != nil {
			return err
		}
		for _, views := range read {
			for v, frames := range views {
				if err := visit(v, frames); err != nil {
					return err
				}
			}
		}
		wanted = wanted[n:]
	}
	return nil
}
