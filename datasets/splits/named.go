package splits

import (
	"errors"
	"fmt"
	"slices"

	"repro/datasets/spec"
	"repro/internal/words"
)

// having returns a test for the samples that have one of the listed values in each field. Key is for messages.
func (d *Population) having(key string, listed map[string]spec.Values) (func(sample int) bool, error) {
	for _, field := range words.Keys(listed) {
		values := spec.Values(slices.Compact(slices.Sorted(slices.Values(d.Values(field)))))
		for _, value := range listed[field] {
			if !values.Has(value) {
				return nil, fmt.Errorf("%s lists %s %q, which no sample has; they have %s", key, field, value, words.List(values))
			}
		}
	}
	return func(i int) bool { return spec.Keep{Where: listed}.Rejects(d.Fields[i], true) == "" }, nil
}

// named returns a split for each test set that the protocol names.
func (d *Population) named(p spec.Protocol, free []int) (splits []Split, err error) {
	for _, test := range p.Named() {
		tests, err := d.having("test", test)
		if err != nil {
			return nil, err
		}
		split := twoSided(free, tests)
		tested := split.Tests[0].Samples
		if len(p.Validation) > 0 && len(tested) != len(twoSided(d.All(), tests).Tests[0].Samples) {
			return nil, errors.New("some samples fit both test and validation; choosing options on them would be choosing on test labels")
		}
		if p.Sets != "" {
			split.Tests = nil
			for _, name := range p.Test[p.Sets] {
				set := twoSided(tested, func(i int) bool { return words.Canonical(d.Fields[i].Get(p.Sets)) == words.Canonical(name) })
				split.Tests = append(split.Tests, TestSet{name, set.Tests[0].Samples})
			}
		}
		splits = append(splits, split)
	}
	return splits, nil
}
