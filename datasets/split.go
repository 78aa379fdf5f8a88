package datasets

import (
	"errors"
	"fmt"
	"slices"

	"repro/internal/seed"
)

// maxMemberships bounds splits × samples.
const maxMemberships = 1 << 26

// Resampled reports whether the splits differ in their samples, and not only in their seeds.
// Only then do they support a significance test.
func (d *Dataset) Resampled() bool { return d.spec.Protocol.resamples() && !d.presplit() }

// Splits applies the protocol. A split depends on the seed and its repeat alone,
// so raising repeats keeps the earlier ones.
func (d *Dataset) Splits(experimentSeed uint64) ([]Split, error) {
	p := d.spec.Protocol.resolved()
	if d.presplit() {
		p.Repeats = 1
	}
	var splits []Split
	for repeat := range p.Repeats {
		drawn, err := d.draw(p, dealer{d, seed.Rand(seed.Derive(experimentSeed, "split", repeat))})
		if err == nil && len(drawn)*p.Repeats*d.Len() > maxMemberships {
			err = errTooManySplits(len(drawn) * p.Repeats)
		}
		for i := 0; err == nil && i < len(drawn); i++ {
			drawn[i].Repeat = len(splits) + i
			err = d.finish(&drawn[i], d.whole)
		}
		if err != nil {
			return nil, fmt.Errorf("protocol: %w", err)
		}
		splits = append(splits, drawn...)
	}
	return splits, nil
}

func errTooManySplits(n int) error {
	return fmt.Errorf("%d splits of so many samples are too many; lower repeats, or use k-fold with fewer folds", n)
}

// draw returns the splits of one repeat.
func (d *Dataset) draw(p Protocol, deal dealer) ([]Split, error) {
	switch {
	case len(p.Test) > 0:
		split, err := d.fixed(p)
		return []Split{split}, err
	case d.presplit():
		return []Split{twoSided(d.all, d.whole)}, nil
	}
	blocks, err := d.blocks(d.all)
	if err != nil {
		return nil, err
	}
	switch p.Type {
	case clustering:
		drawn, _ := deal.share(blocks, func(n int) int { return roundUp(p.Subsample, n) })
		return []Split{{Tests: []TestSet{{Samples: drawn}}}}, nil
	case leaveOneOut:
		blocks = slices.DeleteFunc(blocks, func(block []int) bool { return !slices.ContainsFunc(block, d.whole) })
		if len(blocks)*d.Len() > maxMemberships {
			return nil, errTooManySplits(len(blocks))
		}
		return d.leavingOut(blocks), nil
	case kFold:
		if len(blocks) < p.Folds {
			return nil, fmt.Errorf("folds is %d, but the samples come in only %s", p.Folds, count(len(blocks), "group"))
		}
		return d.leavingOut(deal.folds(blocks, p.Folds)), nil
	}
	train, test := deal.share(blocks, func(n int) int { return roundUp(p.Train, n) })
	return []Split{{Train: train, Tests: []TestSet{{Samples: test}}}}, nil
}

func twoSided(samples []int, tests func(sample int) bool) Split {
	split := Split{Tests: make([]TestSet, 1)}
	for _, i := range samples {
		if tests(i) {
			split.Tests[0].Samples = append(split.Tests[0].Samples, i)
		} else {
			split.Train = append(split.Train, i)
		}
	}
	return split
}

func (d *Dataset) leavingOut(folds [][]int) []Split {
	splits := make([]Split, len(folds))
	for f, fold := range folds {
		splits[f] = twoSided(d.all, func(i int) bool { _, found := slices.BinarySearch(fold, i); return found })
	}
	return splits
}

func (d *Dataset) fixed(p Protocol) (Split, error) {
	for _, field := range sortedKeys(p.Test) {
		values := Values(slices.Compact(slices.Sorted(slices.Values(d.values(field)))))
		for _, value := range p.Test[field] {
			if !values.has(value) {
				return Split{}, fmt.Errorf("test lists %s %q, which no sample has; they have %s", field, value, list(values))
			}
		}
	}
	split := twoSided(d.all, func(i int) bool { return Keep{Where: p.Test}.rejects(d.table.Samples[i].Fields, true) == "" })
	if p.Sets != "" {
		tested := split.Tests[0].Samples
		split.Tests = nil
		for _, name := range p.Test[p.Sets] {
			set := twoSided(tested, func(i int) bool { return canonical(d.table.Samples[i].Fields.get(p.Sets)) == canonical(name) })
			split.Tests = append(split.Tests, TestSet{name, set.Tests[0].Samples})
		}
	}
	return split, nil
}

