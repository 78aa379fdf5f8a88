package graph

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// projectSimplex replaces v by the nearest vector whose entries are non-negative and sum to 1.
// That is max(v − θ, 0), and Michelot's iteration finds θ exactly, from below.
func projectSimplex(v []float64) {
	if len(v) == 0 {
		return
	}
	floats.AddConst(-floats.Max(v), v) // keeps the 1 from being lost beside large entries
	theta := -1.0
	for previous := math.MaxInt; ; {
		sum, above := 0.0, 0
		for _, x := range v {
			if x > theta {
				sum += x
				above++
			}
		}
		if above >= previous {
			break
		}
		theta, previous = (sum-1)/float64(above), above
	}
	for i, x := range v {
		v[i] = max(x-theta, 0)
	}
}
