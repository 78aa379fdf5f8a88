package command_test

import (
	"context"
	"fmt"
	"log"

	"repro/models"
	"repro/models/command"
	"repro/models/modeltest"
)

// The program runs once, when the predictor is asked, since it trains and answers together.
func Example() {
	model := command.New("python3", "method.py")
	model.Params = map[string]any{"k": 3}

	data := modeltest.Data{Form: models.Subspace, Classes: 3, PerClass: 5, Views: 1, Features: 20, Order: 2}
	train, labels := data.Draw(0)
	test, _ := data.Draw(1)
	ctx := context.Background()
	predictor, err := model.Fit(ctx, models.Env{}, train, labels, data.Classes)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(predictor.Predict(ctx, test))
}
