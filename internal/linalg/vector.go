package linalg

import "gonum.org/v1/gonum/floats"

// Dot returns xᵀy.
func Dot(x, y []float64) float64 { return floats.Dot(x, y) }

// Axpy adds alpha·x to y.
func Axpy(alpha float64, x, y []float64) { floats.AddScaled(y, alpha, x) }

// Scale multiplies x by alpha.
func Scale(alpha float64, x []float64) { floats.Scale(alpha, x) }

// SquaredDistance returns ‖x − y‖².
func SquaredDistance(x, y []float64) float64 {
	sum := 0.0
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}
