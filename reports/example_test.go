package reports_test

import (
	"log"
	"os"

	"repro/reports"
	"repro/runner/record"
)

// This example stores a run of two made-up trials, and reports it.
func Example() {
	dir, err := os.MkdirTemp("", "store")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	store := record.Open(dir)

	cell := record.Cell{Row: "GrNet", Dataset: "walks"}
	for split, accuracy := range []float64{0.97, 0.98} {
		rec := &record.Record{
			Version: record.Version,
			Trial:   record.Trial{Seed: uint64(split)},
			Tests:   []record.Test{{Scores: map[string]float64{"accuracy": accuracy}}},
		}
		if err := store.Put(rec, nil); err != nil {
			log.Panic(err)
		}
		cell.Keys = append(cell.Keys, record.Key(rec.Trial, rec.Build.ID))
	}
	report, err := reports.Build(store, &record.Manifest{
		Experiment: "example",
		Datasets:   []record.Dataset{{Name: "walks", Label: "walks", Task: "classification", Metrics: []string{"accuracy"}, Resampled: true}},
		Rows:       []record.Row{{Name: "GrNet", Label: "GrNet"}},
		Cells:      []record.Cell{cell},
	})
	if err != nil {
		log.Panic(err)
	}
	if err := report.Write(os.Stdout, "markdown", reports.Options{}); err != nil {
		log.Panic(err)
	}
	// Output:
	// # example
	//
	// ## Classification (%) on walks
	//
	// | Model | Accuracy |
	// |---|---|
	// | GrNet | 97.50 ± 0.71 |
	//
	// - Mean ± sample deviation over 2 splits.
}
