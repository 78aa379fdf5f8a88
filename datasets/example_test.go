package datasets_test

import (
	"context"
	"fmt"
	"log"

	"repro/datasets"
)

func Example() {
	ctx := context.Background()
	spec, err := datasets.Lookup("synthetic-actions")
	if err != nil {
		log.Fatal(err)
	}
	data, err := datasets.Open(ctx, spec, datasets.Env{})
	if err != nil {
		log.Fatal(err)
	}
	splits, err := data.Splits(1)
	if err != nil {
		log.Fatal(err)
	}
	prepared, err := data.Prepare(ctx, splits[0], datasets.FormSubspace)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(prepared.Train.Labels), "train and", len(prepared.Tests[0].Labels), "test, in", prepared.Classes, "classes")
	fmt.Println(data.Shape(datasets.FormSubspace))
	fmt.Println(data.NotComparable())
	// Output:
	// 120 train and 120 test, in 8 classes
	// [{1 40 4} {2 40 4} {3 40 4}]
	// the data is synthetic
}
