package gda_test

import (
	"context"
	"fmt"
	"log"

	"repro/models"
	"repro/models/gda"
	"repro/models/modeltest"
)

func Example() {
	data := modeltest.Easy(models.Subspace)
	train, labels := data.Draw(0)
	test, truth := data.Draw(1)
	ctx := context.Background()

	predictor, err := gda.NewGDA().Fit(ctx, models.Env{}, train, labels, data.Classes)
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
