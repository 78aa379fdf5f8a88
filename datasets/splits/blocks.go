package splits

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"repro/datasets/spec"
	"repro/internal/words"
)

// dealtBy returns the field whose values stay on one side of a split, or nil if it is recordings that do.
func (d *Population) dealtBy() []string {
	switch {
	case d.Protocol.Task() == spec.Verification:
		return []string{spec.FieldLabel}
	case d.Protocol.By != "":
		return []string{d.Protocol.By}
	}
	return nil
}

// blocks divides samples into those that agree in some fields, or without fields, into recordings.
func (d *Population) blocks(samples []int, by []string) ([][]int, error) {
	type key struct {
		recording int
		values    string
	}
	var blocks [][]int
	numbers, recordings := map[key]int{}, d.withCopiesJoined()
	for _, i := range samples {
		k := key{recording: recordings[i]}
		for _, field := range by {
			value := d.Fields[i].Get(field)
			if value == "" {
				return nil, fmt.Errorf("by is %s, which %s lacks", field, d.Names[i])
			}
			k = key{values: k.values + "\x00" + words.Canonical(value)}
		}
		if _, ok := numbers[k]; !ok {
			numbers[k], blocks = len(blocks), append(blocks, nil)
		}
		blocks[numbers[k]] = append(blocks[numbers[k]], i)
	}
	return blocks, nil
}

// otherClassIn returns a sample that is not of the class of the block's first, or -1.
func (d *Population) otherClassIn(block []int) int {
	if at := slices.IndexFunc(block, func(i int) bool { return d.Labels[i] != d.Labels[block[0]] }); at >= 0 {
		return block[at]
	}
	return -1
}

// dealer deals blocks of samples at random, class by class.
type dealer struct {
	*Population
	rng *rand.Rand
}

// strata returns each class's blocks, shuffled. Blocks that span classes, and the subjects
// of verification, make one more stratum.
func (d dealer) strata(blocks [][]int) [][][]int {
	mixed := len(d.Classes)
	strata := make([][][]int, mixed+1)
	for _, block := range blocks {
		stratum := d.Labels[block[0]]
		if d.Protocol.Task() == spec.Verification || d.otherClassIn(block) >= 0 {
			stratum = mixed
		}
		strata[stratum] = append(strata[stratum], block)
	}
	for _, stratum := range strata {
		d.rng.Shuffle(len(stratum), func(i, j int) { stratum[i], stratum[j] = stratum[j], stratum[i] })
	}
	return slices.DeleteFunc(strata, func(stratum [][]int) bool { return len(stratum) == 0 })
}

// share returns the samples of size(n) out of each stratum's n blocks, and the rest, both sorted.
func (d dealer) share(blocks [][]int, size func(n int) int) (drawn, rest []int) {
	for _, stratum := range d.strata(blocks) {
		k := size(len(stratum))
		drawn = append(drawn, slices.Concat(stratum[:k]...)...)
		rest = append(rest, slices.Concat(stratum[k:]...)...)
	}
	slices.Sort(drawn)
	slices.Sort(rest)
	return drawn, rest
}

// folds deals the blocks in turn, so that folds differ by at most one block, in all and in each class.
func (d dealer) folds(blocks [][]int, k int) [][]int {
	folds := make([][]int, k)
	for i, block := range slices.Concat(d.strata(blocks)...) {
		folds[i%k] = append(folds[i%k], block...)
	}
	for _, fold := range folds {
		slices.Sort(fold)
	}
	return folds
}

// Units numbers, for each sample, the block that the protocol keeps whole.
func (d *Population) Units() []int {
	blocks, err := d.blocks(d.All(), d.dealtBy())
	if err != nil {
		return slices.Clone(d.Groups) // Splits reports the field that a sample lacks.
	}
	units := make([]int, len(d.Names))
	for unit, block := range blocks {
		for _, i := range block {
			units[i] = unit
		}
	}
	return units
}
