package command_test

import (
	"fmt"

	"repro/models"
	"repro/models/command"
)

func Example() {
	model := command.New("python3", "method.py")
	model.Input = string(models.Covariance)
	model.Params = map[string]any{"k": 3}
	fmt.Println(model.Validate(), model.Accepts())
	// Output: <nil> [covariance]
}
