package sgd

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
)

const (
	firstDecay  = 0.9
	secondDecay = 0.999
	adamFloor   = 1e-8
)

// Weights is a matrix under training, with what its optimiser remembers of it.
type Weights struct {
	Matrix
	first, second []float64 // running sums of the gradient and of its square, if the optimiser has them
}

// Track prepares m for training in place.
func (o Options) Track(m Matrix) Weights {
	w := Weights{Matrix: m}
	if o.Copies() > 1 {
		w.first = make([]float64, len(m.Data))
	}
	if o.Copies() > 2 {
		w.second = make([]float64, len(m.Data))
	}
	return w
}

// Part returns the view of count rows of w, from the given one.
func (w Weights) Part(first, count int) Weights {
	part := Weights{Matrix: Rows(w.Matrix, first, count)}
	if w.first != nil {
		part.first = w.first[first*w.Cols:][:len(part.Data)]
	}
	if w.second != nil {
		part.second = w.second[first*w.Cols:][:len(part.Data)]
	}
	return part
}

// Step is one step of the optimiser.
type Step struct {
	// Rate is the learning rate.
	Rate float64
	// Number counts the steps of the training from 1.
	Number int
}

// Descend moves w against factor·gradient.
func (s Step) Descend(w Weights, factor float64, gradient []float64) {
	switch {
	case w.first == nil:
		linalg.Axpy(-s.Rate*factor, gradient, w.Data)
	case w.second == nil:
		for i, g := range gradient {
			w.first[i] = flushed(firstDecay*w.first[i] + factor*g)
			w.Data[i] -= s.Rate * w.first[i]
		}
	default:
		rate := s.Rate / (1 - math.Pow(firstDecay, float64(s.Number)))
		unbias := 1 / (1 - math.Pow(secondDecay, float64(s.Number)))
		for i, g := range gradient {
			g *= factor
			w.first[i] = flushed(firstDecay*w.first[i] + (1-firstDecay)*g)
			w.second[i] = flushed(secondDecay*w.second[i] + (1-secondDecay)*g*g)
			w.Data[i] -= rate * w.first[i] / (math.Sqrt(unbias*w.second[i]) + adamFloor)
		}
	}
}

// DescendProduct moves w against factor·op(a)·op(b). Plain descent never forms that gradient.
func (s Step) DescendProduct(w Weights, factor float64, tA, tB blas.Transpose, a, b Matrix, scratch *Matrix) {
	if w.first == nil {
		linalg.Gemm(tA, tB, -s.Rate*factor, a, b, 1, w.Matrix)
		return
	}
	linalg.Gemm(tA, tB, 1, a, b, 0, Resize(scratch, w.Rows, w.Cols))
	s.Descend(w, factor, scratch.Data)
}

// flushed rounds a vanishing number to zero before it turns subnormal, where arithmetic is slow.
func flushed(x float64) float64 {
	if math.Abs(x) < 1e-150 {
		return 0
	}
	return x
}
