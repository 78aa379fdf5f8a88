package all

import (
	"strings"
	"testing"

	"repro/internal/strictyaml"
	"repro/models"
	"repro/models/modeltest"
)

func TestConformance(t *testing.T) {
	for _, kind := range models.Types() {
		if kind.Name == "command" {
			continue // It has no default program. Its own tests run the suite with one.
		}
		t.Run(kind.Name, func(t *testing.T) { modeltest.Run(t, kind.New()) })
		t.Run(kind.Name+" refuses", func(t *testing.T) { modeltest.RunRefusals(t, kind.New()) })
	}
}

func TestEveryTypeAndOptionIsDescribed(t *testing.T) {
	for _, kind := range models.Types() {
		if kind.Summary == "" || kind.Name != strings.ToLower(kind.Name) {
			t.Errorf("%s needs a summary and a name in lower case", kind.Name)
		}
		for _, option := range strictyaml.Options(kind.New()) {
			if option.Doc == "" {
				t.Errorf("the option %s of %s has no doc tag", option.Key, kind.Name)
			}
		}
	}
}
