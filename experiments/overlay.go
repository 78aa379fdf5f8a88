package experiments

import (
	"fmt"
	"slices"
	"strings"

	"repro/internal/strictyaml"
)

// setting gives a value to one option.
type setting struct {
	strictyaml.Change
	// line is that of the key.
	line int
	// ifAbsent marks the {} of an overlay, which leaves a mapping as it is.
	ifAbsent bool
}

func (s setting) key() string { return strings.Join(s.Path, ".") }

func (s setting) errorf(format string, args ...any) error {
	return &strictyaml.Error{Line: s.line, Err: fmt.Errorf(format, args...)}
}

// touches reports whether two settings are of one option, or one is of a part of the other's.
func (s setting) touches(other setting) bool {
	n := min(len(s.Path), len(other.Path))
	return !s.ifAbsent && !other.ifAbsent && slices.EqualFunc(s.Path[:n], other.Path[:n], strictyaml.SameKey)
}

// settings change options in order, so a later one wins.
type settings []setting

// apply changes a tree that is to be decoded over defaults.
func (list settings) apply(node *strictyaml.Node, defaults any) (*strictyaml.Node, error) {
	for _, s := range list {
		if s.ifAbsent && strictyaml.IsMapping(strictyaml.Get(node, s.Path...)) {
			continue
		}
		var err error
		if node, err = s.Apply(node, defaults); err != nil {
			return nil, err
		}
	}
	return node, nil
}

// valueOf returns what a key of the tree will hold once the settings are applied, or nil.
// It is for the keys that decide the defaults, and so are needed first.
func (list settings) valueOf(node *strictyaml.Node, key string) *strictyaml.Node {
	for _, s := range slices.Backward(list) {
		if strictyaml.SameKey(s.key(), key) {
			return s.Value
		}
	}
	return strictyaml.Get(node, key)
}

// overlay is what an ablation, or an entry of per_dataset, lays over a model.
type overlay struct {
	options settings
	tune    sweep
	// endsTuning is set by `tune: null`.
	endsTuning bool
}

// readOverlay reads options whose keys may be dotted paths.
func readOverlay(entry *strictyaml.Node) (overlay, error) {
	var o overlay
	for key, value := range strictyaml.Pairs(entry) {
		path := strings.Split(key.Value, ".")
		if !strictyaml.SameKey(path[0], "tune") {
			o.options = append(o.options, flatten(path, key.Line, value)...)
			continue
		}
		var tune sweep
		if err := strictyaml.Decode(strictyaml.With(nil, path[1:], value), &tune); err != nil {
			return o, strictyaml.Under("tune", err)
		}
		o.tune, o.endsTuning = append(o.tune.without(tune.keys()), tune...), len(path) == 1 && strictyaml.IsNull(value)
	}
	return o, nil
}

// flatten turns nested keys into paths, so that params: {bn: false} leaves the other params alone.
func flatten(path []string, line int, value *strictyaml.Node) settings {
	if !strictyaml.IsMapping(value) || isEmpty(value) {
		return settings{{strictyaml.Change{Path: path, Value: value}, line, strictyaml.IsMapping(value)}}
	}
	var list settings
	for key, value := range strictyaml.Pairs(value) {
		list = append(list, flatten(append(slices.Clip(path), key.Value), key.Line, value)...)
	}
	return list
}

// remainingOf returns the axes of an earlier tune that the overlay neither sets nor tunes itself.
func (o overlay) remainingOf(tune sweep) sweep {
	if o.endsTuning {
		return nil
	}
	return tune.without(o.options).without(o.tune.keys())
}

// then returns the overlay that has the effect of two.
func (o overlay) then(later overlay) overlay {
	return overlay{
		options:    slices.Concat(o.options, later.options),
		tune:       slices.Concat(later.remainingOf(o.tune), later.tune),
		endsTuning: o.endsTuning || later.endsTuning,
	}
}

// readPerDataset returns an entry's per_dataset by the datasets' own names.
func (e *Experiment) readPerDataset(entry *strictyaml.Node) (map[string]overlay, error) {
	var own perDatasetKey
	if _, err := decodeOwn(entry, &own); err != nil || len(own.PerDataset) == 0 {
		return nil, err
	}
	overlays := map[string]overlay{}
	return overlays, eachEntry(entry, "per_dataset", func(written string, options *strictyaml.Node) error {
		dataset, err := chooseName("dataset", written, e.datasetNames)
		if err != nil {
			return err
		}
		if _, listed := overlays[dataset]; listed {
			return fmt.Errorf("%s is listed twice", dataset)
		}
		overlays[dataset], err = readOverlay(options)
		return err
	})
}

func isEmpty(node *strictyaml.Node) bool {
	return node == nil || len(node.Content) == 0
}
