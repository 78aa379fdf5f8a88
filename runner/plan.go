package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"repro/experiments"
	"repro/internal/memo"
	"repro/internal/metrics"
	"repro/internal/parallel"
	"repro/internal/seed"
	"repro/models"
	"repro/runner/record"
)

// maxTrials limits the cells times the splits of a run.
const maxTrials = 1_000_000

// Plan is an experiment whose data has been read and checked against its models.
type Plan struct {
	Experiment *experiments.Experiment
	Options    Options
	// Manifest lays out the table. Its cells' keys name the trials.
	Manifest *record.Manifest
	// Trials lists the distinct trials, ordered so that neighbours share stages.
	Trials []*Trial

	stages *memo.Cache
	byKey  map[string]*Trial
}

// NewPlan opens an experiment's data and lists its trials. It trains nothing.
// Its errors are faults of the experiment or the data.
func NewPlan(ctx context.Context, e *experiments.Experiment, options Options) (*Plan, error) {
	build, err := ThisBuild()
	if err != nil {
		return nil, err
	}
	presentation, err := json.Marshal(e.Presentation)
	if err != nil {
		return nil, err
	}
	p := &Plan{Experiment: e, Options: options.withDefaults(), byKey: map[string]*Trial{}}
	p.stages = memo.New(p.Options.Memory / stageShare)
	p.Manifest = &record.Manifest{Experiment: e.Name, Command: options.Command, Build: build, Seed: e.Seed, Presentation: presentation}
	for _, row := range e.Rows {
		p.Manifest.Rows = append(p.Manifest.Rows, record.Row{
			Name: row.Name, Label: row.Label, Params: recordParams(row.Params), Base: row.Base, Ablation: row.Ablation,
		})
	}
	for _, d := range e.Datasets {
		c, err := p.openColumn(p.stages.Attach(ctx), d)
		if err != nil {
			return nil, err
		}
		if err := p.addColumn(c); err != nil {
			return nil, err
		}
	}
	return p, p.findRecords()
}

func (p *Plan) addColumn(c *column) error {
	p.Manifest.Datasets = append(p.Manifest.Datasets, c.describe())
	if c.data == nil {
		return nil
	}
	if len(p.Trials)+len(c.splits)*len(p.Experiment.Rows) > maxTrials {
		return c.Place.Blame(fmt.Errorf("the run would have more than the limit of %d trials", maxTrials))
	}
	first := len(p.Trials)
	for _, row := range p.Experiment.Rows {
		cell, err := p.planCell(c, row)
		if errors.Is(err, models.ErrUnsuitable) {
			cell.Skipped = err.Error()
		} else if err != nil {
			return row.Models[c.Name].Place.Blame(fmt.Errorf("%w (on the dataset %s)", err, c.Label))
		}
		p.Manifest.Cells = append(p.Manifest.Cells, cell)
	}
	slices.SortStableFunc(p.Trials[first:], func(a, b *Trial) int { return a.Split - b.Split })
	return nil
}

func (p *Plan) planCell(c *column, row experiments.Row) (record.Cell, error) {
	cell := record.Cell{Row: row.Label, Dataset: c.Label}
	model := row.Models[c.Name]
	if model == nil {
		return cell, unsuitable("not among the dataset's `models`")
	}
	cell.Model = identify(model)
	for _, candidate := range candidates(model) {
		form, err := c.suit(candidate.Options)
		if checker, ok := candidate.Options.(models.Checker); ok && err == nil {
			err = checker.Check(c.shape(form))
		}
		if err != nil {
			return cell, err
		}
	}
	for i, split := range c.splits {
		cell.Keys = append(cell.Keys, p.addTrial(&Trial{Row: row.Label, Split: i, model: model, column: c, split: split}, cell.Model).Key)
	}
	if len(model.Candidates) > 0 && c.Spec.Task() != metrics.ClusteringTask {
		if _, err := p.Trial(cell.Keys[0]).validationSplit(); err != nil {
			return cell, fmt.Errorf("tune: %w", err)
		}
	}
	return cell, nil
}

