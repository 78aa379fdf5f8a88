package experiments

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"repro/internal/strictyaml"
	"repro/models"
)

// overrides is a file's tree under the command line's --set assignments.
// Most of them change the tree. Those of a model's or dataset's options wait until its other changes are known.
//
// The value of the nth assignment claims the line −n. Errors show no such line, and it tells which of two values came later.
type overrides struct {
	root    *strictyaml.Node
	waiting map[entryName]settings
}

type entryName struct{ section, name string }

func readOverrides(root *strictyaml.Node, assignments []string) (*overrides, error) {
	o := &overrides{root, map[entryName]settings{}}
	for i, assignment := range assignments {
		if err := o.add(assignment, -1-i); err != nil {
			return nil, fmt.Errorf("--set %s: %w", assignment, err)
		}
	}
	return o, nil
}

// assignedAfter reports whether a value comes from a later --set than another. The file comes before them all.
func assignedAfter(value, other *strictyaml.Node) bool {
	return value.Line < min(0, other.Line)
}

// of returns the assignments to an entry's options, but for those that came before the entry itself was assigned.
func (o *overrides) of(section, name string, entry *strictyaml.Node) settings {
	return slices.DeleteFunc(slices.Clone(o.waiting[entryName{section, name}]), func(s setting) bool { return assignedAfter(entry, s.Value) })
}

// assign adds assignments to a list of settings, so that they beat all but later assignments.
func (list settings) assign(assigned settings) settings {
	for _, s := range assigned {
		i := slices.IndexFunc(list, func(other setting) bool { return other.touches(s) && assignedAfter(other.Value, s.Value) })
		if i < 0 {
			i = len(list)
		}
		list = slices.Insert(slices.Clip(list), i, s)
	}
	return list
}

func (o *overrides) add(assignment string, line int) error {
	dotted, text, ok := strings.Cut(assignment, "=")
	if !ok || dotted == "" {
		return errors.New("expected KEY=VALUE, such as models.GrNet.rate=0.1")
	}
	value, err := parseValue(text)
	if err != nil {
		return err
	}
	strictyaml.SetLines(value, line)
	path := splitPath(o.root, dotted)
	section, err := strictyaml.Choose("key", path[0], strictyaml.Keys(&document{}))
	if err != nil {
		return fmt.Errorf("%w; a key starts at the top of the file, as in models.NAME.rate or datasets.NAME.subspace.order", err)
	}
	if len(path) < 3 || section != "models" && section != "datasets" {
		o.root = strictyaml.With(o.root, path, value)
		return nil
	}
	s := setting{Change: strictyaml.Change{Path: path[2:], Value: value}}
	structural := hasKey(structureKeys, path[2]) || section == "datasets" && hasKey(strictyaml.Keys(&datasetKeys{}), path[2])
	names, err := o.entriesFor(section, path[1], s, structural)
	for _, name := range names {
		if structural {
			o.root = strictyaml.With(o.root, slices.Concat(path[:1], []string{name}, beyondLists(strictyaml.Get(o.root, section, name), s.Path)), value)
		} else {
			o.waiting[entryName{section, name}] = append(o.waiting[entryName{section, name}], s)
		}
	}
	return err
}

// parseValue reads a value as YAML. Text that is not YAML, such as a path pattern, stands for itself.
func parseValue(text string) (*strictyaml.Node, error) {
	looksStructured := strings.HasPrefix(text, "[") || text == "{}" || strings.HasPrefix(text, "{") && strings.Contains(text, ":")
	if !looksStructured && strings.IndexAny(text, `"'`) != 0 {
		return strictyaml.Scalar(text, 0), nil
	}
	value, err := strictyaml.Parse("", []byte(text))
	return value, errors.Unwrap(err)
}

// splitPath parts a key at its dots, except those within a name that the file has.
func splitPath(node *strictyaml.Node, dotted string) []string {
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

// beyondLists joins the end of a path into one dotted key, from where it enters a list. If an ablation gives layers,
// then --set of its layers.dropout.rate adds that key beside the list, and does not replace the list.
func beyondLists(node *strictyaml.Node, path []string) []string {
	for i, key := range path {
		if node = strictyaml.Get(node, key); strictyaml.IsList(node) {
			return append(path[:i:i], strings.Join(path[i:], "."))
		}
	}
	return path
}

// entriesFor returns the entries that a name stands for. * means those that have the option.
func (o *overrides) entriesFor(section, written string, s setting, structural bool) ([]string, error) {
	what := strings.TrimSuffix(section, "s")
	var names []string
	for name, entry := range strictyaml.Pairs(strictyaml.Get(o.root, section)) {
		if written != "*" || structural || hasOption(section, entry, o.of(section, name.Value, entry), s) {
			names = append(names, name.Value)
		}
	}
	if written != "*" {
		name, err := chooseName(what, written, names)
		if err != nil {
			return nil, err
		}
		return []string{name}, nil
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no %s has the option %q", what, s.key())
	}
	return names, nil
}

// hasOption reports whether an entry can take a setting. A faulty entry can, so that its own fault is reported later.
func hasOption(section string, entry *strictyaml.Node, earlier settings, s setting) bool {
	var defaults any
	var err error
	if section == "datasets" {
		entry, defaults, err = changeDataset(entry, earlier)
	} else {
		var kind models.Type
		if entry, kind, err = changeModel(entry, earlier); err == nil {
			if defaults = kind.New(); !hasKey(slices.Concat(strictyaml.Keys(defaults), modelKeys), s.Path[0]) {
				return false
			}
		}
	}
	if err != nil {
		return true
	}
	_, err = s.Apply(entry, defaults)
	return err == nil
}
