package strictyaml

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// field is a struct field that has a key.
type field struct {
	key       string
	omitEmpty bool
	tag       reflect.StructTag
	value     reflect.Value
}

// fieldsOf lists a struct's keys in order, those of inlined structs included.
func fieldsOf(structure reflect.Value) []field {
	var fields []field
	for declared, value := range structure.Fields() {
		parts := strings.Split(declared.Tag.Get("yaml"), ",")
		key, flags := parts[0], parts[1:]
		switch {
		case slices.Contains(flags, "inline") && value.Kind() == reflect.Struct:
			fields = append(fields, fieldsOf(value)...)
		case !declared.IsExported() || key == "-":
		default:
			if key == "" {
				key = strings.ToLower(declared.Name)
			}
			fields = append(fields, field{key, slices.Contains(flags, "omitempty"), declared.Tag, value})
		}
	}
	return fields
}

// Plain returns v as maps, lists and scalars under its YAML keys, ready for encoding/json.
// Unlike yaml.Marshal, it tells a nil list from an empty one.
// It panics on a type that decodes itself into fields that it does not show.
func Plain(v any) any {
	return plain(reflect.ValueOf(v))
}

// Keyed is [Plain] for a record's key. It leaves out the struct's own fields that are tagged key:"-",
// which cannot change a result.
func Keyed(options any) any {
	form := Plain(options)
	if object, ok := form.(map[string]any); ok {
		if structure := reflect.Indirect(reflect.ValueOf(options)); structure.Kind() == reflect.Struct {
			for _, f := range fieldsOf(structure) {
				if f.tag.Get("key") == "-" {
					delete(object, f.key)
				}
			}
		}
	}
	return form
}

func plain(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Invalid:
		return nil
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
		if v.IsNil() {
			return nil
		}
	}
	if v.Kind() == reflect.Interface && unionOf(v.Type()) != nil {
		return unionOf(v.Type()).plain(v.Elem())
	}
	if replacement, ok := marshalled(v); ok {
		return Plain(replacement)
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return plain(v.Elem())
	case reflect.Struct:
		object := map[string]any{}
		for _, f := range fieldsOf(v) {
			if !f.omitEmpty || !f.value.IsZero() {
				object[f.key] = plain(f.value)
			}
		}
		return object
	case reflect.Map:
		object := map[string]any{}
		for key, value := range v.Seq2() {
			object[key.String()] = plain(value)
		}
		return object
	case reflect.Slice, reflect.Array:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = plain(v.Index(i))
		}
		return list
	}
	return v.Interface()
}

// marshalled returns what stands for a value that chooses its own YAML form.
func marshalled(v reflect.Value) (any, bool) {
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	switch custom := pointer.Interface().(type) {
	case *Node:
		return Value(custom), true
	case *time.Duration:
		return custom.String(), true
	case yaml.Marshaler:
		replacement, err := custom.MarshalYAML()
		return replacement, err == nil
	case yaml.Unmarshaler:
		if hidesFields(v) {
			panic(fmt.Sprintf("strictyaml: %s has UnmarshalYAML and unexported fields, so it needs MarshalYAML, or all its values would look alike", v.Type()))
		}
	}
	return nil, false
}

func hidesFields(v reflect.Value) bool {
	return v.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(v.Type()), func(f reflect.StructField) bool {
		return !f.IsExported() && !f.Anonymous
	})
}

// Value returns a node as maps with string keys, lists, numbers, bools and strings.
func Value(node *Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		object := map[string]any{}
		for key, value := range Pairs(node) {
			object[key.Value] = Value(value)
		}
		return object
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = Value(item)
		}
		return list
	}
	switch node.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(node.Value, "true")
	case "!!int", "!!float":
		// A leading zero marks a name, such as the view 03.
		padded := len(node.Value) > 1 && node.Value[0] == '0' && node.Value[1] != '.'
		if number, err := Number(node.Value); err == nil && !padded {
			return number
		}
	}
	return node.Value
}
