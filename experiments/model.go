package experiments

import (
	"fmt"
	"slices"
	"strings"

	"repro/datasets"
	"repro/internal/strictyaml"
	"repro/models"
)

// rowKeys are the keys of a model entry that make rows.
type rowKeys struct {
	Sweep     sweep                       `yaml:"sweep" doc:"Options to vary: one row for each combination."`
	Ablations map[string]*strictyaml.Node `yaml:"ablations" doc:"Named changes of options: one row each, compared with this model split by split."`
	Tune      sweep                       `yaml:"tune" doc:"Options to choose within each trial, without test labels. Written like a sweep."`
}

// perDatasetKey is the key that both a model and an ablation have.
type perDatasetKey struct {
	PerDataset map[string]*strictyaml.Node `yaml:"per_dataset" doc:"Options that differ on some datasets, by dataset name."`
}

// trialKeys are the keys that stand beside a type's own options, and can be changed as they can.
type trialKeys struct {
	Type       string  `yaml:"type" doc:"The method. 'repro list' shows them all."`
	Validation float64 `yaml:"validation" above:"0" max:"0.9" doc:"The share of the training samples that tune holds out."`
}

func defaultTrialKeys() trialKeys { return trialKeys{Validation: 0.25} }

var (
	errTooManyCells = fmt.Errorf("the sweeps make more than the limit of %d cells, with a tuned cell counted once for each candidate", maxCells)
	// structureKeys are the keys of a model entry that hold options, and are none themselves.
	structureKeys = slices.Concat(strictyaml.Keys(&rowKeys{}), strictyaml.Keys(&perDatasetKey{}))
	modelKeys     = slices.Concat(strictyaml.Keys(&trialKeys{}), structureKeys)
)

// variant is a model entry or one of its ablations: changes for all datasets, and for some.
type variant struct {
	name string
	overlay
	perDataset map[string]overlay
}

func (v variant) on(dataset string) overlay { return v.then(v.perDataset[dataset]) }

// modelEntry is an entry of `models`.
type modelEntry struct {
	variant
	// written holds the type and its options.
	written  *strictyaml.Node
	assigned settings
}

