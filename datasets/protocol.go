package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Protocol says how samples are split and scored.
type Protocol struct {
	Type        string            `yaml:"type,omitempty" enum:"random-split,fixed,k-fold,leave-one-out,clustering,verification" doc:"The kind of evaluation. Default: random-split."`
	Repeats     int               `yaml:"repeats,omitempty" min:"1" max:"10000" doc:"How often the protocol runs, each time with new seeds. Default: 1."`
	Train       float64           `yaml:"train,omitempty" above:"0" max:"1" doc:"The share of each class that trains, rounded up; in verification, the share of the classes. Default: 0.5."`
	Test        map[string]Values `yaml:"test,omitempty" doc:"For fixed and verification: samples with one of the listed values in each of these fields test, and the others train."`
	Sets        string            `yaml:"sets,omitempty" doc:"A field of test, each of whose values is scored as a test set of its own."`
	Folds       int               `yaml:"folds,omitempty" min:"2" max:"1000" doc:"The k of k-fold. Default: 5."`
	By          string            `yaml:"by,omitempty" doc:"A field, such as subject, whose values are left out, or dealt to the sides, whole. Default: each recording."`
	TrainOnly   string            `yaml:"train_only,omitempty" doc:"A field that only ready-made sub-clips have. They never test."`
	Subsample   float64           `yaml:"subsample,omitempty" above:"0" max:"1" doc:"For clustering: the share of each class that a repeat draws. Default: 1."`
	FalseAccept float64           `yaml:"false_accept,omitempty" above:"0" max:"1" doc:"For verification: the false-accept rate at which the verification rate is read. Default: 0.01."`
}

const (
	randomSplit  = "random-split"
	fixedSplit   = "fixed"
	kFold        = "k-fold"
	leaveOneOut  = "leave-one-out"
	clustering   = "clustering"
	verification = "verification"
)

// protocolKeys lists the keys that each type takes beside type and repeats.
var protocolKeys = map[string][]string{
	randomSplit:  {"train", "by", "train_only"},
	fixedSplit:   {"test", "sets", "train_only"},
	kFold:        {"folds", "by", "train_only"},
	leaveOneOut:  {"by", "train_only"},
	clustering:   {"subsample"},
	verification: {"train", "test", "sets", "train_only", "false_accept"},
}

// FalseAcceptRate returns FalseAccept, or its default.
func (p Protocol) FalseAcceptRate() float64 { return cmp.Or(p.FalseAccept, 0.01) }

// resolved returns the protocol with its defaults spelled out.
func (p Protocol) resolved() Protocol {
	p.Type = cmp.Or(p.Type, randomSplit)
	p.Repeats = cmp.Or(p.Repeats, 1)
	p.Train = cmp.Or(p.Train, 0.5)
	p.Folds = cmp.Or(p.Folds, 5)
	p.Subsample = cmp.Or(p.Subsample, 1)
	p.FalseAccept = p.FalseAcceptRate()
	return p
}

// Validate reports keys that do not belong to the type, or that contradict each other.
func (p Protocol) Validate() error {
	kind := p.resolved().Type
	allowed, ok := protocolKeys[kind]
	if !ok {
		return fmt.Errorf("unknown protocol type %q", kind)
	}
	given := keysGiven(map[string]bool{
		"train": p.Train != 0, "test": len(p.Test) > 0, "sets": p.Sets != "", "folds": p.Folds != 0, "by": p.By != "",
		"train_only": p.TrainOnly != "", "subsample": p.Subsample != 0, "false_accept": p.FalseAccept != 0,
	})
	for _, key := range given {
		if !slices.Contains(allowed, key) {
			return fmt.Errorf("the %s protocol has no key %s; it takes repeats, %s", kind, key, list(allowed))
		}
	}
	switch {
	case p.Train >= 1:
		return errors.New("train must be below 1, to leave samples to test on")
	case kind == fixedSplit && len(p.Test) == 0:
		return errors.New("the fixed protocol needs test, such as test: {subject: [5, 6]}")
	case p.Train != 0 && len(p.Test) > 0:
		return errors.New("give train or test, not both")
	case p.Sets != "" && p.Test[p.Sets] == nil:
		return fmt.Errorf("sets names the field %q, so test must list its values", p.Sets)
	}
	return checkValueLists("test", p.Test)
}

// resamples reports whether splits differ in their samples.
func (p Protocol) resamples() bool {
	if p.Type == clustering {
		return p.resolved().Subsample < 1
	}
	return len(p.Test) == 0
}

// Task returns "classification", "clustering" or "verification".
func (s Spec) Task() string {
	if kind := s.Protocol.Type; kind == clustering || kind == verification {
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
	p := s.Protocol.resolved()
	switch {
	case p.Type == leaveOneOut, p.Type == randomSplit && p.TrainOnly != "":
		return 0
	case p.Type == kFold:
		return p.Repeats * p.Folds
	}
	return p.Repeats
}
