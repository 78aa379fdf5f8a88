package nn_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/nn"
	"repro/nn/spd"
)

// correlated returns the covariance of two features for each correlation.
func correlated(correlations ...float64) models.Samples {
	var view models.View
	for _, r := range correlations {
		view.Items = append(view.Items, mat.NewDense(2, 2, []float64{1, r, r, 1}))
	}
	return models.Samples{Form: models.Covariance, Views: []models.View{view}}
}

func Example() {
	ctx := context.Background()
	network := nn.New(&spd.BiMap{Size: 2}, &spd.LogEig{}, &nn.Dropout{Rate: 0.1}, &nn.Linear{Bias: true})
	trained, err := network.Train(ctx, models.Env{Seed: 1}, correlated(0.9, 0.5, -0.9, -0.5), []int{0, 0, 1, 1}, 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(trained.Predict(ctx, correlated(-0.7, 0.7)))
	// Output: [1 0] <nil>
}
