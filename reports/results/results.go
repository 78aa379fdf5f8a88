// Package results works out what a stored run shows. It formats nothing, needs neither the data
// nor the experiment file, and never trains. docs/reports.md states its rules.
//
// [Build] goes through these steps, each in a file of its own:
//
//  1. Join the manifest's cells to their records, and take each metric's mean (cell.go).
//  2. Set the published numbers beside them, with verdicts (published.go).
//  3. Decide which datasets share a column, and who wins each (columns.go).
//  4. Compare pairs of rows (paired.go), for claims of order (claims.go) and ablations (ablations.go).
//  5. List the scores that were picked with test labels (optimistic.go), and the remarks (notes.go).
package results

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"repro/experiments"
	"repro/runner/record"
)

// jsonVersion is the version of the JSON form of a [Report].
const jsonVersion = 1

// Store holds a run's records and their side files, as a [record.Store] does.
type Store interface {
	GetAll(keys []string) map[string]*record.Record
	Side(key string, side record.Side, into any) error
}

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
	// Presentation is the run's title, published numbers and claims.
	Presentation experiments.Presentation `json:"-"`
	// Pairings holds each row on each dataset that had data, in the order of the table.
	Pairings []*Pairing `json:"-"`

	byLabels map[[2]string]*Pairing // by row and dataset
	cells    map[Address]*Cell
	quotes   map[Address]experiments.Quote
	// hosts maps a dataset such as AFEW-SPD to the one whose column it shares, AFEW.
	hosts map[*record.Dataset]*record.Dataset
	// forms gives, for the labels of a row and of such a host, the dataset that the row used instead.
	forms map[[2]string]*record.Dataset
	// shifts keeps what paired tests have read from side files.
	shifts map[shiftsKey]map[Address][]float64
}

// Address finds a score, measured or published, by a row's label and a [experiments.ColumnName].
type Address struct{ Row, Column, Metric string }

// Cell returns the measurement at an address, or nil.
func (r *Report) Cell(at Address) *Cell { return r.cells[at] }

// Quote returns the published number at an address, if there is one.
func (r *Report) Quote(at Address) (experiments.Quote, bool) {
	quote, ok := r.quotes[at]
	return quote, ok
}

// Pairing returns a row on a dataset, or nil if the run has none.
func (r *Report) Pairing(row string, dataset *record.Dataset) *Pairing {
	return r.byLabels[[2]string{row, dataset.Label}]
}

// Build reads a run's records and works out its statistics. Records that are absent or damaged
// leave their cells partial.
func Build(store Store, run *record.Manifest) (*Report, error) {
	r, err := Measure(store, run)
	if err != nil {
		return nil, err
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

// Measure is the first step of [Build]: it gives the cells and the gaps, and judges nothing.
func Measure(store Store, run *record.Manifest) (*Report, error) {
	r := &Report{
		Version: jsonVersion, Experiment: run.Experiment, RunID: run.ID, Trials: run.Counts, Run: run,
		Cells: []*Cell{}, Gaps: []Gap{},
		byLabels: map[[2]string]*Pairing{}, cells: map[Address]*Cell{}, shifts: map[shiftsKey]map[Address][]float64{},
	}
	if len(run.Presentation) > 0 {
		if err := json.Unmarshal(run.Presentation, &r.Presentation); err != nil {
			return nil, fmt.Errorf("the manifest of run %s is damaged; run the experiment again: %w", run.ID, err)
		}
	}
	r.Title = cmp.Or(r.Presentation.Title, run.Experiment)
	if err := r.pair(store); err != nil {
		return nil, fmt.Errorf("the manifest of run %s is damaged; run the experiment again: %w", run.ID, err)
	}
	for _, dataset := range run.Datasets {
		if dataset.Missing != "" {
			r.Gaps = append(r.Gaps, Gap{DatasetLabel: dataset.Label, Kind: NoData, Reason: dataset.Missing})
		}
	}
	for _, p := range r.Pairings {
		r.measure(p)
	}
	return r, nil
}

// pair joins the manifest's cells to their rows, datasets and records, in the order of the table.
func (r *Report) pair(store Store) error {
	cells := make(map[[2]string]*record.Cell, len(r.Run.Cells))
	for i := range r.Run.Cells {
		cell := &r.Run.Cells[i]
		cells[[2]string{cell.Row, cell.Dataset}] = cell
	}
	records := store.GetAll(slices.Collect(r.Run.Keys))
	for d := range r.Run.Datasets {
		design := designOf(&r.Run.Datasets[d])
		for i := range r.Run.Rows {
			p := &Pairing{Method: &r.Run.Rows[i], Data: &r.Run.Datasets[d], design: design, store: store}
			labels := [2]string{p.Method.Label, p.Data.Label}
			if p.Cell = cells[labels]; p.Cell == nil {
				continue
			}
			for _, key := range p.Keys {
				p.Records = append(p.Records, records[key])
			}
			r.Pairings, r.byLabels[labels] = append(r.Pairings, p), p
		}
	}
	if len(r.Pairings) != len(r.Run.Cells) {
		return errors.New("its cells do not match its rows and datasets")
	}
	return nil
}
