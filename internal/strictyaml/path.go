package strictyaml

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// A path is a list of keys. Within a list, a key chooses entries:
//
//	dropout     every entry of that kind
//	dropout#2   the second of them
//	3           the third entry of the list

// splitEntry returns the kind that an entry of a union names, or "", and its options, or nil.
func splitEntry(entry *Node) (name string, options *Node) {
	switch {
	case entry.Kind == yaml.ScalarNode && !IsNull(entry):
		return entry.Value, nil
	case IsMapping(entry) && len(entry.Content) == 2:
		return entry.Content[0].Value, entry.Content[1]
	}
	return "", nil
}

// entryName returns the shortest key that chooses entry i alone, among entries of these kinds.
func entryName(kinds []string, i int) string {
	ordinal, total := 0, 0
	for j, kind := range kinds {
		if foldKind(kind) == foldKind(kinds[i]) {
			if total++; j == i {
				ordinal = total
			}
		}
	}
	if total == 1 {
		return kinds[i]
	}
	return kinds[i] + "#" + strconv.Itoa(ordinal)
}

// chooseEntries returns the indices of the entries that a key chooses, of which there is at least one.
func chooseEntries(entries []*Node, key string) ([]int, error) {
	if position, err := strconv.Atoi(key); err == nil {
		if position < 1 || position > len(entries) {
			return nil, fmt.Errorf("there is no entry %d in a list of %d; entries are counted from 1", position, len(entries))
		}
		return []int{position - 1}, nil
	}
	wanted, suffix, numbered := strings.Cut(key, "#")
	var kinds []string
	var chosen []int
	for i, entry := range entries {
		kind, _ := splitEntry(entry)
		if kinds = append(kinds, kind); foldKind(kind) == foldKind(wanted) {
			chosen = append(chosen, i)
		}
	}
	if ordinal, _ := strconv.Atoi(suffix); numbered && 1 <= ordinal && ordinal <= len(chosen) {
		return chosen[ordinal-1 : ordinal], nil
	}
	switch {
	case len(entries) == 0:
		return nil, fmt.Errorf("the list is empty, so it has no %q", key)
	case numbered || len(chosen) == 0:
		names := make([]string, min(len(kinds), mostListed))
		for i := range names {
			names[i] = entryName(kinds, i)
		}
		return nil, fmt.Errorf("the list has no %q; it has %s", key, strings.Join(names, ", "))
	}
	return chosen, nil
}

// nearest returns the deepest node on a path.
func nearest(node *Node, path []string) *Node {
	for _, key := range path {
		next := Get(node, key)
		if IsList(node) {
			if chosen, err := chooseEntries(node.Content, key); err == nil {
				next = node.Content[chosen[0]]
				if _, options := splitEntry(next); IsMapping(options) {
					next = options
				}
			}
		}
		if next == nil {
			break
		}
		node = next
	}
	return node
}

// Change gives a value to the option at a path.
type Change struct {
	Path  []string
	Value *Node
}

// Apply returns the changed form of a tree that is to be decoded over the value that target points to.
// The target tells where the lists are, and what they hold if the tree does not give them.
//
// For an entry of a union, a mapping replaces its options, a null removes it, and a name or a list takes its place.
func (c Change) Apply(tree *Node, target any) (*Node, error) {
	return c.apply(tree, reflect.ValueOf(target))
}

// apply takes an invalid v where nothing is known of the type.
func (c Change) apply(node *Node, v reflect.Value) (*Node, error) {
	if len(c.Path) == 0 {
		return c.Value, nil
	}
	key, rest := c.Path[0], Change{c.Path[1:], c.Value}
	for v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	_, notNumber := strconv.Atoi(key)
	isList := v.Kind() == reflect.Slice || v.Kind() == reflect.Array
	switch {
	case isList && unionOf(v.Type().Elem()) != nil, notNumber == nil && (isList || IsList(node)):
		return rest.applyInList(node, v, key)
	case v.Kind() == reflect.Struct:
		fields := fieldsOf(v)
		v = reflect.Value{}
		if i := indexOfKey(fields, key); i >= 0 {
			v = fields[i].value
		}
	default:
		v = reflect.Value{}
	}
	changed, err := rest.apply(Get(node, key), v)
	if err != nil {
		return nil, Under(key, err)
	}
	return With(node, c.Path[:1], changed), nil
}

// applyInList applies the change to each entry that the key chooses.
func (c Change) applyInList(list *Node, v reflect.Value, key string) (*Node, error) {
	if list == nil {
		var err error
		if list, err = Encode(plain(v)); err != nil {
			return nil, err
		}
	}
	var entries []*Node
	if !IsNull(list) {
		entries = slices.Clone(Items(list))
	}
	chosen, err := chooseEntries(entries, key)
	if err != nil {
		return nil, At(c.Value, err)
	}
	for _, i := range slices.Backward(chosen) {
		replacements, err := c.applyToEntry(entries[i], v)
		if err != nil {
			return nil, Under(key, err)
		}
		entries = slices.Replace(entries, i, i+1, replacements...)
	}
	return &Node{Kind: yaml.SequenceNode, Line: list.Line, Content: entries}, nil
}

// applyToEntry returns what takes the place of an entry of the list.
func (c Change) applyToEntry(entry *Node, list reflect.Value) ([]*Node, error) {
	var u *union
	if list.Kind() == reflect.Slice || list.Kind() == reflect.Array {
		u = unionOf(list.Type().Elem())
	}
	switch {
	case len(c.Path) == 0 && IsNull(c.Value):
		return nil, nil
	case u == nil:
		changed, err := c.apply(entry, reflect.Value{})
		return []*Node{changed}, err
	case len(c.Path) == 0 && !IsMapping(c.Value):
		return Items(c.Value), nil
	}
	name, options := splitEntry(entry)
	kind, err := u.lookup(name)
	if err != nil {
		return []*Node{entry}, nil // Decode says what is wrong with it
	}
	if IsNull(options) {
		options = Mapping(entry.Line)
	}
	if options, err = c.Apply(options, kind.New()); err != nil {
		return nil, err
	}
	return []*Node{With(Mapping(entry.Line), []string{name}, options)}, nil
}
