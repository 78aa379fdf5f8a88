package results

import (
	"cmp"
	"fmt"
	"slices"

	"repro/internal/words"
	"repro/reports/internal/group"
	"repro/reports/internal/phrase"
)

// iterationLimit is the Stop of a solver that was cut short.
const iterationLimit = "iteration limit"

// Note is a remark about a row on a dataset. An empty label stands for all.
type Note struct {
	DatasetLabel string `json:"dataset_label,omitempty"`
	ModelLabel   string `json:"model_label,omitempty"`
	Text         string `json:"text"`
	// Warning says that the remark bears on how far the numbers can be trusted.
	Warning bool `json:"warning,omitempty"`
}

func (r *Report) remarks() []Note {
	notes := append([]Note{}, r.buildRemarks()...)
	for _, dataset := range r.Run.Datasets {
		if dataset.Synthetic {
			notes = append(notes, Note{dataset.Label, "", "synthetic data, which says nothing about any real dataset", true})
		}
		for _, text := range dataset.Notes {
			notes = append(notes, Note{DatasetLabel: dataset.Label, Text: text})
		}
	}
	for _, p := range r.Pairings {
		notes = append(notes, p.remarks()...)
	}
	return notes
}

// buildRemarks flags scores that this run's program did not compute.
func (r *Report) buildRemarks() []Note {
	var notes []Note
	for _, p := range r.Pairings {
		var builds group.Index[string, struct{}]
		for _, rec := range p.Records {
			if rec != nil {
				builds.Add(rec.CodeID())
			}
		}
		switch {
		case len(builds.Keys) > 1:
			notes = append(notes, Note{p.Dataset, p.Row, fmt.Sprintf("mixes the records of %d builds", len(builds.Keys)), true})
		case len(builds.Keys) == 1 && builds.Keys[0] != cmp.Or(p.Code, r.Run.Build.ID):
			notes = append(notes, Note{p.Dataset, p.Row, "reuses the records of another build, " + phrase.Short(builds.Keys[0]), true})
		}
	}
	return notes
}

func (p *Pairing) remarks() []Note {
	var (
		said, tuned group.Index[string, struct{}]
		cutAt       group.Index[int, struct{}] // by the limit, which tune may choose for each split
		notes       []Note
	)
	for _, text := range p.Notes {
		notes = append(notes, Note{p.Dataset, p.Row, text, true})
	}
	// Repeats of a deterministic method share one record.
	for _, rec := range group.Distinct(p.Records) {
		if rec == nil {
			continue
		}
		for _, text := range rec.Notes {
			said.Add(text)
		}
		if choice := phrase.Options(rec.Tuned); choice != "" {
			tuned.Add(choice, struct{}{})
		}
		if rec.Stop == iterationLimit {
			cutAt.Add(rec.Iterations, struct{}{})
		}
	}
	for limit, splits := range cutAt.All {
		text := fmt.Sprintf("the solver stopped at its limit of %s, unconverged, on %d of %s",
			words.Count(limit, "iteration"), len(splits), words.Count(len(group.Distinct(p.Keys)), "split"))
		notes = append(notes, Note{p.Dataset, p.Row, text, true})
	}
	if len(tuned.Keys) > 0 {
		var choices []string
		slices.SortStableFunc(tuned.Keys, func(a, b string) int { return len(tuned.Lists[b]) - len(tuned.Lists[a]) })
		for choice, splits := range tuned.All {
			choices = append(choices, fmt.Sprintf("%s (%s)", choice, words.Count(len(splits), "split")))
		}
		notes = append(notes, Note{p.Dataset, p.Row, "tune chose " + phrase.Names(choices), false})
	}
	for _, text := range said.Keys {
		notes = append(notes, Note{p.Dataset, p.Row, text, false})
	}
	return notes
}
