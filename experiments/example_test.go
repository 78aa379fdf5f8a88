package experiments_test

import (
	"fmt"
	"log"

	"repro/experiments"
)

func ExampleSource_Parse() {
	source := experiments.Source{File: "sweep.yaml", Text: []byte(`
datasets:
  actions: {use: synthetic-actions}
models:
  GrNet:
    type: grnet
    sweep: {filters: [1, 16]}
    ablations: {frozen: {update: frozen}}
`)}
	e, err := source.Parse()
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range e.Rows {
		fmt.Println(row.Label)
	}
	// Output:
	// GrNet[filters=1]
	// GrNet/frozen[filters=1]
	// GrNet[filters=16]
	// GrNet/frozen[filters=16]
}
