package decode

import (
	"fmt"
	"slices"
	"strings"

	"repro/datasets/internal/pattern"
	"repro/internal/formats/array"
	"repro/internal/words"
)

// Variable is an array of a file, with what its name says of it.
type Variable struct {
	Name string
	pattern.Match
	Value array.Value
}

// variables returns the arrays of a file that hold samples.
func (d *Decoder) variables(root array.Value) ([]Variable, error) {
	if d.variable == nil && d.Variable != "" {
		value, err := root.Lookup(d.Variable)
		if err != nil {
			return nil, fmt.Errorf("variable: %w", err)
		}
		return []Variable{{Value: value}}, nil
	}
	candidates := slices.DeleteFunc(ArraysIn(root, ""), func(v Variable) bool { return d.labelsFrom(v.Name) })
	names := make([]string, len(candidates))
	for i, v := range candidates {
		names[i] = v.Name
	}
	if len(candidates) == 0 {
		return nil, fmt.Errorf("it holds %s, and no array of numbers", root.Describe())
	}
	if d.variable == nil {
		if len(candidates) > 1 {
			return nil, fmt.Errorf("it holds several arrays: %s; name one with the key variable", words.List(names))
		}
		return []Variable{{Value: candidates[0].Value}}, nil
	}
	var found []Variable
	for _, v := range candidates {
		// The slash-free name gets an extension, so that a dot in it is not taken for one.
		if m, ok := d.variable.Match(v.Name + "."); ok {
			v.Match = m
			found = append(found, v)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("variable: none of its arrays fits %s; it holds %s", d.Variable, words.List(names))
	}
	slices.SortFunc(found, func(a, b Variable) int { return pattern.Compare(a.Name, b.Name) })
	return found, nil
}

// labelsFrom reports whether the named variable is a source of fields.
func (d *Decoder) labelsFrom(name string) bool {
	return slices.ContainsFunc(d.ignored, func(p *pattern.Pattern) bool {
		_, ok := p.Match(name)
		return ok
	})
}

// ArraysIn lists, by dotted name, the values that could be samples. Single numbers and text are not.
func ArraysIn(v array.Value, name string) []Variable {
	if v.Kind != array.Struct {
		if holdsNumbers(v) && (name == "" || len(v.Data) > 1 || v.Kind == array.List) {
			return []Variable{{Name: name, Value: v}}
		}
		return nil
	}
	var found []Variable
	for i, item := range v.Items {
		found = append(found, ArraysIn(item, strings.TrimPrefix(name+"."+v.Names[i], "."))...)
	}
	return found
}

func holdsNumbers(v array.Value) bool {
	return v.Kind == array.Numeric || v.Kind == array.List && slices.ContainsFunc(v.Items, holdsNumbers)
}
