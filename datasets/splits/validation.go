package splits

import (
	"errors"
	"fmt"
	"slices"

	"repro/datasets/spec"
	"repro/internal/seed"
	"repro/internal/words"
)

// setAside divides the samples into those that may train or test, and the protocol's named validation set.
func (d *Population) setAside() (free, validation []int, err error) {
	if len(d.Protocol.Validation) == 0 {
		return d.All(), nil, nil
	}
	validates, err := d.having("validation", d.Protocol.Validation)
	if err != nil {
		return nil, nil, err
	}
	sides := twoSided(d.All(), validates)
	free, validation = sides.Train, sides.Tests[0].Samples
	if len(validation) == 0 {
		return nil, nil, errors.New("no sample has all the values that validation lists")
	}
	if a, b, found := overlap(d.Groups, free, validation); found {
		return nil, nil, fmt.Errorf("%s would validate and %s would not, but they are one recording; change validation or group", d.Names[b], d.Names[a])
	}
	return free, validation, nil
}

// Validation returns a split on which to choose options without test labels. It tests on the named validation set,
// or else on about the given share of the training samples, which it holds out by the same unit as the test set.
func (d *Population) Validation(split Split, share float64, validationSeed uint64) (Split, error) {
	if !(share > 0 && share < 1) {
		return Split{}, fmt.Errorf("the validation share is %g, but must be between 0 and 1", share)
	}
	if len(split.Train) == 0 {
		return Split{}, errors.New("there are no training samples to take a validation set from")
	}
	_, held, err := d.setAside()
	if err != nil {
		return Split{}, err
	}
	train := slices.DeleteFunc(slices.Clone(split.Train), func(i int) bool { _, found := slices.BinarySearch(held, i); return found })
	if held == nil {
		if train, held, err = d.holdOut(split, share, validationSeed); err != nil {
			return Split{}, err
		}
	}
	tested := d.testedOriginals(split)
	held = slices.DeleteFunc(held, func(i int) bool { return tested[d.Originals[i]] })
	inner := Split{Repeat: split.Repeat, Train: train, Tests: []TestSet{{Samples: held}}}
	onlyClips := !slices.ContainsFunc(held, d.whole)
	if err := d.finish(&inner, func(i int) bool { return onlyClips || d.whole(i) }); err != nil {
		if by := d.HeldOutBy(split); len(by) > 0 {
			return Split{}, fmt.Errorf("validation, which holds out by %s as the test does (protocol.by changes that): %w", words.List(by), err)
		}
		return Split{}, fmt.Errorf("validation: %w", err)
	}
	return inner, nil
}

func (d *Population) holdOut(split Split, share float64, validationSeed uint64) (train, held []int, err error) {
	blocks, err := d.blocks(split.Train, d.HeldOutBy(split))
	if err != nil {
		return nil, nil, err
	}
	least := 1
	if d.Protocol.Task() == spec.Verification {
		least = 2
	}
	deal := dealer{d, seed.Rand(seed.Derive(validationSeed, "validation", split.Repeat))}
	train, held = deal.share(blocks, func(n int) int { return max(1, min(n-least, spec.RoundUp(1-share, n))) })
	return train, held, nil
}

// HeldOutBy returns the fields whose values a validation set takes whole, or nil for recordings. After a test on
// named subjects, that is the subject. A field is of no use if it only names the sides, or has one value in training.
func (d *Population) HeldOutBy(split Split) []string {
	if by := d.dealtBy(); by != nil {
		return by
	}
	return slices.DeleteFunc(d.Protocol.TestFields(), func(field string) bool {
		varies := slices.ContainsFunc(split.Train, func(i int) bool { return d.Fields[i][field] != d.Fields[split.Train[0]][field] })
		lacking := slices.ContainsFunc(split.Train, func(i int) bool { return d.Fields[i][field] == "" })
		return !varies || lacking || field == spec.FieldSplit || field == spec.FieldSample || field == spec.FieldLabel
	})
}