// addTrial gives a trial its key, and returns the equal trial if the plan has one already.
func (p *Plan) addTrial(t *Trial, model record.Model) *Trial {
	t.Dataset = t.column.Label
	t.identity = record.Trial{
		Model: model, Data: t.column.data.Hash(), Split: t.split.Hash,
		Seed: seed.Derive(p.Experiment.Seed, "trial", t.split.Repeat), Curves: p.Experiment.Curves,
	}
	t.Key = record.Key(t.identity, p.Manifest.Build.ID)
	if p.byKey[t.Key] == nil {
		p.byKey[t.Key] = t
		p.Trials = append(p.Trials, t)
	}
	return p.byKey[t.Key]
}

func identify(model *experiments.Model) record.Model {
	identity := record.Model{Type: model.Type, Options: toJSON(model.Options), Source: model.Digest}
	if len(model.Candidates) > 0 {
		var choices []map[string]any
		for _, candidate := range model.Candidates {
			choices = append(choices, settingsOf(candidate))
		}
		identity.Tune = toJSON(map[string]any{"candidates": choices, "validation": model.Validation})
	}
	return identity
}

func settingsOf(candidate experiments.Candidate) map[string]any {
	settings := map[string]any{}
	for _, param := range candidate.Params {
		settings[param.Key] = param.Value
	}
	return settings
}

// candidates lists the settings that a model may end up with.
func candidates(model *experiments.Model) []experiments.Candidate {
	if len(model.Candidates) == 0 {
		return []experiments.Candidate{{Options: model.Options}}
	}
	return model.Candidates
}

// findRecords marks the trials that need not run, and reports damaged records, which will be redone.
func (p *Plan) findRecords() error {
	problems := make([]error, len(p.Trials))
	var builds record.Builds
	if p.Options.AnyBuild {
		builds = p.Options.Store.Builds()
	}
	parallel.For(len(p.Trials), func(i int) { problems[i] = p.findRecord(p.Trials[i], builds) })
	for _, err := range problems {
		if errors.Is(err, record.ErrDamaged) {
			p.Options.Progress.Log(err.Error() + "; its trial will run again")
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, cell := range p.Manifest.Cells {
		for i, key := range cell.Keys {
			cell.Keys[i] = p.byKey[key].Key
		}
	}
	for _, t := range p.Trials {
		p.byKey[t.Key] = t
	}
	return nil
}

func (p *Plan) findRecord(t *Trial, builds record.Builds) error {
	newest, err := p.storedRecord(t, t.Key)
	if newest == nil {
		for _, key := range builds.Of(t.Key) {
			if rec, _ := p.storedRecord(t, key); rec != nil && (newest == nil || rec.Finished.After(newest.Finished)) {
				newest = rec
			}
		}
	}
	if newest == nil {
		return err
	}
	t.Key, t.Stored = newest.Key(), true
	return nil
}

// storedRecord returns a record if the store has it, and with it the trained model if that is wanted.
func (p *Plan) storedRecord(t *Trial, key string) (*record.Record, error) {
	if p.keepsModel(t) {
		if _, err := os.Stat(p.Options.Store.ModelPath(key)); err != nil {
			return nil, err
		}
	}
	return p.Options.Store.Get(key)
}

func (p *Plan) keepsModel(t *Trial) bool {
	kind, _ := models.Lookup(t.model.Type)
	return p.Options.KeepModels && kind.Load != nil
}

// Trial returns the trial that a key of the manifest names, or nil.
func (p *Plan) Trial(key string) *Trial { return p.byKey[key] }

// Record returns a trial's record if the store has it by now, or nil.
func (p *Plan) Record(t *Trial) *record.Record {
	rec, _ := p.storedRecord(t, t.Key)
	return rec
}

// Runnable returns an error that says why, if the plan has no trials.
func (p *Plan) Runnable() error {
	if len(p.Trials) > 0 {
		return nil
	}
	reasons := []error{errors.New("there is nothing to run")}
	for _, d := range p.Manifest.Datasets {
		if d.Missing != "" {
			reasons = append(reasons, fmt.Errorf("%s: %s", d.Label, d.Missing))
		}
	}
	for _, cell := range p.Manifest.Cells {
		reasons = append(reasons, fmt.Errorf("%s on %s: %s", cell.Row, cell.Dataset, cell.Skipped))
	}
	return errors.Join(reasons...)
}
