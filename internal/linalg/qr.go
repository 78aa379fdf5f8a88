package linalg

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// QR factors the m×n matrix a as q·r by Householder reflections. With p = min(m, n), q is m×p with
// orthonormal columns, whatever the rank of a, and r is p×n and upper triangular with no negative
// entry on its diagonal.
func QR(a *mat.Dense) (q, r *mat.Dense) {
	m, n := a.Dims()
	p := min(m, n)
	columns := Transposed(a).RawMatrix()
	r = mat.NewDense(p, n, nil)
	taus := make([]float64, p)
	for j := range p {
		v := row(columns, j)[j:]
		var diagonal float64
		diagonal, taus[j] = makeReflector(&v[0], v[1:])
		r.Set(j, j, diagonal)
		for l := j + 1; l < n; l++ {
			column := row(columns, l)[j:]
			applyReflector(v, taus[j], column)
			r.Set(j, l, column[0])
		}
	}
	// Column j of q is H₀⋯Hⱼ·eⱼ, so it can take the place of reflector j once the later ones are done.
	for j := p - 1; j >= 0; j-- {
		v := row(columns, j)[j:]
		for l := j + 1; l < p; l++ {
			applyReflector(v, taus[j], row(columns, l)[j:])
		}
		clear(row(columns, j)[:j])
		Scale(-taus[j], v)
		v[0]++
		if r.At(j, j) < 0 {
			Scale(-1, v)
			Scale(-1, r.RawRowView(j)[j:])
		}
	}
	q = mat.NewDense(m, p, nil)
	Transpose(q.RawMatrix(), window(columns, 0, 0, p, m))
	return q, r
}

// makeReflector overwrites a vector, given as its pivot and its other entries, with the v
// for which I − tau·vvᵀ leaves it only a pivot of beta. The pivot of v is 1.
func makeReflector(pivot *float64, tail []float64) (beta, tau float64) {
	const tiny = 0x1p-1000 // a shorter tail has lost digits to underflow
	head := *pivot
	*pivot = 1
	rest := norm(tail)
	if rest < tiny {
		return head, 0
	}
	beta = -math.Copysign(hypot(head, rest), head)
	Scale(1/(head-beta), tail)
	return beta, (beta - head) / beta
}

// applyReflector multiplies x by I − tau·vvᵀ.
func applyReflector(v []float64, tau float64, x []float64) {
	Axpy(-tau*Dot(v, x), v, x)
}

// norm returns ‖x‖, by the slower scaled sum only where squares would overflow or underflow.
func norm(x []float64) float64 {
	if sum := Dot(x, x); safeSquare(sum) {
		return math.Sqrt(sum)
	}
	return floats.Norm(x, 2)
}

// safeSquare reports whether a sum of squares is clear of overflow and underflow.
func safeSquare(sum float64) bool { return sum > 1e-200 && sum < 1e200 }

// RandomOrthonormal draws a matrix uniformly from those with orthonormal columns. It needs rows ≥ cols.
func RandomOrthonormal(rng *rand.Rand, rows, cols int) *mat.Dense {
	if rows < cols {
		panic(mat.ErrShape)
	}
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = rng.NormFloat64()
	}
	q, _ := QR(mat.NewDense(rows, cols, data))
	return q
}
