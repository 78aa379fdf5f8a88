package survey

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/decode"
	"repro/datasets/spec"
	"repro/internal/words"
)

// UsualHeaders returns the commonest order of each set of column names, and counts the units that have another.
func UsualHeaders(all []Finding) (usual []decode.Header, others int) {
	counts := map[decode.Header]int{}
	var seen []decode.Header
	for _, s := range all {
		for _, h := range s.unit.Headers {
			if s.Index == 0 {
				if counts[h]++; counts[h] == 1 {
					seen = append(seen, h)
				}
			}
		}
	}
	slices.SortStableFunc(seen, func(a, b decode.Header) int { return counts[b] - counts[a] })
	taken := map[decode.Header]bool{}
	for _, h := range seen {
		if taken[h.Sorted()] {
			others += counts[h]
		} else {
			taken[h.Sorted()], usual = true, append(usual, h)
		}
	}
	return usual, others
}

func (t *Table) noteColumns(all []Finding) {
	var others int
	if t.Headers, others = UsualHeaders(all); others > 0 {
		t.Realigned = true
		t.notef("%s listed the columns in another order than most, and had them matched by name", words.Count(others, "file"))
	}
	for _, s := range all {
		t.LeftOut = append(t.LeftOut, slices.DeleteFunc(slices.Clone(s.unit.LeftOut), func(name string) bool { return slices.Contains(t.LeftOut, name) })...)
	}
	for _, name := range t.LeftOut {
		kind := "bookkeeping"
		if decode.IsLabelHeading(name) {
			kind = "a label"
		}
		t.notef("the column %s was taken for %s, and is no feature; if it is a measurement, list the columns by name", name, kind)
	}
}

// checkHeaders reports files that have different sets of columns, and one of those that they share in different places.
func checkHeaders(kept []Finding) error {
	for v := range kept[0].views {
		var first viewFinding
		for _, s := range kept {
			if first.header == "" {
				first = s.views[v]
			}
			if s.views[v].header == first.header {
				continue
			}
			usual := first.header.Names()
			for j, name := range s.views[v].header.Names() {
				if at := slices.Index(usual, name); at >= 0 && (j >= len(usual) || usual[j] != name) {
					return fmt.Errorf("%s has %s as column %d, but %s has it as column %d, and their other names differ; list the columns to read by name in columns",
						s.views[v].where, name, j+1, first.where, at+1)
				}
			}
		}
	}
	return nil
}

// listsSingleColumns reports whether the user has looked at columns one by one. A range may take in a label unnoticed.
func listsSingleColumns(keys spec.Spec) bool {
	spans, _ := keys.ColumnSpans()
	return slices.ContainsFunc(spans, func(s spec.Span) bool { return s.First == s.Last })
}

// steadyFeatures returns the first frame, with NaN for the features that change. It is nil if no whole number is left.
func steadyFeatures(frames *mat.Dense) []float64 {
	steady := frames.RawRowView(0)
	if !slices.ContainsFunc(steady, isWhole) {
		return nil
	}
	if rows := frames.RawMatrix().Rows; rows > 1 {
		steady = slices.Clone(steady)
		for j := range steady {
			for t := 1; t < rows && isWhole(steady[j]); t++ {
				if frames.At(t, j) != steady[j] {
					steady[j] = math.NaN()
				}
			}
		}
	}
	return steady
}

func isWhole(x float64) bool { return x == math.Trunc(x) }

// checkForLabels finds the label among the features where no header gives it away:
// a whole number that each class has to itself, in every frame of every sample.
func checkForLabels(kept []Finding) error {
	const leastSamples = 10 // Fewer might agree by chance.
	if len(kept) < leastSamples {
		return nil
	}
	for v, first := range kept[0].views {
		for j := range first.steady {
			if isLabel(kept, v, j) {
				return fmt.Errorf("feature %d of %s is the label: each class has its own whole number there; leave it out with columns, or if it is a measurement, list its column there on its own, as in 1-8,9", j+1, first.where)
			}
		}
	}
	return nil
}

func isLabel(kept []Finding, view, feature int) bool {
	valueOf, labelOf := map[string]float64{}, map[float64]string{}
	for _, s := range kept {
		steady, label := s.views[view].steady, s.Fields[spec.FieldLabel]
		if steady == nil || !isWhole(steady[feature]) {
			return false
		}
		value, known := valueOf[label]
		if _, taken := labelOf[steady[feature]]; known != taken || known && value != steady[feature] {
			return false
		}
		valueOf[label], labelOf[steady[feature]] = steady[feature], label
	}
	return len(valueOf) > 1 && 2*len(valueOf) <= len(kept)
}
