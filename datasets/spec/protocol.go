package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"repro/internal/words"
)

// Protocol says how samples are split and scored.
type Protocol struct {
	Type          string              `yaml:"type,omitempty" enum:"random-split,fixed,listed,k-fold,leave-one-out,clustering,verification" doc:"The kind of evaluation. Default: random-split."`
	Repeats       int                 `yaml:"repeats,omitempty" min:"1" max:"10000" doc:"How often the protocol runs, each time with new seeds. Default: 1."`
	Train         float64             `yaml:"train,omitempty" above:"0" max:"1" doc:"The share of each class that trains, rounded up; in verification, the share of the classes. Default: 0.5."`
	TrainPerClass int                 `yaml:"train_per_class,omitempty" min:"1" doc:"In place of train: the number of each class's recordings that train."`
	Test          map[string]Values   `yaml:"test,omitempty" doc:"For fixed and verification: samples with one of the listed values in each of these fields test, and the others train."`
	Tests         []map[string]Values `yaml:"tests,omitempty" doc:"For listed: a split for each entry, which is written as test is."`
	Validation    map[string]Values   `yaml:"validation,omitempty" doc:"Samples with one of the listed values in each of these fields neither train nor test. tune scores its candidates on them."`
	Sets          string              `yaml:"sets,omitempty" doc:"A field of test, each of whose values is scored as a test set of its own."`
	Folds         int                 `yaml:"folds,omitempty" min:"2" max:"1000" doc:"The k of k-fold. Default: 5."`
	By            string              `yaml:"by,omitempty" doc:"A field, such as subject, whose values are left out, or dealt to the sides, whole. Under fixed and listed, it is what tune holds out. Default: each recording, or the fields of test."`
	TrainOnly     string              `yaml:"train_only,omitempty" doc:"A field that only ready-made sub-clips have. They never test."`
	Subsample     float64             `yaml:"subsample,omitempty" above:"0" max:"1" doc:"For clustering: the share of each class that a repeat draws. Default: 1."`
	FalseAccept   float64             `yaml:"false_accept,omitempty" above:"0" max:"1" doc:"For verification: the false-accept rate at which the verification rate is read. Default: 0.01."`
}

// The types of protocol.
const (
	RandomSplit  = "random-split"
	Fixed        = "fixed"
	Listed       = "listed"
	KFold        = "k-fold"
	LeaveOneOut  = "leave-one-out"
	Clustering   = "clustering"
	Verification = "verification"
)

// protocolKeys lists the keys that each type takes beside type and repeats.
var protocolKeys = map[string][]string{
	RandomSplit:  {"train", "train_per_class", "by", "train_only", "validation"},
	Fixed:        {"test", "sets", "by", "train_only", "validation"},
	Listed:       {"tests", "by", "train_only", "validation"},
	KFold:        {"folds", "by", "train_only", "validation"},
	LeaveOneOut:  {"by", "train_only", "validation"},
	Clustering:   {"subsample"},
	Verification: {"train", "test", "sets", "train_only", "validation", "false_accept"},
}

// FalseAcceptRate returns FalseAccept, or its default.
func (p Protocol) FalseAcceptRate() float64 { return cmp.Or(p.FalseAccept, 0.01) }

// Resolved returns the protocol with its defaults spelled out.
func (p Protocol) Resolved() Protocol {
	p.Type = cmp.Or(p.Type, RandomSplit)
	p.Repeats = cmp.Or(p.Repeats, 1)
	p.Train = cmp.Or(p.Train, 0.5)
	p.Folds = cmp.Or(p.Folds, 5)
	p.Subsample = cmp.Or(p.Subsample, 1)
	p.FalseAccept = p.FalseAcceptRate()
	return p
}

// Validate reports keys that do not belong to the type, or that contradict each other.
func (p Protocol) Validate() error {
	kind := p.Resolved().Type
	allowed, ok := protocolKeys[kind]
	if !ok {
		return fmt.Errorf("unknown protocol type %q", kind)
	}
	given := words.Given(map[string]bool{
		"train": p.Train != 0, "test": len(p.Test) > 0, "sets": p.Sets != "", "folds": p.Folds != 0, "by": p.By != "",
		"train_only": p.TrainOnly != "", "subsample": p.Subsample != 0, "false_accept": p.FalseAccept != 0,
		"train_per_class": p.TrainPerClass != 0, "tests": len(p.Tests) > 0, "validation": len(p.Validation) > 0,
	})
	for _, key := range given {
		if !slices.Contains(allowed, key) {
			return fmt.Errorf("the %s protocol has no key %s; it takes repeats, %s", kind, key, words.List(allowed))
		}
	}
	switch {
	case p.Train >= 1:
		return errors.New("train must be below 1, to leave samples to test on")
	case kind == Fixed && len(p.Test) == 0:
		return errors.New("the fixed protocol needs test, such as test: {subject: [5, 6]}")
	case kind == Listed && (len(p.Tests) == 0 || slices.ContainsFunc(p.Tests, func(test map[string]Values) bool { return len(test) == 0 })):
		return errors.New("the listed protocol needs tests, such as tests: [{subject: [1, 3]}, {subject: [2, 4]}]")
	case p.Train != 0 && p.TrainPerClass != 0:
		return errors.New("give train or train_per_class, not both")
	case p.Train != 0 && len(p.Test) > 0:
		return errors.New("give train or test, not both")
	case p.Sets != "" && p.Test[p.Sets] == nil:
		return fmt.Errorf("sets names the field %q, so test must list its values", p.Sets)
	}
	for _, test := range p.Tests {
		if err := checkValueLists("tests", test); err != nil {
			return err
		}
	}
	return cmp.Or(checkValueLists("test", p.Test), checkValueLists("validation", p.Validation))
}

// Named returns the test sets that the protocol names, one for each split of a repeat, or nil if it deals them.
func (p Protocol) Named() []map[string]Values {
	if len(p.Test) > 0 {
		return []map[string]Values{p.Test}
	}
	return p.Tests
}

// TestFields returns, sorted, the fields by which the protocol names its test sets.
func (p Protocol) TestFields() (fields []string) {
	for _, test := range p.Named() {
		for field := range test {
			fields = append(fields, strings.ToLower(field))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(fields)))
}

// Draws reports whether another seed could give other splits.
func (p Protocol) Draws() bool { return p.Resamples() && p.Type != LeaveOneOut && p.Type != Listed }

// Resamples reports whether splits differ in their samples.
func (p Protocol) Resamples() bool {
	if p.Type == Clustering {
		return p.Resolved().Subsample < 1
	}
	return len(p.Named()) != 1
}

// Task returns "classification", "clustering" or "verification".
func (s Spec) Task() string { return s.Protocol.Task() }

// Task returns "classification", "clustering" or "verification".
func (p Protocol) Task() string {
	if kind := p.Type; kind == Clustering || kind == Verification {
		return kind
	}
	return "classification"
}

// Tests returns the names of each split's test sets. A single set has the empty name.
func (s Spec) Tests() []string {
	if s.Protocol.Sets == "" {
		return []string{""}
	}
	return slices.Clone(s.Protocol.Test[s.Protocol.Sets])
}

// Splits returns the number of splits, or 0 if that depends on the data.
func (s Spec) Splits() int {
	p := s.Protocol.Resolved()
	switch p.Type {
	case LeaveOneOut:
		return 0
	case Listed:
		return p.Repeats * len(p.Tests)
	case KFold:
		return p.Repeats * p.Folds
	}
	return p.Repeats
}
