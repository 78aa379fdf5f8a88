// Package reports turns a stored run into tables, verdicts and figures. It needs neither the
// data nor the experiment file, and never trains. docs/reports.md states its rules.
package reports

import (
	"cmp"
	"encoding/json"
	"fmt"

	"repro/experiments"
	"repro/runner/record"
)

// jsonVersion is the version of the JSON form of a [Report].
const jsonVersion = 1

// Report is everything that can be said about one run. Scores and differences are fractions.
type Report struct {
	Version    int           `json:"version"`
	Experiment string        `json:"experiment"`
	Title      string        `json:"title"`
	RunID      string        `json:"run"`
	Trials     record.Counts `json:"trials"`
	// Cells holds every score that was measured on at least one split.
	Cells []*Cell `json:"cells"`
	// Gaps holds every row, on every dataset, that lacks some or all of its splits.
	Gaps []Gap `json:"gaps"`
	// Quoted holds the published numbers that have no measurement beside them.
	Quoted     []experiments.Quote `json:"quoted"`
	Claims     []Claim             `json:"claims"`
	Ablations  []Ablation          `json:"ablations"`
	Optimistic []Optimistic        `json:"optimistic"`
	// Notes holds every remark that travels with the numbers.
	Notes []Note `json:"notes"`
	// Run is the manifest that the report was built from.
	Run *record.Manifest `json:"-"`

	store        *record.Store
	presentation experiments.Presentation
	pairings     []*pairing
	byLabels     map[[2]string]*pairing // by row and dataset
	cells        map[address]*Cell
	quotes       map[address]experiments.Quote
	// hosts maps a dataset to the one whose column it shares, and forms finds it by row and host.
	hosts map[*record.Dataset]*record.Dataset
	forms map[[2]string]*record.Dataset
}

// address finds a score, measured or published.
type address struct{ row, column, metric string }

// pairing is one row on one dataset, with the record of each split, or nil where there is none.
type pairing struct {
	*record.Cell
	row     *record.Row
	dataset *record.Dataset
	records []*record.Record
	gap     *Gap
}

// Build reads a run's records and works out its statistics. Records that are absent or damaged
// leave their cells partial. Side files are read only when figures are asked for.
func Build(store *record.Store, run *record.Manifest) (*Report, error) {
	r := &Report{
		Version: jsonVersion, Experiment: run.Experiment, RunID: run.ID, Trials: run.Counts, Run: run,
		Cells: []*Cell{}, Gaps: []Gap{},
		store: store, byLabels: map[[2]string]*pairing{}, cells: map[address]*Cell{},
	}
	if len(run.Presentation) > 0 {
		if err := json.Unmarshal(run.Presentation, &r.presentation); err != nil {
			return nil, fmt.Errorf("the manifest of run %s is damaged; run the experiment again: %w", run.ID, err)
		}
	}
	r.Title = cmp.Or(r.presentation.Title, run.Experiment)
	if err := r.pair(); err != nil {
		return nil, err
	}
	for _, dataset := range run.Datasets {
		if dataset.Missing != "" {
			r.Gaps = append(r.Gaps, Gap{DatasetLabel: dataset.Label, Kind: NoData, Reason: dataset.Missing})
		}
	}
	for _, p := range r.pairings {
		r.measure(p)
	}
	r.Quoted = r.compare()
	r.foldForms()
	r.markBest()
	r.Claims = r.judgeClaims()
	r.Ablations = r.ablate()
	r.Optimistic = r.optimistic()
	r.Notes = r.remarks()
	return r, nil
}

// pair joins the manifest's cells to their rows, datasets and records, in the order of the table.
func (r *Report) pair() error {
	var keys []string
	cells := make(map[[2]string]*record.Cell, len(r.Run.Cells))
	for i := range r.Run.Cells {
		cell := &r.Run.Cells[i]
		cells[[2]string{cell.Row, cell.Dataset}] = cell
		keys = append(keys, cell.Keys...)
	}
	records := r.store.GetAll(keys)
	for d := range r.Run.Datasets {
		for i := range r.Run.Rows {
			p := &pairing{row: &r.Run.Rows[i], dataset: &r.Run.Datasets[d]}
			labels := [2]string{p.row.Label, p.dataset.Label}
			if p.Cell = cells[labels]; p.Cell == nil {
				continue
			}
			for _, key := range p.Keys {
				p.records = append(p.records, records[key])
			}
			r.pairings, r.byLabels[labels] = append(r.pairings, p), p
		}
	}
	if len(r.pairings) != len(r.Run.Cells) {
		return fmt.Errorf("the manifest of run %s is damaged; run the experiment again: its cells do not match its rows and datasets", r.Run.ID)
	}
	return nil
}
