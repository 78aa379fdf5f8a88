package modeltest_test

import (
	"fmt"

	"repro/models"
	"repro/models/modeltest"
)

func ExampleData_Draw() {
	data := modeltest.Easy(models.Subspace)
	samples, labels := data.Draw(0)
	fmt.Printf("%+v\n%v\n", samples.Shape(data.Classes), labels[:4])
	// Output:
	// {Form:subspace Samples:30 Classes:3 Views:[{Name:view1 Rows:16 Cols:3 Width:0} {Name:view2 Rows:16 Cols:3 Width:0}]}
	// [0 1 2 0]
}