func (e *Experiment) addModel(name string, node *strictyaml.Node, assigned settings) error {
	var own rowKeys
	rest, err := decodeOwn(node, &own)
	if err != nil {
		return err
	}
	perDataset, err := e.readPerDataset(node)
	if err != nil {
		return err
	}
	entry := modelEntry{variant{name, overlay{tune: own.Tune}, perDataset}, strictyaml.Without(rest, "per_dataset"), assigned}
	ablations := []variant{{}}
	if len(own.Ablations) > 0 {
		err := eachEntry(node, "ablations", func(name string, node *strictyaml.Node) error {
			ablation, err := e.readAblation(name, node)
			ablations = append(ablations, ablation)
			return err
		})
		if err != nil {
			return err
		}
	}
	points := own.Sweep.without(assigned).points()
	if (len(e.Rows)+len(points)*len(ablations))*len(e.Datasets) > maxCells {
		return errTooManyCells
	}
	for _, point := range points {
		for _, ablation := range ablations {
			if err := e.addRow(entry, point, ablation); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Experiment) readAblation(name string, node *strictyaml.Node) (variant, error) {
	options, err := readOverlay(strictyaml.Without(node, "per_dataset"))
	if err != nil {
		return variant{}, err
	}
	perDataset, err := e.readPerDataset(node)
	return variant{name, options, perDataset}, err
}

func (e *Experiment) addRow(entry modelEntry, swept settings, ablation variant) error {
	row := Row{Name: entry.name, Params: swept.params(), Models: map[string]*Model{}}
	if ablation.name != "" {
		row.Name, row.Base, row.Ablation = entry.name+"/"+ablation.name, swept.label(entry.name), ablation.name
	}
	row.Label = swept.label(row.Name)
	if e.rowLabels[row.Label] {
		return fmt.Errorf("two rows would have the same name, %s", row.Label)
	}
	e.rowLabels[row.Label] = true
	for _, dataset := range e.datasetNames {
		model, err := e.resolveModel(entry, dataset, swept, ablation.on(dataset))
		if err != nil {
			return err
		}
		model.Place.file, model.Place.path = e.Source.File, "models."+row.Name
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

// resolveModel decodes one cell's model. Later changes win: per_dataset, the sweep, tune, --set, an ablation and its tune.
func (e *Experiment) resolveModel(entry modelEntry, dataset string, swept settings, ablation overlay) (*Model, error) {
	base := entry.on(dataset)
	baseTune := ablation.remainingOf(base.tune.without(entry.assigned))
	tune := slices.Concat(baseTune, ablation.tune)
	if err := tune.checkApartFrom(swept); err != nil {
		return nil, err
	}
	for _, tuned := range tune.keys() {
		if hasKey(modelKeys, tuned.Path[0]) {
			return nil, tuned.errorf("tune: %s cannot be tuned, only the type's own options", tuned.Path[0])
		}
	}
	if e.cells += tune.size() * e.settingsOf[dataset]; e.cells > maxCells {
		return nil, errTooManyCells
	}
	model, ofBase := &Model{}, len(baseTune.keys())
	for i, tuned := range tune.points() {
		changes := slices.Concat(base.options, swept, tuned[:ofBase]).assign(entry.assigned)
		node, kind, err := changeModel(entry.written, slices.Concat(changes, ablation.options, tuned[ofBase:]))
		if err != nil {
			return nil, err
		}
		options, own, err := decodeModel(node, kind)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			*model = Model{Type: kind.Name, Options: options, Validation: own.Validation, Place: Place{node: node}}
		}
		if sourced, ok := options.(models.Sourced); ok {
			digest, err := sourced.Resolve(e.Source.Dir)
			if err != nil {
				return nil, strictyaml.Blame(node, err)
			}
			model.Digest += digest
		}
		model.Candidates = append(model.Candidates, Candidate{tuned.params(), options})
	}
	if len(model.Candidates) == 1 {
		model.Candidates = nil
	}
	return model, nil
}

// changeModel applies settings to a model's options, and finds its type.
func changeModel(node *strictyaml.Node, changes settings) (*strictyaml.Node, models.Type, error) {
	written := changes.valueOf(node, "type")
	if strictyaml.IsNull(written) {
		return nil, models.Type{}, strictyaml.Errorf(node, "the key \"type\" is missing (valid: %s)", strings.Join(typeNames(), ", "))
	}
	kind, known := models.Lookup(written.Value)
	if !known {
		name, err := strictyaml.Choose("model type", written.Value, typeNames())
		if err != nil {
			return nil, kind, strictyaml.Errorf(written, "type: %w", err)
		}
		kind, _ = models.Lookup(name)
	}
	node, err := changes.apply(node, kind.New())
	return node, kind, err
}

func typeNames() []string {
	return distinct(models.Types(), func(t models.Type) string { return t.Name })
}

func decodeModel(node *strictyaml.Node, kind models.Type) (models.Model, trialKeys, error) {
	options, own := kind.New(), defaultTrialKeys()
	if err := checkModelKeys(node, strictyaml.Keys(options)); err != nil {
		return nil, own, err
	}
	rest, err := decodeOwn(node, &own)
	if err != nil {
		return nil, own, err
	}
	return options, own, strictyaml.Decode(rest, options)
}

// checkModelKeys gives better hints than decoding would: it knows a misspelt `sweep`, and a key that is out of place.
func checkModelKeys(node *strictyaml.Node, optionKeys []string) error {
	for key := range strictyaml.Pairs(node) {
		switch {
		case hasKey(structureKeys, key.Value):
			return strictyaml.Errorf(key, "%s belongs directly under the model", key.Value)
		case !hasKey(optionKeys, key.Value) && !hasKey(modelKeys, key.Value) && hasKey(strictyaml.Keys(&datasets.Spec{}), key.Value):
			return strictyaml.Errorf(key, "%s is a key of a dataset; set, sweep or tune it there", key.Value)
		}
	}
	return strictyaml.CheckKeys(node, slices.Concat(optionKeys, modelKeys))
}

func hasKey(keys []string, written string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return strictyaml.SameKey(key, written) })
}
