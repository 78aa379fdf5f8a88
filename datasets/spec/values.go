package spec

import (
	"errors"
	"fmt"
	"slices"

	"repro/internal/strictyaml"
	"repro/internal/words"
)

// Values is a list of words that YAML may also give as a single word. Numbers are kept as written.
type Values []string

// UnmarshalYAML accepts a scalar or a list of scalars.
func (v *Values) UnmarshalYAML(node *strictyaml.Node) error {
	*v = nil
	for _, item := range strictyaml.Items(node) {
		if !strictyaml.IsScalar(item) {
			return errors.New("want a value or a list of values; put quotes around text that starts with {")
		}
		if !strictyaml.IsNull(item) {
			*v = append(*v, item.Value)
		}
	}
	return nil
}

// MarshalYAML writes a single value without brackets.
func (v Values) MarshalYAML() (any, error) {
	if len(v) == 1 {
		return v[0], nil
	}
	return []string(v), nil
}

// JSONSchema describes what UnmarshalYAML accepts.
func (Values) JSONSchema() map[string]any {
	scalar := map[string]any{"type": []string{"string", "number", "boolean"}}
	return map[string]any{"anyOf": []any{scalar, map[string]any{"type": "array", "items": scalar}}}
}

// Index finds a field's value in the list, in any spelling.
func (v Values) Index(value string) int {
	value = words.Canonical(value)
	return slices.IndexFunc(v, func(listed string) bool { return words.Canonical(listed) == value })
}

// Has reports whether the list has a value, in any spelling.
func (v Values) Has(value string) bool { return v.Index(value) >= 0 }

func checkValueLists(key string, lists map[string]Values) error {
	for _, field := range words.Keys(lists) {
		values := lists[field]
		if len(values) == 0 {
			return fmt.Errorf("%s lists no value for %s", key, field)
		}
		for i, value := range values {
			if values.Index(value) != i {
				return fmt.Errorf("%s lists %s %q twice", key, field, value)
			}
		}
	}
	return nil
}

// CheckSpelling refuses values that have one canonical spelling. They may be
// one value that was typed twice, or two, as with the letters A and a.
func CheckSpelling(field string, values []string) error {
	spelling := map[string]string{}
	for _, value := range values {
		key := words.Canonical(value)
		if other, ok := spelling[key]; ok && other != value {
			return fmt.Errorf("%s is spelled both %q and %q; if they are the same, add rename: {%s: {%q: %q}}, and if not, rename one to something new",
				field, other, value, field, value, other)
		}
		spelling[key] = value
	}
	return nil
}
