package experiments

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"repro/internal/strictyaml"
)

// sweep is a grid with any number of axes. With none it has one point, which sets nothing.
type sweep []axis

// axis lists alternatives. Each sets one key, or several tied ones.
type axis []point

// point sets some keys.
type point []setting

// setting gives a value to a dotted key.
type setting struct {
	key, value *yaml.Node
}

// UnmarshalYAML reads keys with a list or range each, and `tied` groups of those.
func (s *sweep) UnmarshalYAML(node *yaml.Node) error {
	axes, err := new(axisReader).readAxes(node, "")
	if err != nil {
		return err
	}
	size := 1
	var earlier point
	for _, a := range axes {
		if size *= len(a); size > maxCells {
			return errTooManyCells
		}
		if key := a[0].overlap(earlier); key != nil {
			return strictyaml.Errorf(key, "%s is swept twice", key.Value)
		}
		earlier = append(earlier, a[0]...)
	}
	*s = axes
	return nil
}

// JSONSchema describes the YAML form.
func (sweep) JSONSchema() map[string]any {
	return map[string]any{"type": "object"}
}

// maxSweepValues limits the values on all axes of a sweep. It stops ranges from filling the memory before their grid is sized.
const maxSweepValues = 5 * maxCells

// axisReader counts the values that it has read.
type axisReader struct{ values int }

func (r *axisReader) readAxes(mapping *yaml.Node, prefix string) ([]axis, error) {
	if mapping.Kind != yaml.MappingNode {
		return nil, strictyaml.Errorf(mapping, "expected keys with a list of values each, such as {rate: [0.01, 0.1]}")
	}
	var axes []axis
	for key, value := range strictyaml.Pairs(mapping) {
		more, err := r.readAxesOf(key, value, prefix)
		if err != nil {
			return nil, strictyaml.Under(key.Value, strictyaml.At(value, err))
		}
		axes = append(axes, more...)
	}
	return axes, nil
}

func (r *axisReader) readAxesOf(key, value *yaml.Node, prefix string) ([]axis, error) {
	if isTied(key) {
		return r.readTied(value, prefix)
	}
	if nestsAxes(value) {
		return r.readAxes(value, prefix+key.Value+".")
	}
	values := strictyaml.Items(value)
	if value.Kind == yaml.MappingNode {
		var numbers numberRange
		if err := strictyaml.Decode(value, &numbers); err != nil {
			return nil, err
		}
		values = numbers.nodes(value.Line)
	}
	if len(values) == 0 || strictyaml.IsNull(value) {
		return nil, errors.New("there are no values to try")
	}
	if r.values += len(values); r.values > maxSweepValues {
		return nil, errTooManyCells
	}
	a := make(axis, len(values))
	dotted := &yaml.Node{Kind: yaml.ScalarNode, Value: prefix + key.Value, Line: key.Line}
	for i, value := range values {
		a[i] = point{{dotted, value}}
	}
	return []axis{a}, nil
}

func isTied(key *yaml.Node) bool { return strings.EqualFold(key.Value, "tied") }

// nestsAxes tells keys within a key, as in subspace: {order: [2, 4]}, from a list or a range.
func nestsAxes(value *yaml.Node) bool {
	return value.Kind == yaml.MappingNode && !isEmpty(value) && strictyaml.Get(value, "from") == nil && strictyaml.Get(value, "to") == nil
}

// readTied makes one axis of each group of keys that move together.
func (r *axisReader) readTied(groups *yaml.Node, prefix string) ([]axis, error) {
	var axes []axis
	for _, group := range strictyaml.Items(groups) {
		parts, err := r.readAxes(group, prefix)
		if err != nil {
			return nil, err
		}
		if len(parts) == 0 {
			return nil, errors.New("there are no keys to tie")
		}
		tied := parts[0]
		for _, part := range parts[1:] {
			if len(part) != len(tied) {
				key := part[0][0].key
				return nil, strictyaml.Errorf(key, "tied lists need the same length, but %s has %d values and %s has %d", tied[0][0].key.Value, len(tied), key.Value, len(part))
			}
			for i := range tied {
				tied[i] = append(tied[i], part[i]...)
			}
		}
		axes = append(axes, tied)
	}
	return axes, nil
}

