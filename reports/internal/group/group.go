// Package group gathers values by key, in the order that the keys first appear.
package group

import "slices"

// Index groups values by key. The zero value is empty.
type Index[K comparable, V any] struct {
	Keys  []K
	Lists map[K][]V
}

// Add notes a key, and appends any values to its list.
func (x *Index[K, V]) Add(key K, values ...V) {
	if x.Lists == nil {
		x.Lists = map[K][]V{}
	}
	if _, seen := x.Lists[key]; !seen {
		x.Keys = append(x.Keys, key)
	}
	x.Lists[key] = append(x.Lists[key], values...)
}

// All yields each key with its list.
func (x *Index[K, V]) All(yield func(K, []V) bool) {
	for _, key := range x.Keys {
		if !yield(key, x.Lists[key]) {
			return
		}
	}
}

// Distinct returns values without their repeats, in order.
func Distinct[V comparable](values []V) []V {
	seen := make(map[V]bool, len(values))
	return slices.DeleteFunc(slices.Clone(values), func(value V) bool {
		repeat := seen[value]
		seen[value] = true
		return repeat
	})
}
