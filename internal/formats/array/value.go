package array

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Kind says which fields of a [Value] are in use.
type Kind int

// The kinds of value.
const (
	Numeric     Kind = iota // Shape and Data
	Text                    // Text
	List                    // Shape and Items, row-major: a cell, string or struct array
	Struct                  // Names and Items, in the file's order
	Unsupported             // Text gives the reason; the rest of the file is still usable
)

// Value is a node in the tree that a file holds. The root of a MAT or NPZ file is a Struct
// of its variables.
type Value struct {
	Kind Kind
	Array
	Text  string
	Names []string
	Items []Value
}

// NewNumeric returns a Numeric value of row-major data.
func NewNumeric(shape []int, data []float64) Value {
	return Value{Kind: Numeric, Array: Array{Shape: shape, Data: data}}
}

// NewText returns a Text value.
func NewText(text string) Value { return Value{Kind: Text, Text: text} }

// NewTexts returns a List of row-major texts, or the one Text if the shape has no axes.
func NewTexts(shape []int, texts []string) Value {
	if len(shape) == 0 {
		return NewText(texts[0])
	}
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = NewText(text)
	}
	return NewList(shape, items)
}

// NewList returns a List of row-major items.
func NewList(shape []int, items []Value) Value {
	return Value{Kind: List, Array: Array{Shape: shape}, Items: items}
}

// NewStruct returns a Struct with one item for each name.
func NewStruct(names []string, items []Value) Value {
	return Value{Kind: Struct, Names: names, Items: items}
}

// NewUnsupported returns a placeholder for something that is not read, such as "complex numbers".
func NewUnsupported(reason string) Value { return Value{Kind: Unsupported, Text: reason} }

// Lookup follows a dotted path such as mot.jointTrajectories. In a List, a number picks
// an item, counting from 1 (X.2), and a name picks that field of every item, giving a List
// of the same shape. The empty path is v itself.
func (v Value) Lookup(path string) (Value, error) {
	for rest := path; rest != ""; {
		step, after := v.firstStep(rest)
		next, err := v.child(step)
		if err != nil {
			parent := strings.TrimSuffix(strings.TrimSuffix(path, rest), ".")
			if parent == "" {
				parent = "the file"
			}
			return Value{}, fmt.Errorf("no %q in %s, %w", step, parent, err)
		}
		v, rest = next, after
	}
	return v, nil
}

// firstStep splits a path after its first name. Names in NPZ and JSON files may hold dots.
func (v Value) firstStep(path string) (step, rest string) {
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '.') {
		if slices.Contains(v.Names, path[:end]) {
			return path[:end], strings.TrimPrefix(path[end:], ".")
		}
	}
	step, rest, _ = strings.Cut(path, ".")
	return step, rest
}

func (v Value) child(step string) (Value, error) {
	if i := slices.Index(v.Names, step); i >= 0 {
		return v.Items[i], nil
	}
	if v.Kind == List {
		if i, err := strconv.Atoi(step); err == nil && 1 <= i && i <= len(v.Items) {
			return v.Items[i-1], nil
		}
		if len(v.Items) > 0 && v.Items[0].Kind == Struct {
			return v.fieldOfEach(step)
		}
	}
	return Value{}, fmt.Errorf("which is %s", v.Describe())
}

func (v Value) fieldOfEach(name string) (Value, error) {
	fields := make([]Value, len(v.Items))
	for i, item := range v.Items {
		at := slices.Index(item.Names, name)
		if at < 0 {
			return Value{}, fmt.Errorf("whose item %d is %s", i+1, item.Describe())
		}
		fields[i] = item.Items[at]
	}
	return NewList(v.Shape, fields), nil
}

// Describe returns a noun phrase of one line, such as "an array of 400×41".
func (v Value) Describe() string {
	const maxNames, maxRunes = 30, 40
	switch {
	case v.Kind == Numeric && len(v.Shape) == 0:
		return "a number"
	case v.Kind == Numeric:
		return "an array of " + FormatShape(v.Shape)
	case v.Kind == Text:
		return fmt.Sprintf("the text %.*q", maxRunes, v.Text)
	case v.Kind == Unsupported:
		return "unsupported: " + v.Text
	case len(v.Items) == 0:
		return "empty"
	case v.Kind == List:
		return fmt.Sprintf("a list of %s, the first item %s", FormatShape(v.Shape), v.Items[0].Describe())
	case len(v.Names) > maxNames:
		return fmt.Sprintf("a struct of %s and %d more", strings.Join(v.Names[:maxNames], ", "), len(v.Names)-maxNames)
	}
	return "a struct of " + strings.Join(v.Names, ", ")
}
