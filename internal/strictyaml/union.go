package strictyaml

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Union is the registry of the kinds that an interface type can hold. Each kind is a struct of options.
// A file writes a value as its kind's name, or as that name with options:
//
//	steps:
//	  - velocity
//	  - root: {joint: 7}
//
// [Decode], [Plain] and [Schema] find the union from the static type of a field or a list's entries.
type Union[T any] struct{ *union }

// Kind is one alternative of a [Union].
type Kind[T any] struct {
	// Name is what a file calls it, in lower case.
	Name string
	// Summary says in one line what it does.
	Summary string
	// New returns a pointer to an options struct that holds the defaults. No two kinds may share a struct type.
	New func() T
}

// union is a [Union] without its type parameter, as reflection meets it.
type union struct {
	what  string
	mutex sync.RWMutex
	kinds map[string]Kind[any] // by folded name
	names map[reflect.Type]string
}

var unions sync.Map // interface type → *union

// NewUnion makes the one registry of the interface type T. Messages call its values what, such as "layer".
func NewUnion[T any](what string) Union[T] {
	u := &union{what: what, kinds: map[string]Kind[any]{}, names: map[reflect.Type]string{}}
	if _, taken := unions.LoadOrStore(reflect.TypeFor[T](), u); taken {
		panic(fmt.Sprintf("strictyaml: %s has a union already", reflect.TypeFor[T]()))
	}
	return Union[T]{u}
}

// foldKind also drops the word breaks, on which papers and their code disagree: proj_map is projmap.
func foldKind(name string) string { return strings.ReplaceAll(Fold(name), "_", "") }

// unionOf returns the union of an interface type, or nil.
func unionOf(t reflect.Type) *union {
	found, _ := unions.Load(t)
	u, _ := found.(*union)
	return u
}

// Register adds a kind. It panics if its name or its struct type is taken, or if a path could not name it.
func (u Union[T]) Register(kind Kind[T]) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	options := reflect.TypeOf(kind.New())
	_, taken := u.kinds[foldKind(kind.Name)]
	switch {
	case options == nil || options.Kind() != reflect.Pointer || options.Elem().Kind() != reflect.Struct:
		panic(fmt.Sprintf("%s %s: New must return a pointer to a struct", u.what, kind.Name))
	case kind.Name == "" || strings.ContainsAny(kind.Name, ".#"):
		panic(fmt.Sprintf("%s %q: a name must be a word without . or #", u.what, kind.Name))
	case taken || u.names[options.Elem()] != "":
		panic(fmt.Sprintf("%s %s, or its type %s, is registered twice", u.what, kind.Name, options.Elem()))
	}
	u.kinds[foldKind(kind.Name)] = Kind[any]{kind.Name, kind.Summary, func() any { return kind.New() }}
	u.names[options.Elem()] = kind.Name
}

// Kinds returns the registered kinds, sorted by name.
func (u Union[T]) Kinds() []Kind[T] {
	var kinds []Kind[T]
	for _, kind := range u.sorted() {
		kinds = append(kinds, Kind[T]{kind.Name, kind.Summary, func() T { return kind.New().(T) }})
	}
	return kinds
}

// Name returns the name of a value's kind, or of its Go type if that is not registered.
func (u Union[T]) Name(value T) string { return u.nameOf(reflect.TypeOf(value)) }

// EntryName returns what a path calls list[i]: its kind's name, as in "dropout", or "dropout#2" if the kind repeats.
func (u Union[T]) EntryName(list []T, i int) string {
	names := make([]string, len(list))
	for j, value := range list {
		names[j] = u.Name(value)
	}
	return entryName(names, i)
}

func (u *union) sorted() []Kind[any] {
	u.mutex.RLock()
	defer u.mutex.RUnlock()
	return slices.SortedFunc(maps.Values(u.kinds), func(a, b Kind[any]) int { return strings.Compare(a.Name, b.Name) })
}

func (u *union) nameOf(t reflect.Type) string {
	if t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	u.mutex.RLock()
	defer u.mutex.RUnlock()
	if name, ok := u.names[t]; ok {
		return name
	}
	return fmt.Sprint(t)
}

func (u *union) lookup(name string) (Kind[any], error) {
	u.mutex.RLock()
	kind, ok := u.kinds[foldKind(name)]
	u.mutex.RUnlock()
	if ok {
		return kind, nil
	}
	var names []string
	for _, kind := range u.sorted() {
		names = append(names, kind.Name)
	}
	return kind, Unknown(u.what, name, names)
}

func (u *union) decode(entry *Node, v reflect.Value) error {
	name, options := splitEntry(entry)
	if name == "" {
		return u.explainEntry(entry)
	}
	kind, err := u.lookup(name)
	if err != nil {
		return At(entry, err)
	}
	if IsNull(options) {
		options = Mapping(entry.Line)
	}
	fresh := reflect.ValueOf(kind.New())
	v.Set(fresh)
	return Under(kind.Name, decode(options, fresh.Elem(), ""))
}

// explainEntry recognises options that stand beside their kind's name, and not under it.
func (u *union) explainEntry(entry *Node) error {
	if IsMapping(entry) && len(entry.Content) > 2 {
		first, second := entry.Content[0].Value, entry.Content[2]
		return Errorf(second, "%q stands beside %q; start each %s with its own -, and write its options as NAME: {key: value}", second.Value, first, u.what)
	}
	return Errorf(entry, "expected a %s, as NAME or NAME: {key: value}, but found %s", u.what, describe(entry))
}

func (u *union) plain(value reflect.Value) any {
	name, options := u.nameOf(value.Type()), plain(value)
	if object, ok := options.(map[string]any); ok && len(object) == 0 {
		return name
	}
	return map[string]any{name: options}
}
