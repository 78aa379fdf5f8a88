package lrr_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/models/lrr"
)

// Lines in the plane are subspaces of order 1. These lie near one axis or the other.
func Example() {
	var lines []*mat.Dense
	for _, angle := range []float64{0, 0.1, 1.5, 1.6, -0.1} {
		lines = append(lines, mat.NewDense(2, 1, []float64{math.Cos(angle), math.Sin(angle)}))
	}
	model := lrr.PGMFLRR{Rank: 2}
	model.Alpha = 0.5
	groups, err := model.Cluster(context.Background(), models.Env{Seed: 1}, models.Subspaces(lines), 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, group := range groups {
		fmt.Println(group == groups[0])
	}
	// Output:
	// true
	// true
	// false
	// false
	// true
}
