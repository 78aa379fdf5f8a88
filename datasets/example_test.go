package datasets_test

import (
	"context"
	"fmt"
	"log"

	"repro/datasets"
	"repro/datasets/catalogue"
	"repro/samples"
)

func Example() {
	ctx := context.Background()
	spec, err := catalogue.Lookup("synthetic-actions")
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
	prepared, err := data.Prepare(ctx, splits[0], samples.Subspace)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(prepared.Train.Labels), "train and", len(prepared.Tests[0].Labels), "test, in", prepared.Classes, "classes")
	for _, view := range data.Shape(samples.Subspace) {
		fmt.Printf("view %s: %d×%d\n", view.Name, view.Rows, view.Cols)
	}
	fmt.Println(data.NotComparable())
	// Output:
	// 120 train and 120 test, in 8 classes
	// view 1: 40×4
	// view 2: 40×4
	// view 3: 40×4
	// the data is synthetic
}
