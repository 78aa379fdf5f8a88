package splits

import (
	"fmt"
	"slices"
	"strings"

	"repro/datasets/spec"
	"repro/internal/words"
)

// NumberRecordings sets Groups. The fields of group identify a recording, and by default the field of that name.
// A sample that lacks them belongs with those of the same source, or if it is a ready-made sub-clip, with its whole sequence.
func (d *Population) NumberRecordings(group []string, sourceOf func(sample int) string) error {
	inferred := len(group) == 0 && d.lacksGroupForSubClips()
	if inferred {
		group = d.commonFields()
	} else if len(group) == 0 {
		group = []string{spec.FieldGroup}
	}
	numbers := map[string]int{}
	d.Groups = make([]int, len(d.Names))
	for i, fields := range d.Fields {
		var values []string
		for _, field := range group {
			values = append(values, fields.Get(field))
		}
		key := fmt.Sprintf("%q", values)
		if slices.Contains(values, "") {
			key = sourceOf(i)
		}
		if _, ok := numbers[key]; !ok {
			numbers[key] = len(numbers)
		}
		d.Groups[i] = numbers[key]
	}
	if inferred {
		return d.checkInferred(group)
	}
	return nil
}

func (d *Population) lacksGroupForSubClips() bool {
	return slices.ContainsFunc(d.All(), func(i int) bool { return !d.whole(i) }) && slices.Contains(d.Values(spec.FieldGroup), "")
}

// commonFields returns the fields that sub-clips and whole sequences all have.
func (d *Population) commonFields() []string {
	return slices.DeleteFunc(words.Keys(d.Fields[0]), func(field string) bool {
		return field == spec.FieldSample || strings.EqualFold(field, d.Protocol.TrainOnly) || slices.Contains(d.Values(field), "")
	})
}

// checkInferred makes sure that the common fields do tell which sequence a sub-clip was cut from, wherever that decides its side.
func (d *Population) checkInferred(fields []string) error {
	if len(d.Protocol.Named()) > 0 || d.dealtBy() != nil {
		return nil
	}
	const advice = "name the fields that identify a recording with group, as in group: [label, take]"
	wholes := map[int]int{}
	for i, group := range d.Groups {
		if other, taken := wholes[group]; taken && d.whole(i) {
			return fmt.Errorf("protocol: train_only must know which sequence a sub-clip was cut from, but %s and %s agree in %s; %s", d.Names[other], d.Names[i], words.List(fields), advice)
		} else if d.whole(i) {
			wholes[group] = i
		}
	}
	if d.Presplit() {
		return nil
	}
	for i, group := range d.Groups {
		if _, found := wholes[group]; !found {
			return fmt.Errorf("protocol: train_only finds no whole sequence with the %s of the sub-clip %s; %s", words.List(fields), d.Names[i], advice)
		}
	}
	return nil
}
