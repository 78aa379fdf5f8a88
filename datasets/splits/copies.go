package splits

import (
	"errors"
	"fmt"
	"slices"

	"repro/datasets/spec"
	"repro/internal/words"
)

// A model that has trained on a copy of a test sample only has to remember it. So copies are
// dealt to one side where the protocol allows, and otherwise the one that would train is withheld.

// withCopiesJoined numbers the recordings, and gives those that are copies of each other one number.
// A recording of several samples stays as it is, since one shared sample does not make two of them the same.
func (d *Population) withCopiesJoined() []int {
	wholes := make([]int, len(d.Groups))
	for i, group := range d.Groups {
		if d.whole(i) {
			wholes[group]++
		}
	}
	joined, first := d.All(), map[[2]int]int{}
	for i, group := range d.Groups {
		if key := [2]int{d.Originals[i], d.Labels[i]}; d.whole(i) && wholes[group] == 1 && d.Protocol.Task() != spec.Clustering {
			if _, seen := first[key]; !seen {
				first[key] = group
			}
			joined[group] = first[key]
		}
	}
	numbers := make([]int, len(d.Groups))
	for i, group := range d.Groups {
		numbers[i] = joined[group]
	}
	return numbers
}

func (d *Population) testedOriginals(split Split) map[int]bool {
	tested := map[int]bool{}
	for _, set := range split.Tests {
		for _, i := range set.Samples {
			tested[d.Originals[i]] = true
		}
	}
	return tested
}

// withholdCopies keeps the copies of test samples, and their ready-made sub-clips, from training.
func (d *Population) withholdCopies(split *Split) {
	tested, copied := d.testedOriginals(*split), map[int]bool{}
	for _, i := range split.Train {
		copied[d.Groups[i]] = copied[d.Groups[i]] || tested[d.Originals[i]] && d.whole(i)
	}
	split.Train = slices.DeleteFunc(split.Train, func(i int) bool { return tested[d.Originals[i]] || copied[d.Groups[i]] && !d.whole(i) })
}

// Copies describes the samples that repeat an earlier one. It is empty if there are none.
func (d *Population) Copies() string {
	copies := slices.DeleteFunc(d.All(), func(i int) bool { return d.Originals[i] == i })
	if len(copies) == 0 {
		return ""
	}
	text := fmt.Sprintf("%s duplicated another exactly: for example, %s is a copy of %s", words.Count(len(copies), "sample"), d.Names[copies[0]], d.Names[d.Originals[copies[0]]])
	if d.Protocol.Task() != spec.Clustering {
		text += "; no copy of a test sample trains"
	}
	return text
}

// withCopies adds to a message about too few samples what may be its cause.
func (d *Population) withCopies(message string) error {
	if copies := d.Copies(); copies != "" {
		message += " (" + copies + ")"
	}
	return errors.New(message)
}
