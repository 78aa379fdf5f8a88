package runner

import (
	"context"
	"errors"
	"fmt"

	"repro/datasets"
)

// AllSamples stands for a split that trains on every sample and tests on none.
const AllSamples = -1

// Train returns the path of the saved model of the plan's only cell on a split, counted from 0.
// It trains the model unless the store has it. The plan needs [Options.KeepModels].
// A training that fails is not an error, but counts as failed in the manifest.
func (p *Plan) Train(ctx context.Context, split int) (path string, err error) {
	t, err := p.trialToSave(split)
	if err != nil {
		return "", err
	}
	if p.Record(t) == nil {
		progress := newTally(p.Options.Progress, &p.Manifest.Counts)
		progress.Begin([]*Trial{t}, 0)
		if err := (Local{}).Execute(ctx, p, []*Trial{t}, progress); err != nil {
			return "", err
		}
	}
	return p.Options.Store.ModelPath(t.Key), nil
}

func (p *Plan) trialToSave(split int) (*Trial, error) {
	if err := p.Runnable(); err != nil {
		return nil, err
	}
	// An ablation brings its base along, so the row that was asked for is the last.
	cells := p.Manifest.Cells
	cell := cells[len(cells)-1]
	if base := p.Manifest.Rows[len(p.Manifest.Rows)-1].Base; len(cells) > 2 || len(cells) == 2 && cells[0].Row != base {
		return nil, fmt.Errorf("that is several cells; name one, such as '%s' on '%s'", cell.Row, cell.Dataset)
	}
	switch {
	case cell.Skipped != "":
		return nil, errors.New(cell.Row + " is skipped: " + cell.Skipped)
	case !p.keepsModel(p.Trial(cell.Keys[0])):
		return nil, fmt.Errorf("a %s model cannot be saved", cell.Model.Type)
	case split >= len(cell.Keys):
		return nil, fmt.Errorf("there is no split %d; the last is %d", split+1, len(cell.Keys))
	case split != AllSamples:
		return p.Trial(cell.Keys[split]), nil
	}
	t := p.Trial(cell.Keys[0])
	whole := datasets.Split{Hash: "all", Train: make([]int, t.column.data.Len())}
	for i := range whole.Train {
		whole.Train[i] = i
	}
	return p.addTrial(&Trial{Row: t.Row, Split: AllSamples, code: t.code, model: t.model, choices: t.choices, column: t.column, split: whole}, t.identity.Model, t.identity.Origins), nil
}
