package strictyaml

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

func decodeScalar(node *Node, v reflect.Value, tag reflect.StructTag) error {
	if node.Kind != yaml.ScalarNode || IsNull(node) {
		return fmt.Errorf("expected a single value, but found %s", describe(node))
	}
	text := node.Value
	if v.Type() == reflect.TypeFor[time.Duration]() {
		length, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		if err != nil || length < 0 {
			return fmt.Errorf("expected a time such as 90s, 15m or 1h30m, but found %q", text)
		}
		v.SetInt(int64(length))
		return nil
	}
	switch v.Kind() {
	case reflect.String:
		if choices, ok := tag.Lookup("enum"); ok {
			var err error
			if text, err = Choose("value", text, strings.Split(choices, ",")); err != nil {
				return err
			}
		}
		v.SetString(text)
		return nil
	case reflect.Bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			v.SetBool(true)
		case "false", "no", "off":
			v.SetBool(false)
		default:
			return fmt.Errorf("expected true or false, but found %q", text)
		}
		return nil
	}
	number, err := Number(text)
	if err != nil {
		return err
	}
	if err := checkBounds(number, tag); err != nil {
		return err
	}
	if v.CanFloat() {
		v.SetFloat(number)
		return nil
	}
	return setInteger(v, text, number)
}

func setInteger(v reflect.Value, text string, number float64) error {
	if number != math.Trunc(number) {
		return fmt.Errorf("expected a whole number, but found %s", text)
	}
	// A float64 cannot hold every 64-bit seed, so plain digits are read again.
	if strings.Trim(text, "0123456789") != "" {
		text = strconv.FormatFloat(number, 'f', 0, 64)
	}
	if signed, err := strconv.ParseInt(text, 10, v.Type().Bits()); err == nil && v.CanInt() {
		v.SetInt(signed)
	} else if unsigned, err := strconv.ParseUint(text, 10, v.Type().Bits()); err == nil && v.CanUint() {
		v.SetUint(unsigned)
	} else {
		return fmt.Errorf("%g is out of range", number)
	}
	return nil
}

var thousandsOrDecimal = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)

// Number reads a finite decimal number, with a decimal point or comma.
// Leading zeros do not make it octal, as they would in YAML 1.1.
func Number(text string) (float64, error) {
	if thousandsOrDecimal.MatchString(text) {
		return 0, fmt.Errorf("%s is ambiguous; write %s or %s", text, strings.Replace(text, ",", "", 1), strings.Replace(text, ",", ".", 1))
	}
	number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, fmt.Errorf("expected a number, but found %q", text)
	}
	return number, nil
}

// bounds lists the tags that limit a number, with their JSON Schema keywords.
var bounds = []struct {
	tag, keyword, phrase string
	holds                func(number, limit float64) bool
}{
	{"min", "minimum", "at least", func(number, limit float64) bool { return number >= limit }},
	{"max", "maximum", "at most", func(number, limit float64) bool { return number <= limit }},
	{"above", "exclusiveMinimum", "above", func(number, limit float64) bool { return number > limit }},
}

func checkBounds(number float64, tag reflect.StructTag) error {
	for _, bound := range bounds {
		if limit, err := Number(tag.Get(bound.tag)); err == nil && !bound.holds(number, limit) {
			return fmt.Errorf("must be %s %s, not %g", bound.phrase, tag.Get(bound.tag), number)
		}
	}
	return nil
}

// Check applies the enum and bound tags, and Validate, to a struct that was filled in by Go code.
// Unlike a file, it must spell enum values exactly, since nothing corrects them.
func Check(target any) error {
	structure := reflect.Indirect(reflect.ValueOf(target))
	for _, f := range fieldsOf(structure) {
		choices, ok := f.tag.Lookup("enum")
		if valid := strings.Split(choices, ","); ok && f.value.Kind() == reflect.String && !f.value.IsZero() && !slices.Contains(valid, f.value.String()) {
			return Under(f.key, Unknown("value", f.value.String(), valid))
		}
	}
	node, err := Encode(Plain(target))
	if err != nil {
		return err
	}
	return Decode(node, reflect.New(structure.Type()).Interface())
}
