package strictyaml

import (
	"reflect"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// Schema returns the JSON Schema of what [Decode] accepts for v, in its usual spelling.
// The values that v holds are given as defaults. A type that decodes itself describes
// itself with a JSONSchema() map[string]any method.
func Schema(v any) map[string]any {
	definitions := Definitions{}
	root := definitions.Schema(v)
	if len(definitions) > 0 {
		root["definitions"] = map[string]any(definitions)
	}
	return root
}

// Definitions holds the schemas of the unions that have been met, which others refer to since a union may hold itself.
// A document that joins several schemas puts it under its own "definitions".
type Definitions map[string]any

// Schema is like the function [Schema], but leaves the definitions in d.
func (d Definitions) Schema(v any) map[string]any {
	return d.schema(reflect.ValueOf(v), "")
}

func (d Definitions) schema(v reflect.Value, tag reflect.StructTag) map[string]any {
	switch custom := reflect.New(v.Type()).Interface().(type) {
	case interface{ JSONSchema() map[string]any }:
		return custom.JSONSchema()
	case *time.Duration:
		return map[string]any{"type": "string"}
	case *Node, yaml.Unmarshaler:
		return map[string]any{}
	}
	element := func() map[string]any { return d.schema(reflect.Zero(v.Type().Elem()), tag) }
	switch v.Kind() {
	case reflect.Interface:
		if u := unionOf(v.Type()); u != nil {
			return d.unionSchema(u)
		}
		return map[string]any{}
	case reflect.Pointer:
		if v.IsNil() {
			return element()
		}
		return d.schema(v.Elem(), tag)
	case reflect.Struct:
		return d.structSchema(v)
	case reflect.Map:
		return map[string]any{"type": "object", "additionalProperties": element()}
	case reflect.Slice:
		return map[string]any{"anyOf": []any{map[string]any{"type": "array", "items": element()}, element()}}
	case reflect.Array:
		return map[string]any{"type": "array", "items": element(), "minItems": v.Len(), "maxItems": v.Len()}
	case reflect.Bool:
		return map[string]any{"type": "boolean"}
	case reflect.String:
		if choices, ok := tag.Lookup("enum"); ok {
			return map[string]any{"enum": strings.Split(choices, ",")}
		}
		return map[string]any{"type": []string{"string", "number"}}
	}
	number := map[string]any{"type": "integer"}
	if v.CanFloat() {
		number["type"] = "number"
	}
	for _, bound := range bounds {
		if limit, err := Number(tag.Get(bound.tag)); err == nil {
			number[bound.keyword] = limit
		}
	}
	return number
}

func (d Definitions) structSchema(v reflect.Value) map[string]any {
	properties := map[string]any{}
	for _, f := range fieldsOf(v) {
		property := d.schema(f.value, f.tag)
		if doc := f.tag.Get("doc"); doc != "" {
			property["description"] = doc
		}
		if !f.value.IsZero() && f.value.Kind() != reflect.Struct {
			property["default"] = plain(f.value)
		}
		properties[f.key] = property
	}
	return map[string]any{"type": "object", "properties": properties, "additionalProperties": false}
}

func (d Definitions) unionSchema(u *union) map[string]any {
	if _, met := d[u.what]; !met {
		d[u.what] = nil
		names, kinds := []string{}, map[string]any{}
		for _, kind := range u.sorted() {
			options := d.Schema(kind.New())
			options["description"], options["type"] = kind.Summary, []string{"object", "null"}
			names, kinds[kind.Name] = append(names, kind.Name), options
		}
		withOptions := map[string]any{"type": "object", "properties": kinds, "additionalProperties": false, "minProperties": 1, "maxProperties": 1}
		d[u.what] = map[string]any{"anyOf": []any{map[string]any{"enum": names}, withOptions}}
	}
	// Draft 7 ignores what stands beside a $ref, such as a field's description.
	return map[string]any{"allOf": []any{map[string]any{"$ref": "#/definitions/" + u.what}}}
}

// Option describes one key of a struct, for help texts.
type Option struct {
	Key, Doc string
	// Choices lists the values of an enum.
	Choices []string
	// Default is the key's present value, as by [Plain].
	Default any
	// Unset says that the value is an omitted zero, which stands for what Doc describes.
	Unset bool
}

// Options describes the keys of the struct that target points to.
func Options(target any) []Option {
	var options []Option
	for _, f := range fieldsOf(reflect.ValueOf(target).Elem()) {
		choices := strings.FieldsFunc(f.tag.Get("enum"), func(r rune) bool { return r == ',' })
		options = append(options, Option{f.key, f.tag.Get("doc"), choices, plain(f.value), f.omitEmpty && f.value.IsZero()})
	}
	return options
}
