package experiments

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"repro/internal/strictyaml"
	"repro/models"
)

// rowKeys are the keys of a model entry that make rows.
type rowKeys struct {
	Sweep     sweep                 `yaml:"sweep" doc:"Options to vary: one row for each combination."`
	Ablations map[string]*yaml.Node `yaml:"ablations" doc:"Named changes of options: one row each, compared with this model split by split."`
}

// layerKeys are the keys that both a model and an ablation have.
type layerKeys struct {
	PerDataset map[string]*yaml.Node `yaml:"per_dataset" doc:"Options that differ on some datasets, by dataset name."`
}

// trialKeys are the keys that stand beside a type's own options in every layer.
type trialKeys struct {
	Type       string  `yaml:"type" doc:"The method. 'repro list' shows them all."`
	Tune       sweep   `yaml:"tune" doc:"Options to choose within each trial, without test labels. Written like a sweep."`
	Validation float64 `yaml:"validation" above:"0" max:"0.9" doc:"The share of the training samples that tune holds out."`
}

func defaultTrialKeys() trialKeys { return trialKeys{Validation: 0.25} }

var (
	errTooManyCells = fmt.Errorf("the sweeps make more than the limit of %d cells, with a tuned cell counted once for each candidate", maxCells)
	structureKeys   = slices.Concat(strictyaml.Keys(&trialKeys{}), strictyaml.Keys(&layerKeys{}), strictyaml.Keys(&rowKeys{}))
)

// layer is a model entry or an ablation: options for all datasets, and for some.
type layer struct {
	name       string
	options    *yaml.Node
	perDataset map[string]*yaml.Node
}

func (e *Experiment) readLayer(name string, entry *yaml.Node) (layer, error) {
	options, err := decodeOwn(entry, &layerKeys{})
	l := layer{name, options, map[string]*yaml.Node{}}
	if err != nil || isEmpty(strictyaml.Get(entry, "per_dataset")) {
		return l, err
	}
	return l, eachEntry(entry, "per_dataset", func(written string, options *yaml.Node) error {
		dataset, err := chooseName("dataset", written, e.datasetNames)
		if err == nil && l.perDataset[dataset] != nil {
			err = fmt.Errorf("%s is listed twice", dataset)
		}
		l.perDataset[dataset] = options
		return err
	})
}

func isEmpty(node *yaml.Node) bool {
	return node == nil || len(node.Content) == 0
}

// over lays the layer's options for a dataset over others.
func (l layer) over(base *yaml.Node, dataset string) *yaml.Node {
	for _, options := range []*yaml.Node{l.options, l.perDataset[dataset]} {
		if options != nil {
			base = strictyaml.Merge(withoutAxes(base, "tune", options), options)
		}
	}
	return base
}

// addModel adds a model's rows. Later layers win: its options, per_dataset, the sweep, an ablation.
func (e *Experiment) addModel(name string, entry *yaml.Node) error {
	var own rowKeys
	rest, err := decodeOwn(entry, &own)
	if err != nil {
		return err
	}
	base, err := e.readLayer(name, rest)
	if err != nil {
		return err
	}
	variants := []layer{{}}
	if len(own.Ablations) > 0 {
		err := eachEntry(entry, "ablations", func(name string, entry *yaml.Node) error {
			ablation, err := e.readLayer(name, entry)
			variants = append(variants, ablation)
			return err
		})
		if err != nil {
			return err
		}
	}
	points := own.Sweep.points()
	if (len(e.Rows)+len(points)*len(variants))*len(e.Datasets) > maxCells {
		return errTooManyCells
	}
	for _, point := range points {
		for _, variant := range variants {
			if err := e.addRow(base, point, variant); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Experiment) addRow(base layer, point point, ablation layer) error {
	row := Row{Name: base.name, Params: point.params(), Models: map[string]*Model{}}
	if ablation.name != "" {
		row.Name, row.Base, row.Ablation = base.name+"/"+ablation.name, point.label(base.name), ablation.name
	}
	row.Label = point.label(row.Name)
	if e.rowLabels[row.Label] {
		return fmt.Errorf("two rows would have the same name, %s", row.Label)
	}
	e.rowLabels[row.Label] = true
	for _, dataset := range e.datasetNames {
		node := ablation.over(point.apply(base.over(nil, dataset)), dataset)
		model, err := e.resolveModel(node, point)
		if err != nil {
			return err
		}
		if e.cells += max(1, len(model.Candidates)) * e.columnsOf[dataset]; e.cells > maxCells {
			return errTooManyCells
		}
		model.Place = Place{e.Source.File, "models." + row.Name, node}
		row.Models[dataset] = model
	}
	e.Rows = append(e.Rows, row)
	return nil
}

// model returns the name of the entry that the row comes from.
func (r Row) model() string {
	if r.Ablation == "" {
		return r.Name
	}
	return strings.TrimSuffix(r.Name, "/"+r.Ablation)
}

func (e *Experiment) resolveModel(node *yaml.Node, swept point) (*Model, error) {
	own := defaultTrialKeys()
	options, err := decodeOwn(node, &own)
	if err != nil {
		return nil, err
	}
	kind, err := lookupType(own.Type)
	if err != nil {
		return nil, strictyaml.Blame(node, err)
	}
	// Only for the hint, so that a misspelt `sweep` is recognised too.
	if err := strictyaml.CheckKeys(node, slices.Concat(strictyaml.Keys(kind.New()), structureKeys)); err != nil {
		return nil, err
	}
	for _, key := range structureKeys {
		if misplaced := strictyaml.Get(options, key); misplaced != nil {
			return nil, strictyaml.Errorf(misplaced, "%s belongs directly under the model", key)
		}
	}
	model := &Model{Type: kind.Name}
	var digests strings.Builder
	for _, point := range own.Tune.points() {
		if key := point.overlap(swept); key != nil {
			return nil, strictyaml.Errorf(key, "%s is both swept and tuned; choose one", key.Value)
		}
		candidate := Candidate{point.params(), kind.New()}
		if err := strictyaml.Decode(point.apply(options), candidate.Options); err != nil {
			return nil, err
		}
		if sourced, ok := candidate.Options.(models.Sourced); ok {
			digest, err := sourced.Resolve(e.Source.Dir)
			if err != nil {
				return nil, strictyaml.Blame(node, err)
			}
			digests.WriteString(digest)
		}
		model.Candidates = append(model.Candidates, candidate)
	}
	model.Options, model.Digest, model.Validation = model.Candidates[0].Options, digests.String(), own.Validation
	if len(model.Candidates) == 1 {
		model.Candidates, model.Validation = nil, 0
	}
	return model, nil
}

func lookupType(written string) (models.Type, error) {
	if kind, ok := models.Lookup(written); ok {
		return kind, nil
	}
	names := distinct(models.Types(), func(t models.Type) string { return t.Name })
	if written == "" {
		return models.Type{}, fmt.Errorf("the key \"type\" is missing (valid: %s)", strings.Join(names, ", "))
	}
	name, err := strictyaml.Choose("model type", written, names)
	if err != nil {
		return models.Type{}, fmt.Errorf("type: %w", err)
	}
	kind, _ := models.Lookup(name)
	return kind, nil
}
