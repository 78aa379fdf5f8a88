package experiments

import (
	"fmt"
	"slices"
	"strings"

	"repro/datasets"
	"repro/datasets/catalogue"
	"repro/datasets/spec"
	"repro/internal/metrics"
	"repro/internal/strictyaml"
)

// datasetKeys are the keys of a dataset entry beyond those of [datasets.Spec].
type datasetKeys struct {
	Sweep  sweep    `yaml:"sweep" doc:"Keys to vary, such as subspace.order: one column for each combination."`
	Tune   sweep    `yaml:"tune" doc:"Keys that each trial chooses for itself, without test labels. Written like a sweep."`
	Models []string `yaml:"models" doc:"The models that run on this dataset, by name. Default: all."`
}

func (e *Experiment) addDataset(name string, entry *strictyaml.Node, assigned settings) error {
	if err := strictyaml.CheckKeys(entry, slices.Concat(strictyaml.Keys(&datasets.Spec{}), strictyaml.Keys(&datasetKeys{}))); err != nil {
		return err
	}
	var own datasetKeys
	written, err := decodeOwn(entry, &own)
	if err != nil {
		return err
	}
	swept, tune := own.Sweep.without(assigned), own.Tune.without(assigned)
	if err := tune.checkApartFrom(swept.keys()); err != nil {
		return err
	}
	for _, tuned := range tune.keys() {
		if strictyaml.SameKey(tuned.Path[0], "protocol") {
			return tuned.errorf("tune: the protocol cannot be tuned, since candidates are compared on the same split; sweep it")
		}
	}
	e.datasetNames, e.settingsOf[name] = append(e.datasetNames, name), swept.size()*tune.size()
	if e.datasetSettings += e.settingsOf[name]; e.datasetSettings > maxCells {
		return errTooManyCells
	}
	for _, point := range swept.points() {
		d := Dataset{Name: name, Label: point.label(name), Params: point.params(), only: strictyaml.Get(entry, "models")}
		if e.columnLabels[d.Label] {
			return fmt.Errorf("two columns would have the same name, %s", d.Label)
		}
		e.columnLabels[d.Label] = true
		for i, tuned := range tune.points() {
			node, keys, err := changeDataset(written, slices.Concat(point, tuned).assign(assigned))
			if err != nil {
				return err
			}
			if err := strictyaml.Decode(strictyaml.Without(node, "use"), keys); err != nil {
				return err
			}
			if i == 0 {
				d.Spec, d.Metrics, d.Place = *keys, metrics.ForTask(keys.Task(), e.Metrics), Place{e.Source.File, "datasets." + name, node}
				d.Optional = keys.Use != "" && strictyaml.Get(node, "path") == nil
			}
			if tune.size() > 1 {
				d.Candidates = append(d.Candidates, DatasetCandidate{tuned.params(), *keys})
			}
		}
		e.Datasets = append(e.Datasets, d)
	}
	return nil
}

// changeDataset applies settings to an entry. It also returns what the entry is to be decoded over:
// the catalogue entry that it uses, if any.
func changeDataset(node *strictyaml.Node, changes settings) (*strictyaml.Node, *datasets.Spec, error) {
	var keys datasets.Spec
	var err error
	if use := changes.valueOf(node, "use"); !strictyaml.IsNull(use) {
		if keys, err = catalogue.Lookup(use.Value); err != nil {
			return nil, nil, strictyaml.Under("use", strictyaml.At(use, err))
		}
	}
	node, err = changes.apply(node, &keys)
	if kind := strictyaml.Get(node, "protocol", "type"); kind != nil && !strings.EqualFold(kind.Value, keys.Protocol.Type) {
		keys.Protocol = spec.Protocol{}
	}
	return node, &keys, err
}

// restrictRows applies each dataset's `models` key.
func (e *Experiment) restrictRows(*strictyaml.Node) error {
	names := distinct(e.Rows, Row.model)
	for _, d := range e.Datasets {
		if strictyaml.IsNull(d.only) {
			continue
		}
		listed := map[string]bool{}
		for _, item := range strictyaml.Items(d.only) {
			name, err := chooseName("model", item.Value, names)
			if err != nil {
				return d.Place.Blame(strictyaml.At(item, err))
			}
			listed[name] = true
		}
		for _, row := range e.Rows {
			if !listed[row.model()] {
				delete(row.Models, d.Name)
			}
		}
	}
	return nil
}

// chooseName finds a name that the user gave: exactly if possible, or else in any letter case.
func chooseName(what, written string, names []string) (string, error) {
	if slices.Contains(names, written) {
		return written, nil
	}
	return strictyaml.Choose(what, written, names)
}
