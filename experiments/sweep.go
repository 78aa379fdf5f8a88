package experiments

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"repro/internal/strictyaml"
)

// sweep is a grid with any number of axes. With none it has one point, which sets nothing.
type sweep []axis

// axis lists alternatives. Each sets one key, or several tied ones.
type axis []settings

// UnmarshalYAML reads keys with a list or range each, and `tied` groups of those.
func (s *sweep) UnmarshalYAML(node *strictyaml.Node) error {
	axes, err := new(axisReader).readAxes(node, "")
	if err != nil {
		return err
	}
	if sweep(axes).size() > maxCells {
		return errTooManyCells
	}
	seen := map[string]bool{}
	for _, swept := range sweep(axes).keys() {
		key := strictyaml.Fold(swept.key())
		if seen[key] {
			return swept.errorf("%s is swept twice", swept.key())
		}
		seen[key] = true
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

func (r *axisReader) readAxes(mapping *strictyaml.Node, prefix string) ([]axis, error) {
	if !strictyaml.IsMapping(mapping) {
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

func (r *axisReader) readAxesOf(key, value *strictyaml.Node, prefix string) ([]axis, error) {
	if isTied(key) {
		return r.readTied(value, prefix)
	}
	if nestsAxes(value) {
		return r.readAxes(value, prefix+key.Value+".")
	}
	values := strictyaml.Items(value)
	if strictyaml.IsMapping(value) {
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
	path := strings.Split(prefix+key.Value, ".")
	for i, value := range values {
		a[i] = settings{{Change: strictyaml.Change{Path: path, Value: value}, line: key.Line}}
	}
	return []axis{a}, nil
}

func isTied(key *strictyaml.Node) bool { return strings.EqualFold(key.Value, "tied") }

// nestsAxes tells keys within a key, as in subspace: {order: [2, 4]}, from a list or a range.
func nestsAxes(value *strictyaml.Node) bool {
	return strictyaml.IsMapping(value) && !isEmpty(value) && strictyaml.Get(value, "from") == nil && strictyaml.Get(value, "to") == nil
}

// readTied makes one axis of each group of keys that move together.
func (r *axisReader) readTied(groups *strictyaml.Node, prefix string) ([]axis, error) {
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
				return nil, part[0][0].errorf("tied lists need the same length, but %s has %d values and %s has %d", tied[0][0].key(), len(tied), part[0][0].key(), len(part))
			}
			for i := range tied {
				tied[i] = append(tied[i], part[i]...)
			}
		}
		axes = append(axes, tied)
	}
	return axes, nil
}

// size returns the number of points, or any number above maxCells if there are more than that.
func (s sweep) size() int {
	size := 1
	for _, a := range s {
		size = min(size*len(a), maxCells+1)
	}
	return size
}

// points lists the combinations, with the last axis moving fastest.
func (s sweep) points() []settings {
	points := []settings{nil}
	for _, a := range s {
		var grown []settings
		for _, point := range points {
			for _, choice := range a {
				grown = append(grown, slices.Concat(point, choice))
			}
		}
		points = grown
	}
	return points
}

// keys returns the first point, which has one setting for each option that is varied.
func (s sweep) keys() settings {
	var first settings
	for _, a := range s {
		first = append(first, a[0]...)
	}
	return first
}

// without ends the varying of the options that later settings fix.
func (s sweep) without(later settings) sweep {
	if len(later) == 0 {
		return s
	}
	fixed := func(varied setting) bool {
		return slices.ContainsFunc(later, func(l setting) bool {
			// A --set yields to an axis that a later one gave.
			return l.touches(varied) && (l.Value.Line >= 0 || !assignedAfter(varied.Value, l.Value))
		})
	}
	var rest sweep
	for _, a := range s {
		var left axis
		for _, choice := range a {
			left = append(left, slices.DeleteFunc(slices.Clone(choice), fixed))
		}
		if len(left[0]) > 0 {
			rest = append(rest, left)
		}
	}
	return rest
}

// checkApartFrom refuses to tune an option that a sweep sets.
func (s sweep) checkApartFrom(swept settings) error {
	for _, tuned := range s.keys() {
		if slices.ContainsFunc(swept, func(other setting) bool { return strictyaml.SameKey(other.key(), tuned.key()) }) {
			return tuned.errorf("%s is both swept and tuned; choose one", tuned.key())
		}
	}
	return nil
}

func (list settings) params() []Param {
	var params []Param
	for _, s := range list {
		params = append(params, Param{s.key(), strictyaml.Value(s.Value)})
	}
	return params
}

// label returns the name with the settings, as in GrNet[filters=16, dims=[80,30]].
func (list settings) label(name string) string {
	if len(list) == 0 {
		return name
	}
	return name + "[" + describeParams(list.params()) + "]"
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
		var parts []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key+":"+formatValue(value[key]))
		}
		return "[" + strings.Join(parts, " ") + "]"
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

func (r *numberRange) nodes(line int) []*strictyaml.Node {
	nodes := make([]*strictyaml.Node, r.Count)
	for i := range nodes {
		// Rounding gives labels that can be typed, and the same values on every platform.
		value, digits := *r.From+float64(i)*r.Step, 10
		if r.Log {
			value, digits = *r.From*math.Pow(*r.To / *r.From, float64(i)/float64(r.Count-1)), 4
		} else if math.Abs(value) < r.Step*1e-9 {
			value = 0
		}
		nodes[i] = strictyaml.Scalar(strconv.FormatFloat(value, 'g', digits, 64), line)
	}
	return nodes
}
