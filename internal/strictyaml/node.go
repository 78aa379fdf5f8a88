package strictyaml

import (
	"iter"
	"slices"

	"gopkg.in/yaml.v3"
)

// The functions of this file never change a node, so trees can share their parts.

// Pairs yields the keys and values of a mapping in order, and nothing for any other node.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; isMapping(mapping) && i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns the items of a list. Any other node counts as a list of itself.
func Items(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// IsNull reports whether a node is absent or has no value.
func IsNull(node *yaml.Node) bool {
	return node == nil || node.ShortTag() == "!!null"
}

func isMapping(node *yaml.Node) bool {
	return node != nil && node.Kind == yaml.MappingNode
}

// find returns the index in Content of a key's value, or 0. An exact match beats a folded one.
func find(mapping *yaml.Node, name string) int {
	found := 0
	for i := 0; isMapping(mapping) && i+1 < len(mapping.Content); i += 2 {
		if key := mapping.Content[i].Value; key == name || found == 0 && fold(key) == fold(name) {
			found = i + 1
		}
	}
	return found
}

// Get returns the value at a path of keys, or nil.
func Get(node *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		i := find(node, key)
		if i == 0 {
			return nil
		}
		node = node.Content[i]
	}
	return node
}

// Without returns a mapping less some keys.
func Without(mapping *yaml.Node, keys ...string) *yaml.Node {
	rest := *mapping
	for _, key := range keys {
		if i := find(&rest, key); i > 0 {
			rest.Content = slices.Concat(rest.Content[:i-1], rest.Content[i+1:])
		}
	}
	return &rest
}

// With returns a tree in which the path of keys leads to value. Missing mappings are made.
func With(node *yaml.Node, path []string, value *yaml.Node) *yaml.Node {
	if len(path) == 0 {
		return value
	}
	changed := &yaml.Node{Kind: yaml.MappingNode, Line: value.Line}
	if isMapping(node) {
		changed.Line, changed.Content = node.Line, slices.Clone(node.Content)
	}
	i := find(changed, path[0])
	if i == 0 {
		changed.Content = append(changed.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: path[0], Line: value.Line}, nil)
		i = len(changed.Content) - 1
	}
	changed.Content[i] = With(changed.Content[i], path[1:], value)
	return changed
}

// Merge lays one tree over another: mappings merge key by key, and anything else is replaced.
func Merge(base, over *yaml.Node) *yaml.Node {
	if !isMapping(base) || !isMapping(over) {
		return over
	}
	for key, value := range Pairs(over) {
		base = With(base, []string{key.Value}, Merge(Get(base, key.Value), value))
	}
	return base
}
