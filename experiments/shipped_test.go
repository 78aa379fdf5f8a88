package experiments_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"repro/experiments"
	"repro/internal/strictyaml"
)

func shipped(t *testing.T, name string) experiments.Source {
	t.Helper()
	source, err := experiments.FindShipped(name)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestShippedExperimentsAreNamedAfterTheirFiles(t *testing.T) {
	for _, name := range experiments.Shipped() {
		if e := parse(t, shipped(t, name)); e.Name != name || e.Title == "" {
			t.Errorf("%s has the name %q and the title %q", name, e.Name, e.Title)
		}
	}
}

// The counts and sums were taken from the papers' text, so a slip in any one digit shows.
func TestPublishedTablesAreTranscribedWhole(t *testing.T) {
	for name, want := range map[string]string{
		"grnet/table1":    "40 22.1516 0.2167",
		"mvgl/gbs":        "6 5.4171 0.0000",
		"networks/fpha":   "8 6.8311 0.0460",
		"pg-mflrr/tables": "84 36.8667 0.0000",
	} {
		var means, deviations float64
		quotes := parse(t, shipped(t, name)).Published.Quotes
		for _, quote := range quotes {
			if means += quote.Mean; quote.Std != nil {
				deviations += *quote.Std
			}
		}
		equal(t, fmt.Sprintf("%d %.4f %.4f", len(quotes), means, deviations), want)
	}
}

func viaJSON(t *testing.T, value any) any {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", viaJSON(t, experiments.Schema())); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	sources := []experiments.Source{
		{Text: experiments.Starter}, withModels(overlaid),
		withModels("  N: {type: grnet, epocs: 5}"), withModels("  N: {type: grnet, epochs: 1.5}"), withModels("  N: {type: grnet, rate: 0}"),
		withModels("  N: {type: pg-lrr, rank: 3}"), withModels("  N: {type: none}"), withModels("  N: {type: grnet}\nmetrics: [speed]"),
	}
	for _, name := range experiments.Shipped() {
		sources = append(sources, shipped(t, name))
	}
	for _, source := range sources {
		root, err := strictyaml.Parse("", source.Text)
		if err != nil {
			t.Fatal(err)
		}
		_, parseErr := source.Parse()
		if schemaErr := schema.Validate(viaJSON(t, strictyaml.Value(root))); (parseErr == nil) != (schemaErr == nil) {
			t.Errorf("%s\nthe parser says %v, and the schema %v", source.Text, parseErr, schemaErr)
		}
	}
}
