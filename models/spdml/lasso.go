package spdml

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models/internal/gallery"
)

const maxSweeps = 5000

// lasso minimises vᵀKv − 2vᵀk + λ‖v‖₁, for a K with ones on its diagonal, by coordinate descent.
// It sweeps a working set: the coefficients in use, and the few others that would gain most.
// So a large dictionary is read only once for each change of that set.
func lasso(kernel *mat.Dense, k []float64, lambda float64) (code []float64, converged bool) {
	const (
		newcomers = 16
		patience  = 100
	)
	code = make([]float64, len(k))
	pull, moves := make([]float64, len(k)), make([]float64, len(k))
	var working []int
	tolerance := 1e-3 * lambda
	for sweeps := 0; sweeps < maxSweeps; {
		working = slices.DeleteFunc(working, func(i int) bool { return code[i] == 0 })
		copy(pull, k)
		for _, i := range working {
			linalg.Axpy(-code[i], kernel.RawRowView(i), pull)
		}
		for i := range moves {
			moves[i] = math.Abs(shrink(code[i]+pull[i], lambda/2) - code[i])
		}
		if slices.Max(moves) <= tolerance {
			return code, true
		}
		working = append(working, gallery.Top(moves, max(newcomers, len(working)/2), func(i int) bool { return code[i] == 0 && moves[i] > 0 })...)
		sweeps += descend(kernel, working, code, pull, lambda, tolerance/2, patience)
	}
	return code, false
}

// descend updates the working coefficients in turn, given pull = k − K·code, and returns how many sweeps it made.
func descend(kernel *mat.Dense, working []int, code, pull []float64, lambda, tolerance float64, limit int) int {
	size := len(working)
	small, smallPull := make([]float64, 0, size*size), make([]float64, size)
	for a, i := range working {
		smallPull[a] = pull[i]
		row := kernel.RawRowView(i)
		for _, j := range working {
			small = append(small, row[j])
		}
	}
	for sweep := 1; ; sweep++ {
		largest := 0.0
		for a, i := range working {
			next := shrink(code[i]+smallPull[a], lambda/2)
			if move := next - code[i]; move != 0 {
				linalg.Axpy(-move, small[a*size:(a+1)*size], smallPull)
				code[i], largest = next, max(largest, math.Abs(move))
			}
		}
		if largest <= tolerance || sweep == limit {
			return sweep
		}
	}
}

func shrink(x, threshold float64) float64 { return math.Copysign(max(math.Abs(x)-threshold, 0), x) }
