package strictyaml

import (
	"cmp"
	"io"

	"gopkg.in/yaml.v3"
)

// Encode returns a value as a tree whose nodes claim no line. A value that holds a [Union] must be given
// in its [Plain] form, or hold it in a type whose MarshalYAML returns that form.
func Encode(v any) (*Node, error) {
	var node Node
	if err := node.Encode(v); err != nil {
		return nil, err
	}
	SetLines(&node, 0)
	return &node, nil
}

// Compact makes [Write] put each value of a mapping on the line of its key.
func Compact(mapping *Node) {
	for _, value := range Pairs(mapping) {
		if !IsScalar(value) {
			value.Style = yaml.FlowStyle
		}
	}
}

// Write writes what [Encode] accepts, or a tree, as a YAML document.
func Write(w io.Writer, v any) error {
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return cmp.Or(encoder.Encode(v), encoder.Close())
}
