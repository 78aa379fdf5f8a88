package spdml_test

import (
	"context"
	"fmt"
	"log"

	"repro/models"
	"repro/models/modeltest"
	"repro/models/spdml"
)

func Example() {
	data := modeltest.Easy(models.Covariance)
	train, labels := data.Draw(0)
	test, truth := data.Draw(1)
	ctx := context.Background()

	predictor, err := spdml.New().Fit(ctx, models.Env{}, train, labels, data.Classes)
	if err != nil {
		log.Fatal(err)
	}
	predicted, err := predictor.Predict(ctx, test)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(predicted[:6], truth[:6])
	// Output: [0 1 2 0 1 2] [0 1 2 0 1 2]
}
