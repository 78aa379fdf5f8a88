package all_test

import (
	"fmt"

	"repro/models"
	_ "repro/models/all"
)

func Example() {
	kind, found := models.Lookup("mcgc")
	fmt.Println(found, kind.New().Accepts())
	// Output: true [subspace vector graph]
}
