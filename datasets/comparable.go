package datasets

import (
	"fmt"
	"slices"

	"repro/datasets/catalogue"
	"repro/datasets/internal/survey"
	"repro/datasets/spec"
	"repro/internal/words"
)

// NotComparable returns why scores on this dataset get no verdict against published ones.
// It is empty only for the paper's own data and protocol: a catalogue entry that is unchanged
// and has the expected counts, or data that its user declares comparable.
func (d *Dataset) NotComparable() string {
	entry, listed := catalogue.Find(d.keys.Use)
	switch {
	case d.Synthetic():
		return "the data is synthetic"
	case d.keys.Comparable:
		return ""
	case !listed:
		return "the data is not declared to be the paper's (comparable: true)"
	case entry.Differs != "":
		return entry.Differs
	}
	if changed := d.changedKeys(entry.Spec); len(changed) > 0 {
		return "the experiment changes the catalogue's " + words.List(changed)
	}
	if reason := d.unexpected(entry.Expect); reason != "" {
		return reason
	}
	if p := d.keys.Protocol.Resolved(); p.Type == spec.RandomSplit && p.TrainOnly != "" && !d.population.Presplit() {
		return "the files are not one fixed split, so recordings were split anew, and only whole sequences test"
	}
	return ""
}

// changedKeys ignores keys that only say where the files are, and how they are stored.
func (d *Dataset) changedKeys(paper Spec) []string {
	ours := d.keys
	p, q := ours.Protocol.Resolved(), paper.Protocol.Resolved()
	if !q.Resamples() {
		p.Repeats = q.Repeats // More repeats only add seeds.
	}
	differs := func(of func(Spec) any) bool { return fmt.Sprint(of(ours)) != fmt.Sprint(of(paper)) }
	reordered := func(v survey.View) bool { return v.Order > 0 && v.Order != paper.Order(v.Name, v.Order) } // Vectors have no order.
	return words.Given(map[string]bool{
		"protocol":    fmt.Sprint(p) != fmt.Sprint(q),
		"preparation": ours.Treatment() != paper.Treatment(),
		"order":       slices.ContainsFunc(d.table.Views, reordered),
		"keep":        differs(func(s Spec) any { return s.Keep }),
		"views":       differs(func(s Spec) any { return s.Views }),
		"columns":     differs(func(s Spec) any { return fmt.Sprint(s.Columns, s.RowsPerFrame) }),
		"group":       differs(func(s Spec) any { return s.Group }),
	})
}

func (d *Dataset) unexpected(want catalogue.Counts) string {
	type tally struct {
		what        string
		found, want int
	}
	tallies := []tally{
		{"samples", d.Len(), want.Samples}, {"classes", len(d.population.Classes), want.Classes},
		{"views", len(d.table.Views), want.Views}, {"features", d.table.Views[0].Features, want.Features},
	}
	splits := map[string]int{}
	for _, split := range d.population.Values(spec.FieldSplit) {
		splits[words.Canonical(split)]++
	}
	for _, split := range words.Keys(want.Split) {
		tallies = append(tallies, tally{split + " samples", splits[split], want.Split[split]})
	}
	for _, t := range tallies {
		if t.want != 0 && t.found != t.want {
			return fmt.Sprintf("the paper's data has %d %s, and this has %d", t.want, t.what, t.found)
		}
	}
	return ""
}
