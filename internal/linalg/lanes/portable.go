package lanes

import (
	"math"
	"slices"
)

// The kernels in plain Go, for processors that have no assembly version.

func mulGo(c, a, b *Matrix, add bool) {
	for i := range c.Rows {
		for j := range c.Cols {
			sum, out := stridedDot(a.data[i*a.rowStep:], a.colStep, b.data[j*b.colStep:], b.rowStep, a.Cols), c.At(i, j)
			for l := 0; l < Width && add; l++ {
				sum[l] += out[l]
			}
			*out = sum
		}
	}
}

func dotGo(sum *Vec, x, y []Vec) { *sum = stridedDot(x, 1, y, 1, len(x)) }

// stridedDot names its sums, since the compiler keeps no array in registers.
func stridedDot(x []Vec, xStep int, y []Vec, yStep, count int) Vec {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for k := range count {
		a, b := &x[k*xStep], &y[k*yStep]
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
		s4, s5, s6, s7 = s4+a[4]*b[4], s5+a[5]*b[5], s6+a[6]*b[6], s7+a[7]*b[7]
	}
	return Vec{s0, s1, s2, s3, s4, s5, s6, s7}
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

// chaseGo takes each lane's QL step from the last row to the first, within the lane's own block, and records its turns.
func chaseGo(s *chaser, diagonal, below []Vec, turns []turn) {
	for i := range slices.Backward(turns) {
		t, d0, d1, b0, b1 := &turns[i], &diagonal[i], &diagonal[i+1], &below[i], &below[i+1]
		for l := range Width {
			if float64(i) < s.low[l] || float64(i) >= s.high[l] {
				t.cos[l], t.sin[l] = 1, 0
				continue
			}
			off, on, pivot := b0[l], d0[l]-s.shift[l], s.pivot[l]
			g, h := s.cos[l]*off, s.cos[l]*pivot
			r := math.Sqrt(pivot*pivot + off*off)
			cos, sin := pivot/r, off/r
			b1[l] = s.sin[l] * r
			d1[l] = h + sin*(cos*g+sin*on) + s.shift[l]
			s.pivot[l], s.cos[l], s.sin[l] = cos*on-sin*g, cos, sin
			t.cos[l], t.sin[l] = cos, sin
		}
	}
}

// loadGo fills the layout's entries of m from the group. Spare lanes repeat the last sample.
func loadGo(m *Matrix, g *Group, l layout) {
	eachRun(m, g, l, func(entry *Vec, run []float64, factor float64) {
		for lane := range Width {
			entry[lane] = factor * run[min(lane, len(run)-1)]
		}
	})
}

// storeGo is the reverse of loadGo.
func storeGo(m *Matrix, g *Group, l layout) {
	eachRun(m, g, l, func(entry *Vec, run []float64, factor float64) {
		for lane := range run {
			run[lane] = factor * entry[lane]
		}
	})
}

func eachRun(m *Matrix, g *Group, l layout, visit func(entry *Vec, run []float64, factor float64)) {
	next := 0
	for i := range m.Rows {
		for j, factor := i*l.taper, 1.0; j < m.Cols; j, factor = j+1, l.factor {
			visit(m.At(i, j), g.data[next:][:g.lanes], factor)
			next += g.samples
		}
	}
}
