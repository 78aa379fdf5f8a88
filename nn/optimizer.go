package nn

import (
	"math"

	"repro/internal/linalg"
)

// The values of [Training.Optimizer].
const (
	SGD      = "sgd"
	Momentum = "momentum"
	Adam     = "adam"
	AMSGrad  = "amsgrad"
	RAdam    = "radam"
)

const (
	firstDecay  = 0.9
	secondDecay = 0.999
	adamFloor   = 1e-8
)

// memory is what an optimiser remembers of some weights: so many slots, each of their size.
type memory [3][]float64

func newMemory(slots, size int) (m memory) {
	for i := range slots {
		m[i] = make([]float64, size)
	}
	return m
}

func (m memory) part(first, count int) memory {
	for i, slot := range m {
		if slot != nil {
			m[i] = slot[first:][:count]
		}
	}
	return m
}

// optimizer works entry by entry.
type optimizer struct {
	slots int
	// direct replaces the gradient by the direction to step against. Steps count from 1.
	direct func(step int, gradient []float64, m memory)
}

var optimizers = map[string]optimizer{
	SGD: {0, func(int, []float64, memory) {}},
	Momentum: {1, func(_ int, gradient []float64, m memory) {
		for i, g := range gradient {
			m[0][i] = flushed(firstDecay*m[0][i] + g)
			gradient[i] = m[0][i]
		}
	}},
	Adam:    {2, adam},
	AMSGrad: {3, adam},
	RAdam:   {2, rectifiedAdam},
}

// unbiased returns the factors that make up for both running means having started at zero.
func unbiased(step int) (first, second float64) {
	return 1 / (1 - math.Pow(firstDecay, float64(step))), 1 / (1 - math.Pow(secondDecay, float64(step)))
}

// adam divides the running mean of the gradient by the root of that of its square. Given a third slot, it
// is AMSGrad, which divides by the largest such root so far.
func adam(step int, gradient []float64, m memory) {
	first, second := unbiased(step)
	adapt(gradient, m, first, second)
}

// adapt updates the running means, and sets the gradient to scale·mean/(√(unbias·square) + 1e-8).
func adapt(gradient []float64, m memory, scale, unbias float64) {
	moments := linalg.Moments{MeanDecay: firstDecay, SquareDecay: secondDecay, Scale: scale, Unbias: unbias, Floor: adamFloor, Least: negligible}
	moments.Adapt(gradient, m[0], m[1], m[2])
}

// rectifiedAdam (Liu and others, ICLR 2020) follows the mean alone until the squares are many enough to trust.
func rectifiedAdam(step int, gradient []float64, m memory) {
	const limit = 2/(1-secondDecay) - 1
	first, second := unbiased(step)
	if length := limit - 2*float64(step)*(second-1); length > 5 {
		trust := math.Sqrt((length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length))
		adapt(gradient, m, first*trust/math.Sqrt(second), 1)
		return
	}
	adapt(gradient, m, 1, 1)
	copy(gradient, m[0])
	linalg.Scale(first, gradient)
}
