package record_test

import (
	"fmt"
	"log"

	"repro/runner/record"
)

func Example() {
	store := record.Open("testdata/v1")
	runs, err := store.Manifests("sample")
	if err != nil {
		log.Fatal(err)
	}
	cell := runs[len(runs)-1].Cells[0]
	for split, key := range cell.Keys {
		rec, err := store.Get(key)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(cell.Row, "on split", split+1, "scored", rec.Tests[0].Scores["accuracy"])
	}
	// Output:
	// Net on split 1 scored 0.125
	// Net on split 2 scored 0.0625
}
