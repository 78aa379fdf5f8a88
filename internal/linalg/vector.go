package linalg

import "gonum.org/v1/gonum/mat"

// Dot returns xᵀy.
func Dot(x, y []float64) float64 {
	sameLength(x, y)
	return dot(x, y)
}

// Axpy adds alpha·x to y.
func Axpy(alpha float64, x, y []float64) {
	sameLength(x, y)
	axpy(alpha, x, y)
}

// Products sets each dstᵢ = xᵢ·yᵢ.
func Products(dst, x, y []float64) {
	sameLength(x, dst)
	sameLength(x, y)
	products(dst, x, y)
}

// AddProducts adds xᵢ·yᵢ to each sumsᵢ.
func AddProducts(sums, x, y []float64) {
	sameLength(x, sums)
	sameLength(x, y)
	addProducts(sums, x, y)
}

// Scale multiplies x by alpha.
func Scale(alpha float64, x []float64) { scale(alpha, x) }

// SquaredDistance returns ‖x − y‖².
func SquaredDistance(x, y []float64) float64 {
	sameLength(x, y)
	return squaredDistance(x, y)
}

// KeepLeast sets leastᵢ = xᵢ and ownersᵢ = owner wherever xᵢ < leastᵢ.
func KeepLeast(least []float64, owners []int, x []float64, owner int) {
	sameLength(x, least)
	sameLength(x, owners)
	keepLeast(least, owners, x, owner)
}

func sameLength[T any](x []float64, y []T) {
	if len(x) != len(y) {
		panic(mat.ErrShape)
	}
}

// resize gives a buffer the length n, with unspecified content, and reuses its memory if it can.
func resize[T any](buffer *[]T, n int) []T {
	if cap(*buffer) < n {
		*buffer = make([]T, n)
	}
	*buffer = (*buffer)[:n]
	return *buffer
}
