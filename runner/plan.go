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
	"repro/internal/strictyaml"
	"repro/models"
	"repro/runner/internal/code"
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

	program  *code.Program
	programs *programs
	stages   *memo.Cache
	byKey    map[string]*Trial
}

// NewPlan opens an experiment's data and lists its trials. It trains nothing.
// Its errors are faults of the experiment or the data.
func NewPlan(ctx context.Context, e *experiments.Experiment, options Options) (*Plan, error) {
	build, err := ThisBuild()
	if err != nil {
		return nil, err
	}
	program, err := thisProgram()
	if err != nil {
		return nil, err
	}
	presentation, err := json.Marshal(e.Presentation)
	if err != nil {
		return nil, err
	}
	p := &Plan{Experiment: e, Options: options.withDefaults(), program: program, byKey: map[string]*Trial{}}
	p.programs = newPrograms(e.Source.Dir, options.Store)
	p.stages = memo.New(p.Options.Memory / stageShare)
	p.Manifest = &record.Manifest{Experiment: e.Name, Command: options.Command, Build: build, Seed: e.Seed, Presentation: presentation}
	p.Manifest.Rows = describeRows(e)
	for _, d := range e.Datasets {
		c, err := p.openColumn(p.stages.Attach(ctx), d)
		if err == nil && c.data != nil {
			err = p.openCandidates(p.stages.Attach(ctx), c)
		}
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
		if err := c.checkFor(row.Models[c.Name]); err != nil {
			return c.Place.Blame(err)
		}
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
		return cell, errNotChosen
	}
	choices := c.choicesFor(model)
	kind, _ := models.Lookup(model.Type)
	cell.Model, cell.Code, cell.Differs = identify(model, choices), p.codeOf(choices), kind.Differs
	for _, choice := range choices {
		form, err := choice.column.suit(choice.Options)
		if checker, ok := choice.Options.(models.Checker); ok && err == nil {
			err = checker.Check(choice.column.shape(form))
		}
		if err != nil {
			return cell, err
		}
	}
	// Tuning draws its validation set by the seed.
	seedless, ok := model.Options.(models.Seedless)
	cell.Deterministic = ok && seedless.Deterministic() && len(choices) == 1
	firstAlike := map[string]int{}
	origins := originsHash(c, choices, model.Validation)
	for i, split := range c.splits {
		if first, seen := firstAlike[split.Hash]; seen && cell.Deterministic {
			cell.Keys = append(cell.Keys, cell.Keys[first])
			continue
		}
		firstAlike[split.Hash] = i
		t := &Trial{Row: row.Label, Split: i, name: row.Name, code: cell.Code, model: model, choices: choices, column: c, split: split}
		cell.Keys = append(cell.Keys, p.addTrial(t, cell.Model, origins).Key)
	}
	if len(choices) > 1 && c.Spec.Task() != metrics.ClusteringTask {
		if _, err := p.Trial(cell.Keys[0]).validationOf(c.splits[0]); err != nil {
			return cell, fmt.Errorf("tune: %w", err)
		}
	}
	return cell, nil
}

// addTrial gives a trial its key, and returns the equal trial if the plan has one already.
func (p *Plan) addTrial(t *Trial, model record.Model, origins string) *Trial {
	t.Dataset = t.column.Label
	t.identity = record.Trial{
		Model: model, Data: t.column.hash(), Split: t.split.Hash, Origins: origins,
		Seed: seed.Derive(p.Experiment.Seed, "trial", t.split.Repeat), Curves: p.Experiment.Curves,
	}
	t.Key = record.Key(t.identity, t.code)
	if p.byKey[t.Key] == nil {
		p.byKey[t.Key] = t
		p.Trials = append(p.Trials, t)
	}
	return p.byKey[t.Key]
}

// codeOf identifies the code that a cell's trials run: this package's, the model's and that of the dataset's steps.
func (p *Plan) codeOf(choices []choice) string {
	parts := []any{Local{}}
	for _, choice := range choices {
		parts = append(parts, choice.column.Spec, choice.Options)
	}
	return p.program.Digest(code.Packages(parts...)...)
}

func identify(model *experiments.Model, choices []choice) record.Model {
	identity := record.Model{Type: model.Type, Options: toJSON(strictyaml.Keyed(model.Options)), Source: model.Digest}
	if len(choices) > 1 {
		var candidates []map[string]any
		for _, choice := range choices {
			candidates = append(candidates, choice.settings())
		}
		tune := map[string]any{"candidates": candidates, "validation": model.Validation}
		if c := choices[0].column; len(c.data.HeldOutBy(c.splits[0])) > 0 {
			tune["by"] = c.data.HeldOutBy(c.splits[0])
		}
		identity.Tune = toJSON(tune)
	}
	return identity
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
	p.programs.logNotices(p.Options.Progress)
	for _, t := range p.Trials {
		p.byKey[t.Key] = t
	}
	p.updateKeys()
	return nil
}

func (p *Plan) findRecord(t *Trial, builds record.Builds) error {
	if t.runsProgram() {
		return p.findAttempt(t)
	}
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
