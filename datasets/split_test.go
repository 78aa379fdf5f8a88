package datasets_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/datasets"
	"repro/internal/property"
	"repro/samples"
)

// population is one file of samples whose fields are given.
type population struct{ label, group, subject []float64 }

// evenly has every subject do each class once, in a recording of two samples.
func evenly(classes, subjects int) (p population) {
	for i := range 2 * classes * subjects {
		p.label, p.group, p.subject = append(p.label, float64(i/2/subjects)), append(p.group, float64(i/2)), append(p.subject, float64(i/2%subjects))
	}
	return p
}

func (p population) open(tb testing.TB, protocol string) *datasets.Dataset {
	tb.Helper()
	content := asMAT("X", matrixValue(noise("", len(p.label), 2)), "y", row(p.label...), "g", row(p.group...), "s", row(p.subject...))
	return open(tb, files{"a.mat": content}.write(tb), "path: a.mat, axes: [sample, feature], labels: y, fields: {group: g, subject: s}, protocol: {"+protocol+"}")
}

// distinct returns the sorted values that some samples have.
func distinct(values []float64, samples []int) []float64 {
	var some []float64
	for _, i := range samples {
		some = append(some, values[i])
	}
	slices.Sort(some)
	return slices.Compact(some)
}

func shares(values []float64, split datasets.Split) bool {
	trained := distinct(values, split.Train)
	return slices.ContainsFunc(distinct(values, split.Tests[0].Samples), func(x float64) bool { return slices.Contains(trained, x) })
}

func TestProtocols(t *testing.T) {
	p := evenly(4, 10)
	for _, c := range []struct {
		protocol            string
		splits, train, test int
		apart               []float64
		resampled           bool
	}{
		{"", 1, 40, 40, p.group, true},
		{"train: 0.7, repeats: 3", 3, 56, 24, p.group, true},
		{"train_per_class: 3, repeats: 2", 2, 24, 56, p.group, true},
		{"type: listed, tests: [{subject: [1, 2]}, {subject: [3, 4]}]", 2, 64, 16, p.subject, true},
		{"train: 0.61", 1, 56, 24, p.group, true},
		{"train: 0.2, by: subject", 1, 16, 64, p.subject, true},
		{"type: fixed, test: {Subject: [01, 2]}, repeats: 2", 2, 64, 16, p.subject, false},
		{"type: fixed, test: {subject: [1, 2], label: 0}", 1, 76, 4, p.group, false},
		{"type: k-fold, repeats: 2", 10, 64, 16, p.group, true},
		{"type: k-fold, folds: 2, by: subject", 2, 40, 40, p.subject, true},
		{"type: leave-one-out", 40, 78, 2, p.group, true},
		{"type: leave-one-out, by: subject", 10, 72, 8, p.subject, true},
		{"type: clustering, repeats: 2", 2, 0, 80, p.group, false},
		{"type: clustering, subsample: 0.3", 1, 0, 24, p.group, true},
		{"type: verification", 1, 40, 40, p.label, true},
		{"type: verification, test: {label: [0, 3]}", 1, 40, 40, p.label, false},
	} {
		d := p.open(t, c.protocol)
		splits := must(d.Splits(1))(t)
		if len(splits) != c.splits || d.Resampled() != c.resampled {
			t.Errorf("%s: %d splits, resampled: %v", c.protocol, len(splits), d.Resampled())
		}
		hashes := map[string]bool{}
		for i, s := range splits {
			if hashes[s.Hash] = true; s.Repeat != i || len(s.Train) != c.train || len(s.Tests[0].Samples) != c.test || shares(c.apart, s) {
				t.Errorf("%s: split %d is %+v", c.protocol, i, s)
			}
		}
		if want := map[bool]int{true: c.splits, false: 1}[c.resampled]; len(hashes) != want {
			t.Errorf("%s: %d hashes, want %d", c.protocol, len(hashes), want)
		}
	}
}

