package regression_test

import (
	"log"
	"os"

	"repro/reports/regression"
	"repro/reports/render"
	"repro/reports/results"
	"repro/runner/record"
)

// This example checks a run that has lost its only model.
func ExampleCheck() {
	file, err := os.Open("testdata/baseline-v1.json")
	if err != nil {
		log.Panic(err)
	}
	defer file.Close()
	baseline, err := regression.ReadBaseline(file)
	if err != nil {
		log.Panic(err)
	}
	report, err := results.Build(record.Open(".repro"), &record.Manifest{Experiment: "example"})
	if err != nil {
		log.Panic(err)
	}
	result := regression.Check(baseline, report, regression.DefaultTolerance)
	if err := (render.Check{Result: result}).Write(os.Stdout, "table", render.Options{}); err != nil {
		log.Panic(err)
	}
	// Output:
	// Check of example: failed
	//
	// Scores (%) against the baseline, with a tolerance of 0.5 points
	// ─────────────────────────────────────────────────────────
	// Dataset  Model  Metric    Baseline  Now  Change  Status
	// ─────────────────────────────────────────────────────────
	// walks    GrNet  Accuracy  78.89     –    –       vanished
	// ─────────────────────────────────────────────────────────
	// · GrNet on walks: the run no longer has it; if that is meant, write a new baseline.
	// · The check failed: 1 vanished.
}
