package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"repro/internal/metrics"
	"repro/internal/strictyaml"
)

// maxCells limits the rows times the datasets times the tuning candidates of an experiment, and so any one sweep.
const maxCells = 100_000

// document is the top level of a file.
type document struct {
	Settings `yaml:",inline"`
	Datasets *strictyaml.Node `yaml:"datasets" doc:"The table's columns, by name."`
	Models   *strictyaml.Node `yaml:"models" doc:"The table's rows, by name."`
}

// Parse validates the experiment and expands it. Errors give the file and line.
func (s Source) Parse() (*Experiment, error) {
	e, err := s.parse()
	return e, strictyaml.InFile(s.File, err)
}

func (s Source) parse() (*Experiment, error) {
	root, err := strictyaml.Parse(s.File, s.Text)
	if err != nil {
		return nil, err
	}
	set, err := readOverrides(root, s.Set)
	if err != nil {
		return nil, err
	}
	root = set.root
	addAll := func(section string, add func(string, *strictyaml.Node, settings) error) error {
		return eachEntry(root, section, func(name string, entry *strictyaml.Node) error { return add(name, entry, set.of(section, name, entry)) })
	}
	var doc document
	if err := strictyaml.Decode(root, &doc); err != nil {
		return nil, err
	}
	e := &Experiment{
		Settings: doc.Settings, Source: s,
		settingsOf: map[string]int{}, columnLabels: map[string]bool{}, rowLabels: map[string]bool{},
	}
	e.Name = cmp.Or(e.Name, s.DefaultName())
	if err := e.normaliseMetrics(); err != nil {
		return nil, strictyaml.Blame(root, err)
	}
	if err := addAll("datasets", e.addDataset); err != nil {
		return nil, err
	}
	if err := e.checkMetricsApply(); err != nil {
		return nil, strictyaml.Blame(root, err)
	}
	if err := addAll("models", e.addModel); err != nil {
		return nil, err
	}
	// The quotes come before the keys that may name a quoted row.
	for _, step := range []func(root *strictyaml.Node) error{e.restrictRows, e.resolveQuotes, e.resolveUnknownSettings, e.resolveLaTeX, e.resolveClaims} {
		if err := step(root); err != nil {
			return nil, err
		}
	}
	return e, e.choose(s.Models, s.Datasets)
}

// eachEntry visits the named entries under a key, of which there must be at least one.
func eachEntry(parent *strictyaml.Node, key string, visit func(name string, entry *strictyaml.Node) error) error {
	section := strictyaml.Get(parent, key)
	if section == nil {
		return strictyaml.Errorf(parent, "the key %q is missing", key)
	}
	if !strictyaml.IsMapping(section) || isEmpty(section) {
		return strictyaml.Under(key, strictyaml.Errorf(section, "expected entries of the form NAME: {key: value}"))
	}
	for name, entry := range strictyaml.Pairs(section) {
		err := errors.New("expected a name, and under it keys and values")
		if strictyaml.IsMapping(entry) && strings.TrimSpace(name.Value) != "" {
			err = visit(name.Value, entry)
		}
		if err != nil {
			return strictyaml.Under(key+"."+name.Value, strictyaml.At(name, err))
		}
	}
	return nil
}

func (e *Experiment) normaliseMetrics() error {
	for i, written := range e.Metrics {
		name, err := chooseMetric(written)
		if err != nil {
			return fmt.Errorf("metrics: %w", err)
		}
		if slices.Contains(e.Metrics[:i], name) {
			return fmt.Errorf("metrics: %s is listed twice", name)
		}
		e.Metrics[i] = name
	}
	return nil
}

func chooseMetric(written string) (string, error) {
	if strings.EqualFold(written, "nmi-geometric") {
		return metrics.NMI, nil
	}
	return strictyaml.Choose("metric", written, metrics.Names())
}

// checkMetricsApply refuses a dataset that would have no column, and a metric that would be in none.
func (e *Experiment) checkMetricsApply() error {
	var shown []string
	for _, d := range e.Datasets {
		if len(d.Metrics) == 0 {
			task := d.Spec.Task()
			return fmt.Errorf("metrics: none applies to %s, a %s task; add %s", d.Name, task, strings.Join(metrics.ForTask(task, metrics.Names()), " or "))
		}
		shown = append(shown, d.Metrics...)
	}
	for _, name := range e.Metrics {
		if metric, _ := metrics.Lookup(name); !slices.Contains(shown, name) {
			return fmt.Errorf("metrics: %s is for %s, which no dataset's protocol asks for", name, strings.Join(metric.Tasks, " or "))
		}
	}
	return nil
}

// decodeOwn decodes the keys of an entry that the target has, and returns the entry without them.
func decodeOwn(entry *strictyaml.Node, target any) (rest *strictyaml.Node, err error) {
	keys := strictyaml.Keys(target)
	own := strictyaml.Mapping(entry.Line)
	for _, key := range keys {
		if value := strictyaml.Get(entry, key); value != nil {
			own = strictyaml.With(own, []string{key}, value)
		}
	}
	return strictyaml.Without(entry, keys...), strictyaml.Decode(own, target)
}

// distinct returns the values that key takes over the items, in order of first appearance.
func distinct[T any](items []T, key func(T) string) []string {
	var values []string
	seen := map[string]bool{}
	for _, item := range items {
		if value := key(item); !seen[value] {
			seen[value] = true
			values = append(values, value)
		}
	}
	return values
}
