package modeltest_test

import (
	"fmt"

	"repro/models"
	"repro/models/modeltest"
)

func ExampleData_Draw() {
	data := modeltest.Easy(models.Subspace)
	samples, labels := data.Draw(0)
	fmt.Println(samples.Shape(data.Classes), labels[:4])
	// Output: {subspace 30 3 [{view1 16 3} {view2 16 3}]} [0 1 2 0]
}
