package datasets

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// blocks divides samples into the sets that must stay on one side of a split: recordings,
// or those that share the field of by, or in verification, subjects.
func (d *Dataset) blocks(samples []int) ([][]int, error) {
	by := d.spec.Protocol.By
	if d.spec.Task() == verification {
		by = fieldLabel
	}
	var blocks [][]int
	numbers := map[any]int{}
	for _, i := range samples {
		var key any = d.groups[i]
		if by != "" {
			if key = d.table.Samples[i].Fields.get(by); key == "" {
				return nil, fmt.Errorf("by is %s, which %s lacks", by, d.table.Samples[i].Name)
			}
		}
		if _, ok := numbers[key]; !ok {
			numbers[key], blocks = len(blocks), append(blocks, nil)
		}
		blocks[numbers[key]] = append(blocks[numbers[key]], i)
	}
	return blocks, nil
}

// dealer deals blocks of samples at random, class by class.
type dealer struct {
	*Dataset
	rng *rand.Rand
}

// strata returns each class's blocks, shuffled. Blocks that span classes, and the subjects
// of verification, make one more stratum.
func (d dealer) strata(blocks [][]int) [][][]int {
	mixed := len(d.classes)
	strata := make([][][]int, mixed+1)
	for _, block := range blocks {
		stratum := d.labels[block[0]]
		if d.spec.Task() == verification || slices.ContainsFunc(block, func(i int) bool { return d.labels[i] != d.labels[block[0]] }) {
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
