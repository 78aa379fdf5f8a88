package runner_test

import (
	"strings"
	"testing"

	"repro/experiments"
	"repro/runner"
	"repro/runner/record"
)

func TestGatherKeepsTheResultsOfAnotherBuildUnlessTheFileAsksForOthers(t *testing.T) {
	old := &record.Manifest{
		Version: 1, Build: record.Build{ID: "old"},
		Datasets: []record.Dataset{{Label: "d", Spec: []byte(`{"spelled":"otherwise"}`), Hash: "h", Splits: []string{"s"}}},
		Cells:    []record.Cell{{Row: "N", Dataset: "d", Keys: []string{"key"}, Model: record.Model{Type: "grnet", Options: []byte(`{"batch":7,"epochs":5}`)}}},
	}
	for options, kept := range map[string]bool{"epochs: 5": true, "epochs: 6": false} {
		e, err := experiments.Source{Text: []byte("datasets: {d: {use: synthetic-actions}}\nmodels: {N: {type: grnet, " + options + "}}")}.Parse()
		if err != nil {
			t.Fatal(err)
		}
		run, used, err := runner.Gather(e, []*record.Manifest{old})
		if err != nil {
			t.Fatal(err)
		}
		cell := run.Cells[0]
		if (len(cell.Keys) == 1) != kept || (len(used) == 1) != kept || strings.Contains(strings.Join(cell.Notes, " "), "batch") != kept {
			t.Errorf("with %s: %+v", options, cell)
		}
	}
}
