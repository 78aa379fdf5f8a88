package experiments

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"repro/datasets"
	"repro/internal/metrics"
	"repro/internal/strictyaml"
)

// datasetKeys are the keys of a dataset entry beyond those of [datasets.Spec].
type datasetKeys struct {
	Sweep  sweep    `yaml:"sweep" doc:"Keys to vary, such as subspace.order: one column for each combination."`
	Models []string `yaml:"models" doc:"The models that run on this dataset, by name. Default: all."`
}

func (e *Experiment) addDataset(name string, entry *yaml.Node) error {
	if err := strictyaml.CheckKeys(entry, slices.Concat(strictyaml.Keys(&datasets.Spec{}), strictyaml.Keys(&datasetKeys{}))); err != nil {
		return err
	}
	var own datasetKeys
	rest, err := decodeOwn(entry, &own)
	if err != nil {
		return err
	}
	points := own.Sweep.points()
	if len(e.Datasets)+len(points) > maxCells {
		return errTooManyCells
	}
	e.datasetNames, e.columnsOf[name] = append(e.datasetNames, name), len(points)
	for _, point := range points {
		label := point.label(name)
		if e.columnLabels[label] {
			return fmt.Errorf("two columns would have the same name, %s", label)
		}
		e.columnLabels[label] = true
		node := point.apply(rest)
		spec, err := decodeSpec(node)
		if err != nil {
			return err
		}
		e.Datasets = append(e.Datasets, Dataset{
			Name: name, Label: label, Params: point.params(), Spec: spec,
			Metrics:  metrics.ForTask(spec.Task(), e.Metrics),
			Optional: spec.Use != "" && strictyaml.Get(node, "path") == nil,
			Place:    Place{e.Source.File, "datasets." + name, node},
			only:     strictyaml.Get(entry, "models"),
		})
	}
	return nil
}

// decodeSpec lays an entry over the catalogue entry that it uses, if any.
func decodeSpec(node *yaml.Node) (spec datasets.Spec, err error) {
	if use := strictyaml.Get(node, "use"); !strictyaml.IsNull(use) {
		if spec, err = datasets.Lookup(use.Value); err != nil {
			return spec, strictyaml.Under("use", strictyaml.At(use, err))
		}
		if kind := strictyaml.Get(node, "protocol", "type"); kind != nil && !strings.EqualFold(kind.Value, spec.Protocol.Type) {
			spec.Protocol = datasets.Protocol{}
		}
	}
	return spec, strictyaml.Decode(strictyaml.Without(node, "use"), &spec)
}

// restrictRows applies each dataset's `models` key.
func (e *Experiment) restrictRows(*yaml.Node) error {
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
