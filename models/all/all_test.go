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
		if kind.Name == "command" || kind.Name == "network" {
			continue // They have no default program or layers. Their own tests run the suite with some.
		}
		t.Run(kind.Name, func(t *testing.T) { modeltest.Run(t, brief(t, kind)) })
		t.Run(kind.Name+" refuses", func(t *testing.T) { modeltest.RunRefusals(t, brief(t, kind)) })
	}
}

// brief returns a type's defaults, but cuts short a training of hundreds of epochs.
func brief(t *testing.T, kind models.Type) models.Model {
	model := kind.New()
	if epochs, _ := strictyaml.Plain(model).(map[string]any)["epochs"].(int); epochs > 100 {
		if err := strictyaml.Unmarshal([]byte("epochs: 25"), model); err != nil {
			t.Fatal(err)
		}
	}
	return model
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
