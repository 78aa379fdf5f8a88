package models

import (
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Type is a kind of model, as experiment files name it.
type Type struct {
	// Name is the value of `type:`, in lower case.
	Name string
	// Summary says in one line what the method is and who published it.
	Summary string
	// Differs, unless empty, says how the type departs from the published method that it is named after.
	// Its scores then get no verdict against published ones.
	Differs string
	// New returns a pointer to an options struct that holds the defaults.
	New func() Model
	// Load, if not nil, reads a predictor that [Saver.Save] wrote.
	Load func(r io.Reader) (Predictor, error)
}

var registry = struct {
	sync.RWMutex
	types map[string]Type
}{types: map[string]Type{}}

// Register makes a type available to experiment files. It panics if the name is taken.
func Register(t Type) {
	registry.Lock()
	defer registry.Unlock()
	if _, taken := registry.types[t.Name]; taken {
		panic("models: type " + t.Name + " is registered twice")
	}
	registry.types[t.Name] = t
}

// Lookup finds a registered type by its name, in any letter case.
func Lookup(name string) (Type, bool) {
	registry.RLock()
	defer registry.RUnlock()
	t, ok := registry.types[strings.ToLower(name)]
	return t, ok
}

// Types returns the registered types, sorted by name.
func Types() []Type {
	registry.RLock()
	defer registry.RUnlock()
	return slices.SortedFunc(maps.Values(registry.types), func(a, b Type) int { return strings.Compare(a.Name, b.Name) })
}
