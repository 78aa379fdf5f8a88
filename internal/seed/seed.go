// Package seed derives independent random streams from one number.
package seed

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// Derive hashes a parent seed with a purpose and indices, such as a repeat or an epoch.
// Names, options and the build never enter a seed, so that ablations stay paired.
func Derive(parent uint64, purpose string, indices ...int) uint64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %d", parent, purpose, indices))
	return binary.LittleEndian.Uint64(sum[:])
}

// Rand returns the stream that a seed starts.
func Rand(seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, 0))
}

// Normal returns a matrix of standard normal numbers, which it draws row by row.
func Normal(rng *rand.Rand, rows, cols int) *mat.Dense {
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = rng.NormFloat64()
	}
	return mat.NewDense(rows, cols, data)
}