// whole reports whether a sample is not a ready-made sub-clip.
func (d *Dataset) whole(i int) bool {
	return d.table.Samples[i].Fields.get(d.spec.Protocol.TrainOnly) == ""
}

// presplit reports whether the files are one split already: some recordings have only
// sub-clips, and the others only a whole sequence.
func (d *Dataset) presplit() bool {
	if p := d.spec.Protocol.resolved(); p.Type != randomSplit || p.TrainOnly == "" {
		return false
	}
	split := twoSided(d.all, d.whole)
	_, _, straddles := overlap(d.groups, split.Train, split.Tests[0].Samples)
	return len(split.Train) > 0 && len(split.Tests[0].Samples) > 0 && !straddles
}

// overlap returns a sample from each side that have the same number.
func overlap(numbers, train, test []int) (a, b int, found bool) {
	trained := map[int]int{}
	for _, i := range train {
		trained[numbers[i]] = i
	}
	for _, j := range test {
		if i, ok := trained[numbers[j]]; ok {
			return i, j, true
		}
	}
	return 0, 0, false
}

// finish leaves out the samples that may not test, checks that the split can be scored, and hashes it.
func (d *Dataset) finish(split *Split, mayTest func(sample int) bool) error {
	task := d.spec.Task()
	if task != clustering && d.countClasses(split.Train) < 2 {
		return errors.New("fewer than two classes are left to train on")
	}
	for t := range split.Tests {
		set := &split.Tests[t]
		if a, b, found := overlap(d.groups, split.Train, set.Samples); found {
			return fmt.Errorf("%s would train and %s would test, but they are one recording; change test or group", d.table.Samples[a].Name, d.table.Samples[b].Name)
		}
		set.Samples = slices.DeleteFunc(set.Samples, func(i int) bool { return !mayTest(i) })
		if err := d.checkTestSet(split.Train, set.Samples); err != nil {
			return err
		}
	}
	rate := 0.0
	if task == verification {
		rate = d.spec.Protocol.FalseAcceptRate()
	}
	split.Hash = digest(task, rate, split.Train, split.Tests)
	return nil
}

func (d *Dataset) checkTestSet(train, test []int) error {
	a, b, shared := overlap(d.labels, train, test)
	classes, verifying := d.countClasses(test), d.spec.Task() == verification
	switch {
	case len(test) == 0:
		return errors.New("no sample is left to test on; each class needs more recordings, or a smaller training share")
	case verifying && shared:
		return fmt.Errorf("verification needs subjects that never trained, but %s trains and %s tests, both as %s",
			d.table.Samples[a].Name, d.table.Samples[b].Name, d.classes[d.labels[a]])
	case verifying && (classes < 2 || classes == len(test)):
		return fmt.Errorf("verification needs pairs of one subject and of two, but a test set has %s of %s", count(len(test), "sample"), count(classes, "subject"))
	case len(d.spec.Protocol.Test) > 0 && !verifying && !shared:
		return errors.New("no class that tests has a sample that trains; check that both sides spell their labels alike")
	}
	return nil
}

func (d *Dataset) countClasses(samples []int) int {
	present := map[int]bool{}
	for _, i := range samples {
		present[d.labels[i]] = true
	}
	return len(present)
}

// Validation divides a split's training samples again, to choose options without test labels.
// About the given share of each class's recordings is held out; in verification, that share of the subjects.
func (d *Dataset) Validation(split Split, share float64, validationSeed uint64) (Split, error) {
	if !(share > 0 && share < 1) {
		return Split{}, fmt.Errorf("the validation share is %g, but must be between 0 and 1", share)
	}
	if len(split.Train) == 0 {
		return Split{}, errors.New("there are no training samples to take a validation set from")
	}
	blocks, err := d.blocks(split.Train)
	if err != nil {
		return Split{}, err
	}
	least := 1
	if d.spec.Task() == verification {
		least = 2
	}
	deal := dealer{d, seed.Rand(seed.Derive(validationSeed, "validation", split.Repeat))}
	train, held := deal.share(blocks, func(n int) int { return max(1, min(n-least, roundUp(1-share, n))) })
	inner := Split{Repeat: split.Repeat, Train: train, Tests: []TestSet{{Samples: held}}}
	onlyClips := !slices.ContainsFunc(held, d.whole)
	if err := d.finish(&inner, func(i int) bool { return onlyClips || d.whole(i) }); err != nil {
		return Split{}, fmt.Errorf("validation: %w", err)
	}
	return inner, nil
}
