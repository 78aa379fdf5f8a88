package datasets

import (
	"fmt"
	"slices"
)

// NotComparable returns why scores on this dataset get no verdict against published ones.
// It is empty only for the paper's own data and protocol: a catalogue entry that is unchanged
// and has the expected counts, or data that its user declares comparable.
func (d *Dataset) NotComparable() string {
	entry, listed := findEntry(d.spec.Use)
	switch {
	case d.Synthetic():
		return "the data is synthetic"
	case d.spec.Comparable:
		return ""
	case !listed:
		return "the data is not declared to be the paper's (comparable: true)"
	case entry.Differs != "":
		return entry.Differs
	}
	if changed := d.changedKeys(entry.Spec); len(changed) > 0 {
		return "the experiment changes the catalogue's " + list(changed)
	}
	if reason := d.unexpected(entry.Expect); reason != "" {
		return reason
	}
	if p := d.spec.Protocol.resolved(); p.Type == randomSplit && p.TrainOnly != "" && !d.presplit() {
		return "the files are not one fixed split, so recordings were split anew, and only whole sequences test"
	}
	return ""
}

// changedKeys ignores keys that only say where the files are, and how they are stored.
func (d *Dataset) changedKeys(paper Spec) []string {
	ours := d.spec
	p, q := ours.Protocol.resolved(), paper.Protocol.resolved()
	if !q.resamples() {
		p.Repeats = q.Repeats // More repeats only add seeds.
	}
	differs := func(of func(Spec) any) bool { return fmt.Sprint(of(ours)) != fmt.Sprint(of(paper)) }
	return keysGiven(map[string]bool{
		"protocol":    fmt.Sprint(p) != fmt.Sprint(q),
		"preparation": ours.treatment() != paper.treatment(),
		"order":       slices.ContainsFunc(d.table.Views, func(v view) bool { return v.Order != paper.order(v.Name, v.Order) }),
		"keep":        differs(func(s Spec) any { return s.Keep }),
		"views":       differs(func(s Spec) any { return s.Views }),
		"group":       differs(func(s Spec) any { return s.Group }),
	})
}

func (d *Dataset) unexpected(want Counts) string {
	type tally struct {
		what        string
		found, want int
	}
	tallies := []tally{
		{"samples", d.Len(), want.Samples}, {"classes", len(d.classes), want.Classes},
		{"views", len(d.table.Views), want.Views}, {"features", d.table.Views[0].Features, want.Features},
	}
	splits := map[string]int{}
	for _, split := range d.values(fieldSplit) {
		splits[canonical(split)]++
	}
	for _, split := range sortedKeys(want.Split) {
		tallies = append(tallies, tally{split + " samples", splits[split], want.Split[split]})
	}
	for _, t := range tallies {
		if t.want != 0 && t.found != t.want {
			return fmt.Sprintf("the paper's data has %d %s, and this has %d", t.want, t.what, t.found)
		}
	}
	return ""
}
