package runner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"repro/experiments"
	"repro/models"
	"repro/runner/record"
)

// Gather returns the manifest that an experiment, as it is now, has in some stored runs, oldest
// first, and the runs that it draws on. It reads no data. Each cell comes from the last run that had
// the same options on the same data and splits, under whatever name. A cell that none had has no keys.
func Gather(e *experiments.Experiment, runs []*record.Manifest) (gathered *record.Manifest, used []*record.Manifest, err error) {
	build, err := ThisBuild()
	if err != nil {
		return nil, nil, err
	}
	presentation, err := json.Marshal(e.Presentation)
	if err != nil {
		return nil, nil, err
	}
	g := gathering{build: build.ID, used: map[*record.Manifest]bool{}}
	for _, run := range slices.Backward(runs) {
		if run.Seed == e.Seed {
			g.runs = append(g.runs, run)
		}
	}
	for _, d := range e.Datasets {
		g.addColumn(d, e.Rows)
	}
	used = slices.DeleteFunc(slices.Clone(runs), func(run *record.Manifest) bool { return !g.used[run] })
	gathered = &record.Manifest{Experiment: e.Name, Seed: e.Seed}
	if len(used) > 0 {
		*gathered = *used[len(used)-1]
	}
	gathered.Presentation, gathered.Rows, gathered.Datasets, gathered.Cells = presentation, describeRows(e), g.datasets, g.cells
	return gathered, used, nil
}

type gathering struct {
	build string
	// runs holds the runs to look through, newest first.
	runs     []*record.Manifest
	used     map[*record.Manifest]bool
	datasets []record.Dataset
	cells    []record.Cell
}

// storedColumn is a dataset in one run, with its cells by their model's identity and by their row's label.
type storedColumn struct {
	*record.Dataset
	run     *record.Manifest
	byModel map[[4]string]*record.Cell
	byLabel map[string]*record.Cell
}

func (g *gathering) addColumn(d experiments.Dataset, rows []experiments.Row) {
	c := &column{Dataset: d, missing: errors.New("no stored run has this dataset as the experiment now gives it; 'repro run' makes one")}
	for _, candidate := range d.Candidates {
		tuned := d
		tuned.Spec, tuned.Params = candidate.Spec, candidate.Params
		c.candidates = append(c.candidates, &column{Dataset: tuned})
	}
	now := c.describe()
	stored := g.find(&now)
	if len(stored) == 0 {
		g.datasets = append(g.datasets, now)
		return
	}
	dataset := *stored[0].Dataset
	dataset.Name, dataset.Label, dataset.Params, dataset.Metrics = now.Name, now.Label, now.Params, now.Metrics
	g.datasets = append(g.datasets, dataset)
	for _, row := range rows {
		cell := g.cell(c, row, stored)
		cell.Row, cell.Dataset = row.Label, d.Label
		if changes := differences(dataset.Spec, now.Spec); changes != "" && len(cell.Keys) > 0 {
			cell.Notes = append(cell.Notes, "the first release measured this, with other keys of the dataset: "+changes)
		}
		g.cells = append(g.cells, cell)
	}
}

// find returns a dataset in each run that had the same data and splits as the last one that had it, newest
// first. If the runs only missed its data, it notes in now how to get that.
func (g *gathering) find(now *record.Dataset) []storedColumn {
	var found []storedColumn
	for _, run := range g.runs {
		for i := range run.Datasets {
			d := &run.Datasets[i]
			// The first release spelled a dataset's keys differently, so there the name must do.
			alike := bytes.Equal(d.Spec, now.Spec) || run.Version == 1 && d.Label == now.Label && len(Assignments(run)) == 0
			switch {
			case !alike:
			case d.Missing != "":
				now.Missing = d.Missing
			case len(found) == 0 || d.Hash == found[0].Hash && slices.Equal(d.Splits, found[0].Splits):
				found = append(found, indexColumn(run, d))
			}
		}
	}
	return found
}

func indexColumn(run *record.Manifest, d *record.Dataset) storedColumn {
	s := storedColumn{d, run, map[[4]string]*record.Cell{}, map[string]*record.Cell{}}
	for i := range run.Cells {
		// A row that the dataset's `models` left out has no model.
		if cell := &run.Cells[i]; cell.Dataset == d.Label && cell.Model.Type != "" {
			s.byModel[identityOf(cell.Model)], s.byLabel[cell.Row] = cell, cell
		}
	}
	return s
}

func identityOf(m record.Model) [4]string {
	return [4]string{m.Type, string(m.Options), string(m.Tune), m.Source}
}

// cell returns a row's latest stored cell, or else one without results.
func (g *gathering) cell(c *column, row experiments.Row, stored []storedColumn) record.Cell {
	model := row.Models[c.Name]
	if model == nil {
		return record.Cell{Skipped: errNotChosen.Error()}
	}
	identity := identify(model, c.choicesFor(model))
	take := func(cell record.Cell, run *record.Manifest) record.Cell {
		cell.Code, cell.Failures = cmp.Or(cell.Code, run.Build.ID), maps.Clone(cell.Failures)
		g.used[run] = g.used[run] || len(cell.Keys) > 0
		return cell
	}
	key := identityOf(identity)
	for _, s := range stored {
		if cell := s.byModel[key]; cell != nil {
			return take(*cell, s.run)
		}
	}
	// Another program may have had other defaults. Its results are still the file's if it ran what the file spells out.
	for _, s := range stored {
		if old := s.byLabel[row.Label]; old != nil && s.run.Build.ID != g.build && len(Assignments(s.run)) == 0 && spelledAlike(old.Model, identity) {
			cell := take(*old, s.run)
			if changes := differences(old.Model.Options, identity.Options); changes != "" {
				cell.Notes = []string{"another build measured this, with other options: " + changes}
			}
			return cell
		}
	}
	cell := record.Cell{Model: identity}
	if _, err := c.suit(model.Options); err != nil {
		cell.Skipped = err.Error()
	}
	return cell
}

// spelledAlike reports whether an old model has every option in which a new one departs from its type's defaults.
func spelledAlike(old, now record.Model) bool {
	kind, _ := models.Lookup(now.Type)
	if old.Type != now.Type || !bytes.Equal(old.Tune, now.Tune) {
		return false
	}
	had, defaults := members(old.Options), members(toJSON(kind.New()))
	for key, value := range members(now.Options) {
		if !bytes.Equal(value, defaults[key]) && !bytes.Equal(value, had[key]) {
			return false
		}
	}
	return true
}

func members(object json.RawMessage) map[string]json.RawMessage {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(object, &values) // what is no object has no members
	return values
}

// differences names the members in which two JSON objects differ.
func differences(old, now json.RawMessage) string {
	if bytes.Equal(old, now) {
		return ""
	}
	had, has := members(old), members(now)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(had)), maps.Keys(has))
	slices.Sort(keys)
	return strings.Join(slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return bytes.Equal(had[key], has[key]) }), ", ")
}

// Assignments returns what a run's command line gave to --set.
func Assignments(run *record.Manifest) []string {
	var assignments []string
	for i, word := range run.Command {
		if assignment, joined := strings.CutPrefix(word, "--set="); joined {
			assignments = append(assignments, assignment)
		} else if i > 0 && run.Command[i-1] == "--set" {
			assignments = append(assignments, word)
		}
	}
	return assignments
}
