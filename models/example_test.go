package models_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	_ "repro/models/all"
)

// Any registered type can be used through the contract alone.
func Example() {
	line := func(x, y float64) *mat.Dense { return mat.NewDense(2, 1, []float64{x, y}) }
	ctx := context.Background()

	kind, _ := models.Lookup("nearest-subspace")
	train := models.Subspaces([]*mat.Dense{line(1, 0), line(0, 1)})
	predictor, err := kind.New().(models.Classifier).Fit(ctx, models.Env{}, train, []int{0, 1}, 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(predictor.Predict(ctx, models.Subspaces([]*mat.Dense{line(0.6, -0.8), line(-0.8, 0.6)})))
	// Output: [1 0] <nil>
}
