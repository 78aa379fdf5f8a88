package survey

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/pattern"
	"repro/datasets/spec"
	"repro/internal/words"
)

// admit enters the samples that keep lets pass, once they have proved to be alike.
func (t *Table) admit(keys spec.Spec, all []Finding) (bases []*mat.Dense, err error) {
	names, err := viewNames(keys, all)
	if err != nil {
		return nil, err
	}
	kept, err := t.withAllViews(keys, all, names)
	if err != nil {
		return nil, err
	}
	if len(kept) == 0 {
		return nil, errors.New(strings.Join(append([]string{fmt.Sprintf("keep drops every sample (%v)", t.Dropped)}, t.Notes...), "; "))
	}
	if keys.Content() == spec.HoldsGraph && len(t.Units) > 1 {
		return nil, fmt.Errorf("%s and %s are separate graphs; if they are views of the same samples, put {view} in files", t.Units[0].Name, t.Units[1].Name)
	}
	for v := range names {
		if _, err := usualOf(kept, v, "feature", func(f viewFinding) int { return f.Decoded }, "if rows are not frames, set axes, and give pictures one size with image: {size: [width, height]}"); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(firstFault(kept), checkHeaders(kept), checkForLabels(kept)); err != nil {
		return nil, err
	}
	for v := range names {
		if err := t.addView(keys, kept, v); err != nil {
			return nil, err
		}
	}
	t.notePadding(kept)
	if t.NoSubspaces == "" {
		t.checkRanks(keys, kept)
	}
	for _, s := range kept {
		t.Samples = append(t.Samples, s.Sample)
		for _, v := range s.views {
			if v.basis != nil && t.NoSubspaces == "" {
				bases = append(bases, v.basis)
			}
		}
	}
	return bases, nil
}

// viewNames returns the views that every sample must have, in order.
func viewNames(keys spec.Spec, all []Finding) ([]string, error) {
	var names, others []string
	seen := map[string]bool{}
	for _, s := range all {
		for _, v := range s.views {
			if !seen[v.Name] {
				names, seen[v.Name] = append(names, v.Name), true
			}
		}
		if others == nil {
			others = s.otherViews
		}
	}
	if err := spec.CheckSpelling(spec.FieldView, names); err != nil || len(names)+len(others) == 0 {
		return nil, err
	}
	if chosen := keys.Keep.Views; len(chosen) > 0 {
		slices.SortFunc(names, func(a, b string) int { return chosen.Index(a) - chosen.Index(b) })
		return names, spec.CheckViewNames("keep: views", chosen, slices.Concat(names, others))
	}
	if len(keys.Views) == 0 {
		slices.SortFunc(names, pattern.Compare)
	}
	return names, spec.CheckViewNames("subspace: orders", words.Keys(keys.Subspace.Orders), names)
}

// Droppable is a fault in some samples, with the rule that would drop them.
type Droppable struct {
	error
	Cure func(*spec.Keep)
}
