package datasets

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
	"gopkg.in/yaml.v3"
)

// Values is a list of words that YAML may also give as a single word. Numbers are kept as written.
type Values []string

// UnmarshalYAML accepts a scalar or a list of scalars.
func (v *Values) UnmarshalYAML(node *yaml.Node) error {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	*v = nil
	for _, item := range items {
		if item.Kind == yaml.AliasNode {
			item = item.Alias
		}
		if item.Kind != yaml.ScalarNode {
			return errors.New("want a value or a list of values; put quotes around text that starts with {")
		}
		if item.Tag != "!!null" {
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

// index finds a field's value in the list, in any spelling.
func (v Values) index(value string) int {
	value = canonical(value)
	return slices.IndexFunc(v, func(listed string) bool { return canonical(listed) == value })
}

func (v Values) has(value string) bool { return v.index(value) >= 0 }

// canonical gives one spelling to values that differ only in letter case, Unicode form, spacing,
// a final full stop, or the way in which a whole number is written.
func canonical(value string) string {
	value = strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(value))), " "), ".")
	if value != "" && strings.Trim(value, "0123456789+-.e") == "" {
		if x, err := strconv.ParseFloat(value, 64); err == nil && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
			return strconv.FormatInt(int64(x), 10)
		}
	}
	return value
}

// folded is a path as file systems that ignore letter case and Unicode form see it.
func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }
