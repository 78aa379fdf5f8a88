package survey

import (
	"cmp"
	"fmt"
	"slices"

	"repro/datasets/internal/decode"
	"repro/datasets/spec"
	"repro/internal/words"
)

func (v *viewFinding) lookForBlanks(numbers []float64, holds string) {
	if decode.IsBlank(numbers) {
		v.zero = numbers[0] == 0
		v.absent = !v.zero && holds != spec.HoldsGraph
	}
	if holds == spec.HoldsVector {
		for _, x := range numbers {
			if x == 0 {
				v.zeros += 1 / float64(len(numbers))
			}
		}
	}
}

// withAllViews returns the samples that keep lets pass, with their views in the order of names.
// A view is missing if the files lack it, or fill it with NaN, or with zeros where those cannot be data.
func (t *Table) withAllViews(keys spec.Spec, all []Finding, names []string) (kept []Finding, err error) {
	zerosAreData := viewsWhereZerosAreData(keys, all)
	var lacking, empty []string
	var first string
	for _, s := range all {
		var views []viewFinding
		var missing string
		for _, name := range names {
			i := slices.IndexFunc(s.views, func(v viewFinding) bool { return v.Name == name })
			switch {
			case i < 0:
				missing = cmp.Or(missing, fmt.Sprintf("%s has no view %s", s.Name, name))
			case s.views[i].absent:
				missing = cmp.Or(missing, s.views[i].where+" is all NaN, the mark of a missing view")
			case s.views[i].zero && !zerosAreData[name]:
				missing = cmp.Or(missing, s.views[i].where+" is all zeros, the mark of a missing view")
			default:
				views = append(views, s.views[i])
			}
		}
		switch s.views = views; {
		case s.dropped != "":
			t.Dropped[s.dropped]++
		case missing != "" && keys.Keep.AllViews:
			t.Dropped["all_views"]++
		case missing != "":
			lacking, first = append(lacking, s.Name), cmp.Or(first, missing)
		default:
			if kept = append(kept, s); slices.ContainsFunc(views, func(v viewFinding) bool { return v.zero }) {
				empty = append(empty, s.Name)
			}
		}
	}
	if lacking != nil {
		err := fmt.Errorf("%s; add it, drop such samples (%d of %d) with keep: {all_views: true}, or choose views with keep.views", first, len(lacking), len(lacking)+len(kept))
		return nil, Droppable{err, func(k *spec.Keep) { k.AllViews = true }}
	}
	if empty != nil && keys.Content() == spec.HoldsGraph {
		t.notef("%s had no edges in some view, and may take a cluster alone: %s", words.Count(len(empty), "sample"), words.List(empty))
	} else if empty != nil {
		t.notef("%s had only zeros in some view, which were taken as data; keep: {all_views: true} would drop %s", words.Count(len(empty), "sample"), words.List(empty))
	}
	return kept, nil
}

// viewsWhereZerosAreData finds those of ready-made matrices, and of vectors that are short or, like counts of words, mostly zeros.
func viewsWhereZerosAreData(keys spec.Spec, all []Finding) map[string]bool {
	const shortest = 3
	excess, found := map[string]float64{}, map[string]bool{}
	for _, s := range all {
		for _, v := range s.views {
			if !v.zero && !v.absent {
				excess[v.Name] += v.zeros - 0.5
			}
			found[v.Name] = keys.Content() != spec.HoldsFrames && (keys.Content() != spec.HoldsVector || v.Decoded < shortest || excess[v.Name] > 0)
		}
	}
	return found
}

func (t *Table) notePadding(kept []Finding) {
	padded := 0
	for _, s := range kept {
		before := t.Padding
		for _, v := range s.views {
			t.Padding += v.padding
		}
		padded += min(1, t.Padding-before)
	}
	if padded > 0 {
		t.notef("%s of zeros or NaN, at the ends of %s, counted as padding and went unused", words.Count(t.Padding, "frame"), words.Count(padded, "sample"))
	}
}

func (t *Table) notef(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}
