package experiments

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"repro/internal/strictyaml"
)

// override applies one --set assignment to the file's tree.
func override(root *yaml.Node, assignment string) (*yaml.Node, error) {
	dotted, text, ok := strings.Cut(assignment, "=")
	if !ok || dotted == "" {
		return nil, errors.New("expected KEY=VALUE, such as models.GrNet.rate=0.1")
	}
	value, err := parseValue(text)
	if err != nil {
		return nil, err
	}
	path := splitPath(root, dotted)
	section, err := strictyaml.Choose("key", path[0], strictyaml.Keys(&document{}))
	if err != nil {
		return nil, fmt.Errorf("%w; a key starts at the top of the file, as in models.NAME.rate or datasets.NAME.subspace.order", err)
	}
	if len(path) < 3 || section != "models" && section != "datasets" {
		return strictyaml.With(root, path, value), nil
	}
	entries := strictyaml.Get(root, section)
	names, err := namesToOverride(entries, section, path[1], path[2])
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		entry := withoutRivals(strictyaml.Get(entries, name), path[2:])
		entries = strictyaml.With(entries, []string{name}, strictyaml.With(entry, path[2:], value))
	}
	return strictyaml.With(root, path[:1], entries), nil
}

// parseValue reads YAML whose nodes claim no line of the file. Text that is not YAML,
// such as a path pattern, stands for itself.
func parseValue(text string) (*yaml.Node, error) {
	if text == "" || text == "null" {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, nil
	}
	looksStructured := strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") && strings.Contains(text, ":")
	if !looksStructured && !strings.ContainsAny(text[:1], `"'`) {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}, nil
	}
	value, err := strictyaml.Parse("", []byte(text))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	forgetLines(value)
	return value, nil
}

func forgetLines(node *yaml.Node) {
	node.Line = 0
	for _, child := range node.Content {
		forgetLines(child)
	}
}

// splitPath parts a key at its dots, except those within a name that the file has.
func splitPath(node *yaml.Node, dotted string) []string {
	var path []string
	for parts := strings.Split(dotted, "."); len(parts) > 0; {
		n := len(parts)
		for n > 1 && strictyaml.Get(node, strings.Join(parts[:n], ".")) == nil {
			n--
		}
		key := strings.Join(parts[:n], ".")
		path, parts, node = append(path, key), parts[n:], strictyaml.Get(node, key)
	}
	return path
}

// namesToOverride returns the entries that a name stands for. For models, * means those that have the option.
func namesToOverride(entries *yaml.Node, section, written, key string) ([]string, error) {
	var names, able []string
	for name, entry := range strictyaml.Pairs(entries) {
		names = append(names, name.Value)
		if section == "datasets" || hasOption(entry, key) {
			able = append(able, name.Value)
		}
	}
	if written != "*" {
		name, err := chooseName(strings.TrimSuffix(section, "s"), written, names)
		return []string{name}, err
	}
	if len(able) == 0 {
		return nil, fmt.Errorf("no model has the option %q", key)
	}
	return able, nil
}

func hasOption(entry *yaml.Node, key string) bool {
	written := strictyaml.Get(entry, "type")
	if written == nil {
		return true
	}
	kind, err := lookupType(written.Value)
	if err != nil {
		return true
	}
	_, err = strictyaml.Choose("key", key, slices.Concat(strictyaml.Keys(kind.New()), structureKeys))
	return err == nil
}

// withoutRivals removes a key from the parts of an entry that would silently beat the command line.
func withoutRivals(entry *yaml.Node, path []string) *yaml.Node {
	later := strictyaml.With(nil, path, &yaml.Node{Kind: yaml.ScalarNode})
	entry = withoutAxes(withoutAxes(entry, "sweep", later), "tune", later)
	for dataset, options := range strictyaml.Pairs(strictyaml.Get(entry, "per_dataset")) {
		options = withoutKey(withoutAxes(options, "tune", later), path[:len(path)-1], path[len(path)-1])
		entry = strictyaml.With(entry, []string{"per_dataset", dataset.Value}, options)
	}
	return entry
}

func withoutKey(root *yaml.Node, parent []string, key string) *yaml.Node {
	mapping := strictyaml.Get(root, parent...)
	if strictyaml.Get(mapping, key) == nil {
		return root
	}
	return strictyaml.With(root, parent, strictyaml.Without(mapping, key))
}

// withoutAxes takes the options that a later layer sets out of an entry's sweep or tune, which would undo it.
func withoutAxes(entry *yaml.Node, key string, later *yaml.Node) *yaml.Node {
	axes := strictyaml.Get(entry, key)
	if axes == nil {
		return entry
	}
	return strictyaml.With(entry, []string{key}, remainingAxes(axes, nil, later))
}

// remainingAxes returns the axes, or tied groups of them, under a path that later does not set.
func remainingAxes(axes *yaml.Node, path []string, later *yaml.Node) *yaml.Node {
	rest := *axes
	rest.Content = nil
	keep := func(group *yaml.Node, path []string, key ...*yaml.Node) {
		// A group that was empty already stays, to be reported.
		if left := remainingAxes(group, path, later); !isEmpty(left) || isEmpty(group) {
			rest.Content = append(append(rest.Content, key...), left)
		}
	}
	if axes.Kind == yaml.SequenceNode {
		for _, group := range axes.Content {
			keep(group, path)
		}
	}
	for key, value := range strictyaml.Pairs(axes) {
		option := slices.Concat(path, strings.Split(key.Value, "."))
		switch {
		case isTied(key):
			keep(value, path, key)
		case nestsAxes(value):
			keep(value, option, key)
		case !sets(later, option):
			rest.Content = append(rest.Content, key, value)
		}
	}
	return &rest
}

// sets reports whether a layer gives a value to an option, to a part of it, or to all that holds it.
func sets(layer *yaml.Node, option []string) bool {
	for _, key := range option {
		if layer == nil || layer.Kind != yaml.MappingNode {
			break
		}
		layer = strictyaml.Get(layer, key)
	}
	return layer != nil
}
