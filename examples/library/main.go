// Library trains a GrNet on matrices that it makes itself, and classifies new ones.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/models/grnet"
)

const features, order, classes = 24, 3, 2

// synthetic returns n orthonormal bases. Each class is loud in its own half of the features.
func synthetic(rng *rand.Rand, n int) (bases []*mat.Dense, labels []int) {
	for i := range n {
		label := i % classes
		frames := mat.NewDense(features, order, nil)
		frames.Apply(func(row, _ int, _ float64) float64 {
			if row*classes/features == label {
				return 5 * rng.NormFloat64()
			}
			return rng.NormFloat64()
		}, frames)
		var svd mat.SVD
		var basis mat.Dense
		svd.Factorize(frames, mat.SVDThinU)
		svd.UTo(&basis)
		bases, labels = append(bases, &basis), append(labels, label)
	}
	return bases, labels
}

func main() {
	ctx, rng := context.Background(), rand.New(rand.NewPCG(1, 1))
	model := grnet.New()
	model.Dims = []int{16}

	bases, labels := synthetic(rng, 60)
	network, err := model.Train(ctx, models.Env{Seed: 1}, models.Subspaces(bases), labels, classes)
	if err != nil {
		log.Fatal(err)
	}

	bases, labels = synthetic(rng, 20)
	predicted, err := network.Predict(ctx, models.Subspaces(bases))
	if err != nil {
		log.Fatal(err)
	}
	right := 0
	for i, label := range labels {
		if predicted[i] == label {
			right++
		}
	}
	fmt.Printf("%d of %d new samples are right\n", right, len(labels))
}
