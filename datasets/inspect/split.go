package inspect

import (
	"slices"

	"repro/datasets/spec"
)

// This file proposes the protocol for data that comes with a split, or with subjects.

var (
	trainingNames   = spec.Values{"training", "train", "trn", "tr"}
	testNames       = spec.Values{"testing", "test", "tst", "te", "ts"}
	validationNames = spec.Values{"validation", "valid", "val", "dev"}
	splitNames      = slices.Concat(trainingNames, testNames, validationNames)
)

// testedOf returns the name of the test set, or else of the validation set. It returns nil unless
// the values are all names of splits, and one is for training.
func testedOf(values []string) spec.Values {
	if !slices.ContainsFunc(values, trainingNames.Has) || slices.ContainsFunc(values, func(value string) bool { return !splitNames.Has(value) }) {
		return nil
	}
	for _, side := range []spec.Values{testNames, validationNames} {
		if i := slices.IndexFunc(values, side.Has); i >= 0 {
			return spec.Values{values[i]}
		}
	}
	return nil
}

func fixedSplit(names []string) spec.Protocol {
	protocol := spec.Protocol{Type: spec.Fixed, Test: map[string]spec.Values{spec.FieldSplit: testedOf(names)}}
	if i := slices.IndexFunc(names, validationNames.Has); i >= 0 && slices.ContainsFunc(names, testNames.Has) {
		protocol.Validation = map[string]spec.Values{spec.FieldSplit: {names[i]}}
	}
	return protocol
}

func (p *proposal) splitBySubject() {
	p.Protocol.By = fieldSubject
	p.remarkf("The samples of one subject stay on one side of a split, since they are alike and would raise the score.")
}
