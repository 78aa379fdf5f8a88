package saved_test

import (
	"context"
	"fmt"
	"log"

	"repro/runner/saved"

	_ "repro/models/all"
)

// The file is a GrNet with PCA, trained on synthetic clips and saved in format version 1. It must never be rewritten.
func Example() {
	model, err := saved.Open("testdata/v1/model.zip")
	if err != nil {
		log.Fatal(err)
	}
	samples, classes, err := model.Classify(context.Background(), "testdata/v1/new", "")
	if err != nil {
		log.Fatal(err)
	}
	_, features, err := model.Embed(context.Background(), "testdata/v1/new", "")
	if err != nil {
		log.Fatal(err)
	}
	for i, sample := range samples {
		fmt.Printf("%s is %s, with the features %.6f…\n", sample, classes[i], features.RawRowView(i)[:3])
	}
	// Output:
	// first.csv is a, with the features [0.990391 0.121820 0.064752]…
	// second.csv is b, with the features [0.888777 -0.000433 -0.444640]…
}
