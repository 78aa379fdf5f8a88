package grnet

import (
	"math"

	"repro/models/internal/lanes"
)

// singular is [orthMap] of BBᵀ for a d×n matrix B, found from the smaller BᵀB = VΛVᵀ as
// U = B·V·Λ^(−1/2). As in a unit, its matrices are transposed.
type singular struct {
	input   lanes.Matrix // Bᵀ
	vectors lanes.Matrix // Vᵀ
	values  lanes.Matrix // Λ, as a row
	weights lanes.Matrix // the leading rows of Λ^(−1/2)·Vᵀ
	leading lanes.Matrix // Uᵀ
}

type singularScratch struct {
	eigen                          lanes.Eigen
	outer, inner, turned, gradient lanes.Matrix
}

func (s *singular) forward(input lanes.Matrix, order int, w *singularScratch) lanes.Matrix {
	n := input.Rows
	s.input = input
	s.vectors.Resize(n, n)
	s.values.Resize(1, n)
	s.weights.Resize(order, n)
	s.leading.Resize(order, input.Cols)
	lanes.MulMirrored(s.vectors, input, input.T())
	values := s.values.Row(0)
	w.eigen.Decompose(s.vectors, values)
	for i := range order {
		var factor lanes.Vec
		for l, value := range values[i] {
			if !(value <= vanishing*values[0][l]) {
				factor[l] = 1 / math.Sqrt(value)
			}
		}
		lanes.Scale(s.weights.Row(i), factor, s.vectors.Row(i))
	}
	lanes.Mul(s.leading.T(), input.T(), s.weights.T())
	return s.leading
}

// backward returns the gradient by B, and overwrites G, that by U.
//
// By Eq. 16 it is (ZUᵀ + UZᵀ)B, where zᵢ = Σⱼ uⱼuⱼᵀgᵢ/(λᵢ − λⱼ) runs over the null space of Bᵀ too.
// With C = VᵀBᵀG and Tⱼᵢ = Cⱼᵢ/(λᵢ − λⱼ), that is Z = (G + B·V·T)Λ⁻¹, and BᵀZ = V·T.
// For a term that is left out, T is 0 in the second, and in the first cancels G's part along uⱼ.
func (s *singular) backward(gradient lanes.Matrix, exactBasis bool, w *singularScratch) lanes.Matrix {
	order, n := gradient.Rows, s.input.Rows
	w.outer.Resize(order, n)
	w.inner.Resize(order, n)
	w.turned.Resize(order, n)
	w.gradient.Resize(n, gradient.Cols)
	lanes.Mul(w.turned, gradient, s.input.T())
	lanes.Mul(w.outer, w.turned, s.vectors.T())
	values := s.values.Row(0)
	for i := range order {
		outer, inner := w.outer.Row(i), w.inner.Row(i)
		for j := range n {
			for l, largest := range values[0] {
				switch gap := values[i][l] - values[j][l]; {
				case (exactBasis || j >= order) && math.Abs(gap) > tied*largest:
					outer[j][l] /= gap
					inner[j][l] = outer[j][l]
				case values[j][l] > vanishing*largest:
					outer[j][l], inner[j][l] = -outer[j][l]/values[j][l], 0
				default:
					outer[j][l], inner[j][l] = 0, 0
				}
			}
		}
	}
	lanes.Mul(w.turned, w.outer, s.vectors)
	lanes.MulAdd(gradient.T(), s.input.T(), w.turned.T())
	lanes.Mul(w.gradient.T(), gradient.T(), s.weights)
	lanes.Mul(w.turned, w.inner, s.vectors)
	lanes.MulAdd(w.gradient.T(), s.leading.T(), w.turned)
	return w.gradient
}
