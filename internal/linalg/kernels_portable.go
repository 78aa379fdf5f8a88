package linalg

import (
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

// These functions define the kernels, and run wherever there is no assembly for one.

// packPortable copies a depth×cols matrix into panels of depth×panelCols, one for each width columns.
func packPortable(dst []float64, src factor, depth, cols, width int) {
	for j := range cols {
		panel := dst[j/width*depth*panelCols+j%width:]
		column := src.data[j*src.col:]
		for p := range depth {
			panel[p*panelCols] = column[p*src.row]
		}
	}
}

func dotPortable(x, y []float64) float64 { return floats.Dot(x, y) }

func squaredDistancePortable(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}

func axpyPortable(alpha float64, x, y []float64) { floats.AddScaled(y, alpha, x) }

func productsPortable(dst, x, y []float64) { floats.MulTo(dst, x, y) }

func adaptPortable(m *Moments, x, means, squares, peaks []float64) {
	flushed := func(v float64) float64 {
		if math.Abs(v) < m.Least {
			return 0
		}
		return v
	}
	for i, g := range x {
		means[i] = flushed(m.MeanDecay*means[i] + (1-m.MeanDecay)*g)
		squares[i] = flushed(m.SquareDecay*squares[i] + (1-m.SquareDecay)*g*g)
		if squares[i] > peaks[i] {
			peaks[i] = squares[i]
		}
		x[i] = m.Scale * means[i] / (math.Sqrt(m.Unbias*peaks[i]) + m.Floor)
	}
}

// setQuadPortable writes the first count columns of q.
func setQuadPortable(dst []float64, stride int, q *quad, count int) {
	for j, values := range q.values[:count] {
		for i, v := range values {
			dst[i*stride+j] = q.factors[j] * v
		}
	}
}

func addProductsPortable(sums, x, y []float64) {
	for i, v := range x {
		sums[i] += v * y[i]
	}
}

func scalePortable(alpha float64, x []float64) { floats.Scale(alpha, x) }

func keepLeastPortable(least []float64, owners []int, x []float64, owner int) {
	for i, v := range x {
		if v < least[i] {
			least[i], owners[i] = v, owner
		}
	}
}

// rotatePortable replaces (x, y) by (cx + sy, cy − sx).
func rotatePortable(x, y []float64, c, s float64) {
	for i, u := range x {
		x[i], y[i] = c*u+s*y[i], c*y[i]-s*u
	}
}

// poleSumsPortable returns Σ weightsᵢ/δᵢ and Σ weightsᵢ/δᵢ², where δᵢ = (xᵢ − origin) − offset.
func poleSumsPortable(x, weights []float64, origin, offset float64) (sum, slope float64) {
	for i, pole := range x {
		inverse := 1 / (pole - origin - offset)
		term := weights[i] * inverse
		sum += term
		slope += term * inverse
	}
	return sum, slope
}

// sweepPortable subtracts vwᵀ + wvᵀ from the rows [from, to) of a symmetric matrix, and adds their share
// of the updated matrix times x to y. The matrix is stored as its lower triangle of 4×4 blocks.
// Both bounds are even.
func sweepPortable(a []float64, stride, from, to int, v, w, x, y []float64) {
	for i := from; i < to; i++ {
		below := i &^ 3
		r := a[i*stride:][:below+4]
		vi, wi, xi, sum := v[i], w[i], x[i], 0.0
		for j, entry := range r {
			entry -= vi*w[j] + wi*v[j]
			r[j] = entry
			sum += entry * x[j]
			if j < below {
				y[j] += entry * xi
			}
		}
		y[i] += sum
	}
}

// combineRowsPortable sets out to the weighted sum of the rows of x that the edges
// lead to. It reports false if one of them does not exist.
func combineRowsPortable(out []float64, edges []Edge, x *blas64.General) bool {
	for j := range out {
		sum := 0.0
		for _, e := range edges {
			if uint(e.To) >= uint(x.Rows) {
				return false
			}
			sum += e.Weight * x.Data[e.To*x.Stride+j]
		}
		out[j] = sum
	}
	return true
}
