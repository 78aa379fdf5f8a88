package strictyaml

import (
	"errors"
	"strings"
)

// OptionError is a fault in one option, found by code that does not see the file. [Blame] finds its line.
type OptionError struct {
	// Path is dotted, and may lead into a list, as in "layers.dropout#2.rate".
	Path string
	Err  error
}

func (e *OptionError) Error() string { return e.Path + ": " + e.Err.Error() }

func (e *OptionError) Unwrap() error { return e.Err }

// InOption blames err on the option at a dotted path. If err is an [OptionError], its path continues that one.
// It returns nil for nil.
func InOption(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := err.(*OptionError); ok { //nolint:errorlint // a wrapper's words would be lost
		return &OptionError{path + "." + inner.Path, inner.Err}
	}
	return &OptionError{path, err}
}

// Blame places an error about a mapping on the line of the option at fault, or else on the mapping's first line.
// An [OptionError] names the option, and so does a message that starts with its key, as in "dims: too large".
// It returns nil for nil.
func Blame(mapping *Node, err error) error {
	if err == nil {
		return nil
	}
	var path []string
	cause := err
	for option := new(OptionError); errors.As(cause, &option); cause = option.Err {
		path = append(path, strings.Split(option.Path, ".")...)
	}
	word, _, _ := strings.Cut(cause.Error(), " ")
	path = append(path, strings.Split(strings.Trim(word, "`\":"), ".")...)
	return At(nearest(mapping, path), err)
}
