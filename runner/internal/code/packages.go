package code

import (
	"maps"
	"reflect"
	"slices"
)

// Packages lists the packages that declare the types of some values, and of what their interfaces
// hold, such as a network's layers. The types of ordinary fields need no listing, since they are imported.
func Packages(values ...any) []string {
	packages := map[string]bool{}
	for _, held := range Held(values...) {
		kind := reflect.TypeOf(held)
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		packages[kind.PkgPath()] = true
	}
	delete(packages, "")
	return slices.Sorted(maps.Keys(packages))
}

// Held lists some values, and all that the interfaces in their exported fields hold, at any depth.
func Held(values ...any) []any {
	w := walk{visited: map[any]bool{}}
	w.value(reflect.ValueOf(values))
	return w.held
}

type walk struct {
	held    []any
	visited map[any]bool
}

func (w *walk) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			w.held = append(w.held, v.Interface())
			w.value(v.Elem())
		}
	case reflect.Pointer:
		if v.CanInterface() && !w.visited[v.Interface()] {
			w.visited[v.Interface()] = true
			w.value(v.Elem())
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			// The exported fields of an embedded struct count even if its own type is unexported.
			if field.IsExported() || field.Anonymous && value.Kind() == reflect.Struct {
				w.value(value)
			}
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, item := range v.Seq2() {
			w.value(item)
		}
	default:
	}
}
