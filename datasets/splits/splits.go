// Package splits applies a protocol: it says which samples train and which test. It sees no matrices.
package splits

import (
	"errors"
	"fmt"
	"slices"

	"repro/datasets/internal/store"
	"repro/datasets/spec"
	"repro/internal/seed"
	"repro/internal/words"
)

// Split assigns samples, by index, to training and to test sets.
type Split struct {
	// Repeat counts the protocol's splits from 0. Each fold has its own number.
	Repeat int
	// Hash covers the membership, and all else in the protocol that affects a score.
	Hash string
	// Train is empty in clustering, where Tests[0] holds the samples to cluster.
	Train []int
	Tests []TestSet
}

// TestSet is a set of samples that gets a score of its own.
type TestSet struct {
	Name    string
	Samples []int
}

// Fitted returns the samples that a model is fitted on.
func (s Split) Fitted() []int {
	if len(s.Train) == 0 && len(s.Tests) > 0 {
		return s.Tests[0].Samples
	}
	return s.Train
}

// maxMemberships bounds splits × samples.
const maxMemberships = 1 << 26

// Resampled reports whether the splits differ in their samples, and not only in their seeds.
// Only then do they support a significance test.
func (d *Population) Resampled() bool { return d.Protocol.Resamples() && !d.Presplit() }

// Splits applies the protocol. A split depends on the seed and its repeat alone,
// so raising repeats keeps the earlier ones.
func (d *Population) Splits(experimentSeed uint64) ([]Split, error) {
	p := d.Protocol.Resolved()
	free, _, err := d.setAside()
	if err != nil {
		return nil, fmt.Errorf("protocol: %w", err)
	}
	var splits []Split
	for repeat := range p.Repeats {
		drawn, err := d.draw(p, free, dealer{d, seed.Rand(seed.Derive(experimentSeed, "split", repeat))})
		if err == nil && len(drawn)*p.Repeats*len(d.Names) > maxMemberships {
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

// draw returns the splits of one repeat, among the samples that are free to train or test.
func (d *Population) draw(p spec.Protocol, free []int, deal dealer) ([]Split, error) {
	switch {
	case len(p.Named()) > 0:
		return d.named(p, free)
	case d.Presplit():
		return []Split{twoSided(free, d.whole)}, nil
	}
	blocks, err := d.blocks(free, d.dealtBy())
	if err != nil {
		return nil, err
	}
	size := func(n int) int { return spec.RoundUp(p.Train, n) }
	switch {
	case p.Type == spec.Clustering:
		drawn, _ := deal.share(blocks, func(n int) int { return spec.RoundUp(p.Subsample, n) })
		return []Split{{Tests: []TestSet{{Samples: drawn}}}}, nil
	case p.Type == spec.LeaveOneOut:
		blocks = slices.DeleteFunc(blocks, func(block []int) bool { return !slices.ContainsFunc(block, d.whole) })
		if len(blocks)*len(d.Names) > maxMemberships {
			return nil, errTooManySplits(len(blocks))
		}
		return leavingOut(free, blocks), nil
	case p.Type == spec.KFold:
		if len(blocks) < p.Folds {
			return nil, fmt.Errorf("folds is %d, but the samples come in only %s", p.Folds, words.Count(len(blocks), "group"))
		}
		return leavingOut(free, deal.folds(blocks, p.Folds)), nil
	case p.TrainPerClass > 0:
		if err := d.checkPerClass(blocks, p.TrainPerClass); err != nil {
			return nil, err
		}
		size = func(int) int { return p.TrainPerClass }
	}
	train, test := deal.share(blocks, size)
	return []Split{{Train: train, Tests: []TestSet{{Samples: test}}}}, nil
}

// checkPerClass makes sure that each class can give so many blocks to training, and keep one to test.
func (d *Population) checkPerClass(blocks [][]int, train int) error {
	sizes := make([]int, len(d.Classes))
	for _, block := range blocks {
		if i := d.otherClassIn(block); i >= 0 {
			return fmt.Errorf("train_per_class counts within a class, but %s and %s must stay together and are of two; use train", d.Names[block[0]], d.Names[i])
		}
		sizes[d.Labels[block[0]]]++
	}
	if class := slices.Index(sizes, slices.Min(sizes)); sizes[class] <= train {
		return fmt.Errorf("train_per_class is %d, but the class %s has only %s, and one must test; lower it, or drop the class with keep.except",
			train, d.Classes[class], words.Count(sizes[class], "recording"))
	}
	return nil
}

func leavingOut(free []int, folds [][]int) []Split {
	splits := make([]Split, len(folds))
	for f, fold := range folds {
		splits[f] = twoSided(free, func(i int) bool { _, found := slices.BinarySearch(fold, i); return found })
	}
	return splits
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

// whole reports whether a sample is not a ready-made sub-clip.
func (d *Population) whole(i int) bool {
	return d.Fields[i].Get(d.Protocol.TrainOnly) == ""
}

// Presplit reports whether the files are one split already: some recordings have only
// sub-clips, and the others only a whole sequence.
func (d *Population) Presplit() bool {
	if p := d.Protocol.Resolved(); p.Type != spec.RandomSplit || p.TrainOnly == "" {
		return false
	}
	split := twoSided(d.All(), d.whole)
	_, _, straddles := overlap(d.Groups, split.Train, split.Tests[0].Samples)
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
func (d *Population) finish(split *Split, mayTest func(sample int) bool) error {
	task := d.Protocol.Task()
	d.withholdCopies(split)
	if task != spec.Clustering && d.CountClasses(split.Train) < 2 {
		return d.withCopies("fewer than two classes are left to train on")
	}
	for t := range split.Tests {
		set := &split.Tests[t]
		if a, b, found := overlap(d.Groups, split.Train, set.Samples); found {
			return fmt.Errorf("%s would train and %s would test, but they are one recording; change test or group", d.Names[a], d.Names[b])
		}
		set.Samples = slices.DeleteFunc(set.Samples, func(i int) bool { return !mayTest(i) })
		if err := d.checkTestSet(split.Train, set.Samples); err != nil {
			return err
		}
	}
	rate := 0.0
	if task == spec.Verification {
		rate = d.Protocol.FalseAcceptRate()
	}
	split.Hash = store.Digest(task, rate, split.Train, split.Tests)
	return nil
}

func (d *Population) checkTestSet(train, test []int) error {
	a, b, shared := overlap(d.Labels, train, test)
	classes, verifying := d.CountClasses(test), d.Protocol.Task() == spec.Verification
	switch {
	case len(test) == 0:
		return d.withCopies("no sample is left to test on; each class needs more recordings, or a smaller training share")
	case verifying && shared:
		return fmt.Errorf("verification needs subjects that never trained, but %s trains and %s tests, both as %s",
			d.Names[a], d.Names[b], d.Classes[d.Labels[a]])
	case verifying && (classes < 2 || classes == len(test)):
		return fmt.Errorf("verification needs pairs of one subject and of two, but a test set has %s of %s", words.Count(len(test), "sample"), words.Count(classes, "subject"))
	case len(d.Protocol.Named()) > 0 && !verifying && !shared:
		return errors.New("no class that tests has a sample that trains; check that both sides spell their labels alike")
	}
	return nil
}

// CountClasses counts the classes among some samples.
func (d *Population) CountClasses(samples []int) int {
	present := map[int]bool{}
	for _, i := range samples {
		present[d.Labels[i]] = true
	}
	return len(present)
}
