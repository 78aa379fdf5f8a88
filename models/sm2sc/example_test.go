package sm2sc_test

import (
	"context"
	"fmt"
	"log"

	"repro/models"
	"repro/models/modeltest"
	"repro/models/sm2sc"
)

func Example() {
	samples, _ := modeltest.Easy(models.Subspace).Draw(0) // The three classes take turns.
	clusters, err := sm2sc.New().Cluster(context.Background(), models.Env{}, samples, 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(clusters[0] == clusters[3], clusters[0] == clusters[1])
	// Output: true false
}