func TestFoldsTestEverySampleOnceAndKeepRecordingsWhole(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		var p population
		folds, group := rapid.IntRange(2, 4).Draw(r, "folds"), 0.0
		for class, groups := range rapid.SliceOfN(rapid.IntRange(4, 7), 2, 4).Draw(r, "recordings") {
			for range groups {
				group++
				for range rapid.IntRange(1, 3).Draw(r, "samples") {
					p.label, p.group = append(p.label, float64(class)), append(p.group, group)
				}
			}
		}
		p.subject = p.group
		d := p.open(t, fmt.Sprint("type: k-fold, folds: ", folds))
		var tested []int
		for _, split := range must(d.Splits(rapid.Uint64().Draw(r, "seed")))(t) {
			tested = append(tested, split.Tests[0].Samples...)
			inner := must(d.Validation(split, 0.2, 1))(t)
			if shares(p.group, split) || shares(p.group, inner) || len(distinct(p.label, split.Tests[0].Samples)) != len(d.Classes()) {
				r.Fatalf("the split %+v has the validation %+v", split, inner)
			}
			if both := slices.Sorted(slices.Values(append(inner.Train, inner.Tests[0].Samples...))); !slices.Equal(both, split.Train) {
				r.Fatalf("validation divides %v, not %v", both, split.Train)
			}
		}
		if slices.Sort(tested); !slices.Equal(tested, everything(d).Train) {
			r.Fatalf("the folds test %v", tested)
		}
	})
}

func TestSplitsDependOnSeedAndRepeatAlone(t *testing.T) {
	p := evenly(3, 6)
	for _, protocol := range []string{"type: random-split", "type: k-fold", "type: clustering, subsample: 0.5"} {
		few, more := must(p.open(t, protocol+", repeats: 2").Splits(7))(t), p.open(t, protocol+", repeats: 3")
		if !reflect.DeepEqual(few, must(more.Splits(7))(t)[:len(few)]) || few[0].Hash == must(more.Splits(8))(t)[0].Hash {
			t.Errorf("%s: the splits follow the repeats, or ignore the seed", protocol)
		}
	}
}

func TestVerification(t *testing.T) {
	p := evenly(10, 2)
	hash := func(more string) string { return must(p.open(t, "type: verification"+more).Splits(1))(t)[0].Hash }
	if hash("") != hash(", false_accept: 0.01") || hash("") == hash(", false_accept: 0.1") {
		t.Error("the hash does not follow the false-accept rate")
	}
	d := p.open(t, "type: verification")
	inner := must(d.Validation(must(d.Splits(1))(t)[0], 0.1, 1))(t)
	prepared := must(d.Prepare(t.Context(), inner, samples.Vector))(t)
	if shares(p.label, inner) || prepared.Classes != 3 || !slices.Equal(tally(prepared.Train.Labels), []int{4, 4, 4}) {
		t.Errorf("the validation %+v has the labels %v", inner, prepared.Train.Labels)
	}
}

func TestNamedTestSets(t *testing.T) {
	p := evenly(2, 4)
	split := must(p.open(t, "type: fixed, test: {subject: [3, 1]}, sets: subject").Splits(1))(t)[0]
	for i, want := range []float64{3, 1} {
		if set := split.Tests[i]; set.Name != fmt.Sprint(want) || !slices.Equal(distinct(p.subject, set.Samples), []float64{want}) {
			t.Errorf("got %+v", set)
		}
	}
}

func TestImpossibleSplits(t *testing.T) {
	for protocol, want := range map[string]string{
		"train: 0.9":                              "no sample is left",
		"type: k-fold, folds: 13":                 "only 12 groups",
		"type: fixed, test: {subject: 9}":         `subject "9", which no sample has; they have 0, 1, 2`,
		"type: fixed, test: {subject: [0, 1, 2]}": "fewer than two classes",
		"type: fixed, test: {label: 0}":           "no class that tests",
		"type: fixed, test: {sample: 'a.mat#1'}":  "one recording",
		"type: verification, test: {subject: 1}":  "never trained",
		"type: verification, test: {label: 1}":    "pairs of one subject and of two",
	} {
		_, err := evenly(4, 3).open(t, protocol).Splits(1)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", protocol, err, want)
		}
	}
}

func TestTrainPerClassNeedsEnoughOfEachClass(t *testing.T) {
	for protocol, want := range map[string]string{"train_per_class: 4": "has only 4 recordings", "train_per_class: 2, by: subject": "must stay together"} {
		_, err := evenly(3, 4).open(t, protocol).Splits(1)
		wantError(t, err, want)
	}
}
