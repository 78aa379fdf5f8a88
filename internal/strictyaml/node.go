package strictyaml

import (
	"iter"
	"slices"

	"gopkg.in/yaml.v3"
)

// Node is a value in a file, with its line. Only [SetLines] and [Compact] change one, so trees can share their parts.
type Node = yaml.Node

// Mapping returns a mapping with no keys.
func Mapping(line int) *Node { return &Node{Kind: yaml.MappingNode, Line: line} }

// Scalar returns a single value, as if it were written without quotes.
func Scalar(text string, line int) *Node {
	return &Node{Kind: yaml.ScalarNode, Value: text, Line: line}
}

// SetLines puts all of a tree on one line.
func SetLines(node *Node, line int) {
	node.Line = line
	for _, child := range node.Content {
		SetLines(child, line)
	}
}

// Pairs yields the keys and values of a mapping in order, and nothing for any other node.
func Pairs(mapping *Node) iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		for i := 0; IsMapping(mapping) && i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns the items of a list. Any other node counts as a list of itself.
func Items(node *Node) []*Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*Node{node}
}

// IsNull reports whether a node is absent or has no value.
func IsNull(node *Node) bool {
	return node == nil || node.ShortTag() == "!!null"
}

// IsScalar reports whether a node is a single value, or a null.
func IsScalar(node *Node) bool {
	return node != nil && node.Kind == yaml.ScalarNode
}

// IsList reports whether a node is written as a list.
func IsList(node *Node) bool {
	return node != nil && node.Kind == yaml.SequenceNode
}

// IsMapping reports whether a node holds keys and values.
func IsMapping(node *Node) bool {
	return node != nil && node.Kind == yaml.MappingNode
}

// find returns the index in Content of a key's value, or 0. An exact match beats a folded one.
func find(mapping *Node, name string) int {
	found := 0
	for i := 0; IsMapping(mapping) && i+1 < len(mapping.Content); i += 2 {
		if key := mapping.Content[i].Value; key == name || found == 0 && Fold(key) == Fold(name) {
			found = i + 1
		}
	}
	return found
}

// Get returns the value at a path of keys, or nil.
func Get(node *Node, path ...string) *Node {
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
func Without(mapping *Node, keys ...string) *Node {
	rest := *mapping
	for _, key := range keys {
		if i := find(&rest, key); i > 0 {
			rest.Content = slices.Concat(rest.Content[:i-1], rest.Content[i+1:])
		}
	}
	return &rest
}

// With returns a tree in which the path of keys leads to value. Missing mappings are made.
func With(node *Node, path []string, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	changed := &Node{Kind: yaml.MappingNode, Line: value.Line}
	if IsMapping(node) {
		changed.Line, changed.Content = node.Line, slices.Clone(node.Content)
	}
	i := find(changed, path[0])
	if i == 0 {
		changed.Content = append(changed.Content, &Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: path[0], Line: value.Line}, nil)
		i = len(changed.Content) - 1
	}
	changed.Content[i] = With(changed.Content[i], path[1:], value)
	return changed
}
