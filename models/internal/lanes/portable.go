package lanes

import "slices"

// The kernels in plain Go, for processors that have no assembly version.

func mulGo(c, a, b *Matrix, add bool) {
	for i := range c.Rows {
		for j := range c.Cols {
			var s0, s1, s2, s3 float64
			sum := c.At(i, j)
			if add {
				s0, s1, s2, s3 = sum[0], sum[1], sum[2], sum[3]
			}
			left, right := i*a.rowStep, j*b.colStep
			for range a.Cols {
				x, y := &a.data[left], &b.data[right]
				s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
				left, right = left+a.colStep, right+b.rowStep
			}
			*sum = Vec{s0, s1, s2, s3}
		}
	}
}

func dotGo(sum *Vec, x, y []Vec) {
	var s0, s1, s2, s3 float64
	for i := range x {
		a, b := &x[i], &y[i]
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
	}
	*sum = Vec{s0, s1, s2, s3}
}

func subtractGo(y []Vec, factor *Vec, x []Vec) {
	for i := range x {
		for l, f := range factor {
			y[i][l] -= f * x[i][l]
		}
	}
}

func scaleGo(y []Vec, factor *Vec, x []Vec) {
	for i := range x {
		for l, f := range factor {
			y[i][l] = f * x[i][l]
		}
	}
}

// rotateGo applies turns[i] to rows i and i+1 of m, from the last turn to the first.
func rotateGo(m *Matrix, turns []turn) {
	for i := range slices.Backward(turns) {
		upper, lower, t := m.Row(i), m.Row(i+1), &turns[i]
		for j := range upper {
			for l := range Width {
				x, y := upper[j][l], lower[j][l]
				upper[j][l], lower[j][l] = t.cos[l]*x-t.sin[l]*y, t.sin[l]*x+t.cos[l]*y
			}
		}
	}
}

// loadGo fills x from runs of n numbers that start every step. Spare lanes repeat the last one.
func loadGo(x []Vec, src []float64, step, n int, factor float64) {
	for i := range x {
		run := src[i*step:][:n]
		for l := range Width {
			x[i][l] = factor * run[min(l, n-1)]
		}
	}
}

// storeGo writes the first n lanes of x to runs that start every step.
func storeGo(x []Vec, dst []float64, step, n int, factor float64) {
	for i := range x {
		for l, value := range x[i][:n] {
			dst[i*step+l] = factor * value
		}
	}
}
