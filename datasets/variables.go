package datasets

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"repro/datasets/internal/pattern"
	"repro/internal/formats/array"
)

// fieldSource is a variable or a file that gives each sample's value of a field.
type fieldSource struct{ field, from string }

// truthSource is the pseudo-field under which a unit keeps its truth file.
const truthSource = "truth"

func (s fieldSource) key() string {
	switch s.field {
	case fieldLabel:
		return "labels"
	case truthSource:
		return "truth"
	}
	return "fields"
}

func (s fieldSource) isFile() bool {
	return s.field == truthSource || extension(s.from) != "" && arrayReaders[extension(s.from)] != nil
}

// fieldSources yields labels and fields.
func (l Layout) fieldSources() iter.Seq[fieldSource] {
	var sources []fieldSource
	if l.Labels != "" {
		sources = append(sources, fieldSource{fieldLabel, l.Labels})
	}
	for _, field := range sortedKeys(l.Fields) {
		sources = append(sources, fieldSource{strings.ToLower(field), l.Fields[field]})
	}
	return slices.Values(sources)
}

// companions yields the sources that are files of their own.
func (l Layout) companions() iter.Seq[fieldSource] {
	sources := slices.DeleteFunc(slices.Collect(l.fieldSources()), func(s fieldSource) bool { return !s.isFile() })
	if l.Truth != "" {
		sources = append(sources, fieldSource{truthSource, l.Truth})
	}
	return slices.Values(sources)
}

// variablePattern returns nil if variable is a plain name.
func (r Reading) variablePattern() (*pattern.Pattern, error) {
	if !strings.ContainsAny(r.Variable, "{}*") {
		return nil, nil
	}
	return pattern.Parse(r.Variable)
}

// variable is an array of a file, with what its name says of it.
type variable struct {
	name string
	pattern.Match
	value array.Value
}

// variables returns the arrays of a file that hold samples.
func (d *decoder) variables(root array.Value) ([]variable, error) {
	if d.variable == nil && d.Variable != "" {
		value, err := root.Lookup(d.Variable)
		if err != nil {
			return nil, fmt.Errorf("variable: %w", err)
		}
		return []variable{{value: value}}, nil
	}
	candidates := slices.DeleteFunc(arraysIn(root, ""), func(v variable) bool { return d.labelsFrom(v.name) })
	names := make([]string, len(candidates))
	for i, v := range candidates {
		names[i] = v.name
	}
	if len(candidates) == 0 {
		return nil, fmt.Errorf("it holds %s, and no array of numbers", root.Describe())
	}
	if d.variable == nil {
		if len(candidates) > 1 {
			return nil, fmt.Errorf("it holds several arrays: %s; name one with the key variable", list(names))
		}
		return []variable{{value: candidates[0].value}}, nil
	}
	var found []variable
	for _, v := range candidates {
		// The slash-free name gets an extension, so that a dot in it is not taken for one.
		if m, ok := d.variable.Match(v.name + "."); ok {
			v.Match = m
			found = append(found, v)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("variable: none of its arrays fits %s; it holds %s", d.Variable, list(names))
	}
	slices.SortFunc(found, func(a, b variable) int { return pattern.Compare(a.name, b.name) })
	return found, nil
}

// labelsFrom reports whether the named variable is a source of fields.
func (d *decoder) labelsFrom(name string) bool {
	return slices.ContainsFunc(d.ignored, func(p *pattern.Pattern) bool {
		_, ok := p.Match(name)
		return ok
	})
}

// arraysIn lists, by dotted name, the values that could be samples. Single numbers and text are not.
func arraysIn(v array.Value, name string) []variable {
	if v.Kind != array.Struct {
		if holdsNumbers(v) && (name == "" || len(v.Data) > 1 || v.Kind == array.List) {
			return []variable{{name: name, value: v}}
		}
		return nil
	}
	var found []variable
	for i, item := range v.Items {
		found = append(found, arraysIn(item, strings.TrimPrefix(name+"."+v.Names[i], "."))...)
	}
	return found
}

func holdsNumbers(v array.Value) bool {
	return v.Kind == array.Numeric || v.Kind == array.List && slices.ContainsFunc(v.Items, holdsNumbers)
}

// words reads a row or a column of numbers or texts. A matrix with one 1 for each sample gives its position.
func words(v array.Value) ([]string, error) {
	switch v.Kind {
	case array.Text:
		return []string{strings.TrimSpace(v.Text)}, nil
	case array.List:
		var all []string
		for _, item := range v.Items {
			some, err := words(item)
			if err != nil {
				return nil, err
			}
			all = append(all, some...)
		}
		return all, nil
	case array.Numeric:
		return numberWords(v.Array)
	}
	return nil, fmt.Errorf("it is %s, not a list of numbers or texts", v.Describe())
}

func numberWords(a array.Array) ([]string, error) {
	numbers := a.Data
	if shape := squeezed(a.Shape); len(shape) > 1 {
		if numbers = nil; len(shape) == 2 && len(a.Data) > 0 {
			a.Shape = shape
			if numbers = hotPositions(a); numbers == nil {
				numbers = hotPositions(a.Permute(1, 0))
			}
		}
		if numbers == nil {
			return nil, fmt.Errorf("it is %s, not a row, a column or a one-hot matrix", array.FormatShape(shape))
		}
	}
	all := make([]string, len(numbers))
	for i, x := range numbers {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, errors.New("value " + strconv.Itoa(i+1) + " is not a finite number")
		}
		all[i] = strconv.FormatFloat(x+0, 'f', -1, 64)
	}
	return all, nil
}

// hotPositions returns where the 1 of each row is, counted from 1, or nil if a row is not one 1 among zeros.
func hotPositions(a array.Array) []float64 {
	var positions []float64
	for row := range slices.Chunk(a.Data, a.Shape[1]) {
		hot := slices.Index(row, 1)
		nonZero := func(x float64) bool { return x != 0 }
		if hot < 0 || slices.ContainsFunc(row[:hot], nonZero) || slices.ContainsFunc(row[hot+1:], nonZero) {
			return nil
		}
		positions = append(positions, float64(hot+1))
	}
	return positions
}
