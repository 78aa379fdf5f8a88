package grnet_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/models/grnet"
)

// clips makes up n clips of 20 features × 8 frames, and returns a basis of order 2 for each.
// The clips of class c move most in features 2c and 2c+1.
func clips(rng *rand.Rand, n int) (bases []*mat.Dense, labels []int) {
	for i := range n {
		class := i % 3
		frames := mat.NewDense(20, 8, nil)
		frames.Apply(func(feature, _ int, _ float64) float64 {
			if feature/2 == class {
				return 5 * rng.NormFloat64()
			}
			return rng.NormFloat64()
		}, frames)
		var svd mat.SVD
		var u mat.Dense
		svd.Factorize(frames, mat.SVDThinU)
		svd.UTo(&u)
		bases, labels = append(bases, u.Slice(0, 20, 0, 2).(*mat.Dense)), append(labels, class)
	}
	return bases, labels
}

// Train a network, save it, load it, and use it on new samples.
func Example() {
	ctx, rng := context.Background(), rand.New(rand.NewPCG(1, 2))
	bases, labels := clips(rng, 60)

	model := grnet.New()
	model.Dims, model.Filters, model.Epochs = []int{12}, 4, 50
	network, err := model.Train(ctx, models.Env{Seed: 1}, models.Subspaces(bases), labels, 3)
	if err != nil {
		log.Fatal(err)
	}

	var file bytes.Buffer
	if err := network.Save(&file); err != nil {
		log.Fatal(err)
	}
	if network, err = grnet.Load(&file); err != nil {
		log.Fatal(err)
	}

	unseen, truth := clips(rng, 6)
	predicted, err := network.Predict(ctx, models.Subspaces(unseen))
	if err != nil {
		log.Fatal(err)
	}
	embeddings, err := network.Embed(ctx, models.Subspaces(unseen))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(truth, predicted)
	fmt.Println(embeddings.Dims())
	// Output:
	// [0 1 2 0 1 2] [0 1 2 0 1 2]
	// 6 84
}
