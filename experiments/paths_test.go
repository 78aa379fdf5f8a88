package experiments_test

import (
	"fmt"
	"strings"
	"testing"

	"repro/experiments"
	"repro/internal/strictyaml"
	"repro/models"
)

// stack is a model with a list of parts, as a network has layers.
type stack struct {
	Parts []part `yaml:"parts"`
}

func (*stack) Accepts() []models.Form { return nil }

type part interface{ fmt.Stringer }

type (
	norm struct{}
	drop struct {
		Rate float64 `yaml:"rate" max:"1"`
	}
)

func (*norm) String() string   { return "norm" }
func (d *drop) String() string { return fmt.Sprint(d.Rate) }

func init() {
	parts := strictyaml.NewUnion[part]("part")
	parts.Register(strictyaml.Kind[part]{Name: "norm", New: func() part { return &norm{} }})
	parts.Register(strictyaml.Kind[part]{Name: "drop", New: func() part { return &drop{0.5} }})
	models.Register(models.Type{Name: "stack", New: func() models.Model { return &stack{} }})
}

// partsOn lists every row's candidates on the dataset b.
func partsOn(e *experiments.Experiment) string {
	var rows []string
	for _, row := range e.Rows {
		model := row.Models["b"]
		var text strings.Builder
		fmt.Fprint(&text, model.Options.(*stack).Parts)
		for _, candidate := range model.Candidates[min(1, len(model.Candidates)):] {
			fmt.Fprint(&text, candidate.Options.(*stack).Parts)
		}
		rows = append(rows, text.String())
	}
	return strings.Join(rows, " ")
}

func TestPathsLeadIntoListsAlikeEverywhere(t *testing.T) {
	for _, c := range []struct{ keys, set, want string }{
		{"sweep: {parts.drop.rate: [0, 1]}", "", "[0 norm 0] [1 norm 1]"},
		{"sweep: {parts: {drop#2: {rate: [0, 1]}}}", "", "[0.5 norm 0] [0.5 norm 1]"},
		{"sweep: {parts.norm: [null, {}]}", "", "[0.5 0.25] [0.5 norm 0.25]"},
		{"sweep: {parts.drop.rate: [0]}, ablations: {x: {parts.drop: null}}", "", "[0 norm 0] [norm]"},
		{"ablations: {x: {parts: {norm: null, drop#1: {rate: 1}}}, y: {parts.norm: [norm, drop]}}", "", "[0.5 norm 0.25] [1 0.25] [0.5 norm 0.5 0.25]"},
		{"per_dataset: {b: {parts.1: norm}}", "", "[norm norm 0.25]"},
		{"tune: {parts.drop.rate: [0, 1]}, ablations: {x: {parts.drop: null}}", "", "[0 norm 0][1 norm 1] [norm]"},
		{"tune: {parts.drop.rate: [0, 1]}, ablations: {x: {parts.drop#2.rate: 0.1}}", "", "[0 norm 0][1 norm 1] [0 norm 0.1][1 norm 0.1]"},
		{"sweep: {parts: [[drop], [norm, drop]]}, tune: {parts.drop.rate: [0, 1]}", "", "[0][1] [norm 0][norm 1]"},
		{"sweep: {parts.drop.rate: [0, 1]}", "models.N.parts.drop=null", "[norm]"},
		{"sweep: {parts.drop.rate: [0, 1]}", "models.N.parts.drop#1.rate=0.1", "[0.1 norm 0] [0.1 norm 1]"},
		{"per_dataset: {b: {parts: [drop]}}", "models.N.parts.drop.rate=0", "[0]"},
		{"ablations: {x: {parts: [drop]}}", "models.N.ablations.x.parts.drop.rate=0", "[0.5 norm 0.25] [0]"},
		{"}\n  M: {type: stack, parts: norm", "models.*.parts.drop.rate=0", "[0 norm 0] [norm]"},
	} {
		source := withModels("  N: {type: stack, parts: [drop, norm, {drop: {rate: 0.25}}], " + c.keys + "}")
		source.Set = strings.Fields(c.set)
		if got := partsOn(parse(t, source)); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.keys, c.set, got, c.want)
		}
	}
}

func TestPathsLeadIntoADatasetsSteps(t *testing.T) {
	e := parse(t, experiments.Source{Set: []string{"datasets.*.steps.resample.frames=9"}, Text: []byte(`
datasets:
  a: {use: synthetic-actions, steps: [{resample: {frames: 5}}, velocity], tune: {steps.velocity: [null, {}]}}
  b: {use: synthetic-actions}
models: {N: {type: nearest-subspace}}`)})
	var got []string
	for _, spec := range []any{e.Datasets[0].Candidates[0].Spec, e.Datasets[0].Candidates[1].Spec, e.Datasets[1].Spec} {
		got = append(got, fmt.Sprint(option(spec, "steps")))
	}
	equal(t, got, []string{"[map[resample:map[frames:9]]]", "[map[resample:map[frames:9]] map[velocity:map[positions:false]]]", "<nil>"})
}

func TestAPathThatLeadsNowhereIsAnError(t *testing.T) {
	const model = "  N:\n    type: stack\n    parts: [drop, norm]\n    "
	for keys, want := range map[string]string{
		"ablations: {x: {parts.nrm: null}}": `e.yaml:8: models.N.parts: the list has no "nrm"; it has drop, norm`,
		"sweep: {parts.drop.rat: [1]}":      `e.yaml:8: models.N.parts.drop: unknown key "rat"; did you mean "rate"?`,
		"tune: {parts.drop.rate: [1, 2]}":   `e.yaml:8: models.N.parts.drop.rate: must be at most 1, not 2`,
		"tune: {type: [stack, grnet]}":      `e.yaml:8: models.N: tune: type cannot be tuned, only the type's own options`,
		"tune: {subspace.order: [1, 2]}":    `e.yaml:8: models.N: subspace is a key of a dataset; set, sweep or tune it there`,
	} {
		if _, err := withModels(model + keys).Parse(); fmt.Sprint(err) != want {
			t.Errorf("%s:\n got %v\nwant %s", keys, err, want)
		}
	}
}