// points lists the combinations, with the last axis moving fastest.
func (s sweep) points() []point {
	points := []point{nil}
	for _, a := range s {
		var grown []point
		for _, p := range points {
			for _, choice := range a {
				grown = append(grown, slices.Concat(p, choice))
			}
		}
		points = grown
	}
	return points
}

func (p point) apply(node *yaml.Node) *yaml.Node {
	for _, s := range p {
		node = strictyaml.With(node, strings.Split(s.key.Value, "."), s.value)
	}
	return node
}

// overlap returns a key that both points set, or nil.
func (p point) overlap(other point) *yaml.Node {
	for _, s := range p {
		if slices.ContainsFunc(other, func(o setting) bool { return strings.EqualFold(o.key.Value, s.key.Value) }) {
			return s.key
		}
	}
	return nil
}

func (p point) params() []Param {
	var params []Param
	for _, s := range p {
		params = append(params, Param{s.key.Value, strictyaml.Value(s.value)})
	}
	return params
}

// label returns the name with the settings, as in GrNet[filters=16, dims=[80,30]].
func (p point) label(name string) string {
	if len(p) == 0 {
		return name
	}
	return name + "[" + describeParams(p.params()) + "]"
}

func describeParams(params []Param) string {
	parts := make([]string, len(params))
	for i, param := range params {
		parts[i] = param.Key + "=" + formatValue(param.Value)
	}
	return strings.Join(parts, ", ")
}

// String returns the tuned settings, as in rate=0.1, batch=30.
func (c Candidate) String() string { return describeParams(c.Params) }

func formatValue(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case []any:
		parts := make([]string, len(value))
		for i, item := range value {
			parts[i] = formatValue(item)
		}
		return "[" + strings.Join(parts, ",") + "]"
	case map[string]any:
		return strings.TrimPrefix(fmt.Sprint(value), "map")
	}
	return fmt.Sprint(value)
}

// numberRange is a run of numbers that includes both its ends.
type numberRange struct {
	From  *float64 `yaml:"from"`
	To    *float64 `yaml:"to"`
	Step  float64  `yaml:"step" above:"0"`
	Count int      `yaml:"count" min:"2"`
	Log   bool     `yaml:"log"`
}

// Validate settles Count and Step, of which the file gives one.
func (r *numberRange) Validate() error {
	switch {
	case r.From == nil || r.To == nil || *r.From >= *r.To:
		return errors.New("a range needs `from` and a larger `to`")
	case r.Step != 0 && r.Count != 0:
		return errors.New("a range takes `step` or `count`, not both")
	case r.Log && (r.Count == 0 || *r.From <= 0):
		return errors.New("a log range needs `count`, and `from` above 0")
	}
	count := float64(r.Count)
	if r.Count == 0 {
		if r.Step == 0 {
			r.Step = 1
		}
		// The slack keeps an end that rounding would lose, as in 0.1 to 0.3 by 0.1.
		count = math.Floor((*r.To-*r.From)/r.Step+1e-9) + 1
	} else {
		r.Step = (*r.To - *r.From) / (count - 1)
	}
	if count > maxCells {
		return errTooManyCells
	}
	r.Count = int(count)
	return nil
}

func (r *numberRange) nodes(line int) []*yaml.Node {
	nodes := make([]*yaml.Node, r.Count)
	for i := range nodes {
		// Rounding gives labels that can be typed, and the same values on every platform.
		value, digits := *r.From+float64(i)*r.Step, 10
		if r.Log {
			value, digits = *r.From*math.Pow(*r.To / *r.From, float64(i)/float64(r.Count-1)), 4
		} else if math.Abs(value) < r.Step*1e-9 {
			value = 0
		}
		nodes[i] = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!float", Value: strconv.FormatFloat(value, 'g', digits, 64), Line: line}
	}
	return nodes
}
