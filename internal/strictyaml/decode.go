package strictyaml

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Decode stores a node from [Parse] in the value that target points to, over what it holds:
// structs change key by key, while maps and lists are replaced, and a null resets.
// Keys and enum values match in any letter case. Each decoded struct that has a
// Validate() error method is validated.
func Decode(node *Node, target any) error {
	return decode(node, reflect.ValueOf(target).Elem(), "")
}

// Unmarshal parses YAML, or the JSON of a [Plain] form, and decodes it over what target holds.
func Unmarshal(data []byte, target any) error {
	root, err := parse(data)
	if err != nil {
		return err
	}
	return Decode(root, target)
}

func decode(node *Node, v reflect.Value, tag reflect.StructTag) error {
	switch custom := v.Addr().Interface().(type) {
	case **Node:
		*custom = node
		return nil
	case *Node:
		*custom = *node
		return nil
	case yaml.Unmarshaler:
		if !IsNull(node) {
			return At(node, custom.UnmarshalYAML(node))
		}
		v.SetZero()
		return nil
	}
	switch kind := v.Kind(); {
	case kind == reflect.Interface && unionOf(v.Type()) != nil:
		return unionOf(v.Type()).decode(node, v)
	case kind == reflect.String && IsNull(node):
		v.SetZero()
		return nil
	case kind <= reflect.Float64 || kind == reflect.String:
		return At(node, decodeScalar(node, v, tag))
	case IsNull(node):
		v.SetZero()
		return nil
	case kind == reflect.Pointer:
		// The old value may be a default that others share.
		fresh := reflect.New(v.Type().Elem())
		if !v.IsNil() {
			fresh.Elem().Set(v.Elem())
		}
		v.Set(fresh)
		return decode(node, fresh.Elem(), tag)
	case kind == reflect.Interface:
		v.Set(reflect.ValueOf(Value(node)))
		return nil
	case kind == reflect.Slice || kind == reflect.Array:
		return decodeList(node, v, tag)
	case node.Kind != yaml.MappingNode:
		return Errorf(node, "expected keys and values, but found %s", describe(node))
	case kind == reflect.Map:
		return decodeMap(node, v, tag)
	}
	return decodeStruct(node, v)
}

func decodeList(node *Node, v reflect.Value, tag reflect.StructTag) error {
	items := Items(node)
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	} else if len(items) != v.Len() {
		return Errorf(node, "expected a list of %d, but found %s", v.Len(), describe(node))
	}
	for i, item := range items {
		if err := decode(item, v.Index(i), tag); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(node *Node, v reflect.Value, tag reflect.StructTag) error {
	v.Set(reflect.MakeMap(v.Type()))
	for key, value := range Pairs(node) {
		item := reflect.New(v.Type().Elem()).Elem()
		if err := decode(value, item, tag); err != nil {
			return Under(key.Value, err)
		}
		v.SetMapIndex(reflect.ValueOf(key.Value).Convert(v.Type().Key()), item)
	}
	return nil
}

// Keys returns the keys of the struct that target points to.
func Keys(target any) []string {
	return keysOf(fieldsOf(reflect.ValueOf(target).Elem()))
}

func keysOf(fields []field) []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	return keys
}

func indexOfKey(fields []field, key string) int {
	return slices.IndexFunc(fields, func(f field) bool { return Fold(f.key) == Fold(key) })
}

// CheckKeys reports the first key of a mapping that is not valid, or that repeats another in a different spelling.
func CheckKeys(mapping *Node, valid []string) error {
	lines := map[string]int{}
	for key, value := range Pairs(mapping) {
		name, err := Choose("key", key.Value, valid)
		if err != nil {
			return At(key, explainKey(key, value, err))
		}
		if first, repeated := lines[name]; repeated {
			return Errorf(key, "%q is already set on line %d", name, first)
		}
		lines[name] = key.Line
	}
	return nil
}

// explainKey recognises the slips that turn part of a value inside { } into a key.
func explainKey(key, value *Node, unknown error) error {
	_, notNumber := Number(key.Value)
	switch {
	case !IsNull(value):
		return unknown
	case notNumber == nil:
		return fmt.Errorf("%q follows a comma and has no key; write decimals with a point, and lists in [ ]", key.Value)
	case strings.ContainsAny(key.Value, ":="):
		return fmt.Errorf("%q is not a key and a value; write a colon and a space between them", key.Value)
	}
	return unknown
}

func decodeStruct(node *Node, v reflect.Value) error {
	fields := fieldsOf(v)
	if err := CheckKeys(node, keysOf(fields)); err != nil {
		return err
	}
	for key, value := range Pairs(node) {
		f := fields[indexOfKey(fields, key.Value)]
		if err := decode(value, f.value, f.tag); err != nil {
			return Under(f.key, err)
		}
	}
	if validator, ok := v.Addr().Interface().(interface{ Validate() error }); ok {
		return Blame(node, validator.Validate())
	}
	return nil
}

func describe(node *Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "keys and values"
	case node.Kind == yaml.SequenceNode:
		return fmt.Sprintf("a list of %d", len(node.Content))
	case IsNull(node):
		return "nothing"
	}
	return fmt.Sprintf("%q", node.Value)
}
