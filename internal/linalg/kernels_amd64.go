package linalg

import (
	"gonum.org/v1/gonum/blas/blas64"

	"repro/internal/simd"
)

//go:generate go run -C asm . -out ../kernels_amd64.s linalg

// edgeSafe says that strip reads no further than the last column of an operand that is not packed.
const edgeSafe = true

func strip(a, ahead *factor, b *panels, c []float64, cRow, rows, cols, depth int, alpha, beta float64) {
	if simd.Wide {
		stripAVX512(&a.data[0], a.row, a.col, &b.data[0], b.step, b.panel, &c[0], cRow, rows, cols, depth, alpha, beta, &ahead.data[0], ahead.row)
	} else {
		stripAVX2(&a.data[0], a.row, a.col, &b.data[0], b.step, b.panel, &c[0], cRow, rows, cols, depth, alpha, beta, &ahead.data[0], ahead.row)
	}
}

func pack(dst []float64, src factor, depth, cols, width int) {
	if src.col == 1 {
		packRowsAVX(&dst[0], &src.data[0], src.row, depth, cols, width)
		return
	}
	for j := 0; j < cols; j += panelCols {
		panel, count, done := dst[j*depth:], min(panelCols, cols-j), 0
		if count == panelCols && depth > 1 {
			packColumnsAVX(&panel[0], &src.data[j*src.col], src.col, depth/2)
			done = depth &^ 1
		}
		if done < depth {
			packPortable(panel[done*panelCols:], src.from(done, j), depth-done, count, panelCols)
		}
	}
}

func dot(x, y []float64) float64 {
	if simd.Assembly {
		return dotAVX(x, y)
	}
	return dotPortable(x, y)
}

func squaredDistance(x, y []float64) float64 {
	if simd.Assembly {
		return squaredDistanceAVX(x, y)
	}
	return squaredDistancePortable(x, y)
}

func axpy(alpha float64, x, y []float64) {
	if simd.Assembly {
		axpyAVX(alpha, x, y)
	} else {
		axpyPortable(alpha, x, y)
	}
}

func products(dst, x, y []float64) {
	if simd.Assembly {
		productsAVX(dst, x, y)
	} else {
		productsPortable(dst, x, y)
	}
}

func adapt(m *Moments, x, means, squares, peaks []float64) {
	if simd.Assembly {
		adaptAVX(&m.MeanDecay, 1-m.MeanDecay, 1-m.SquareDecay, x, means, squares, peaks)
	} else {
		adaptPortable(m, x, means, squares, peaks)
	}
}

func setQuad(dst []float64, stride int, q *quad, count int) {
	if simd.Assembly && count == quadCols {
		setQuadAVX(&dst[0], stride, &q.factors[0], len(q.values[0]))
	} else {
		setQuadPortable(dst, stride, q, count)
	}
}

func addProducts(sums, x, y []float64) {
	if simd.Assembly {
		addProductsAVX(sums, x, y)
	} else {
		addProductsPortable(sums, x, y)
	}
}

func scale(alpha float64, x []float64) {
	if simd.Assembly {
		scaleAVX(alpha, x)
	} else {
		scalePortable(alpha, x)
	}
}

func keepLeast(least []float64, owners []int, x []float64, owner int) {
	if simd.Assembly {
		keepLeastAVX(least, owners, x, owner)
	} else {
		keepLeastPortable(least, owners, x, owner)
	}
}

func rotate(x, y []float64, c, s float64) {
	if simd.Assembly {
		rotateAVX(x, y, c, s)
	} else {
		rotatePortable(x, y, c, s)
	}
}

func poleSums(x, weights []float64, origin, offset float64) (sum, slope float64) {
	if simd.Assembly {
		return poleSumsAVX(x, weights, origin, offset)
	}
	return poleSumsPortable(x, weights, origin, offset)
}

func sweep(a []float64, stride, from, to int, v, w, x, y []float64) {
	if simd.Assembly {
		sweepAVX(&a[0], stride, from, to, &v[0], &w[0], &x[0], &y[0])
	} else {
		sweepPortable(a, stride, from, to, v, w, x, y)
	}
}

func combineRows(out []float64, edges []Edge, x *blas64.General) bool {
	if simd.Assembly && len(edges) > 0 && len(out)%panelCols == 0 {
		return combineRowsAVX(&out[0], len(out), &edges[0], len(edges), &x.Data[0], x.Rows, x.Stride)
	}
	return combineRowsPortable(out, edges, x)
}

//go:noescape
func combineRowsAVX(out *float64, cols int, edges *Edge, count int, x *float64, rows, stride int) bool

//go:noescape
func stripAVX2(a *float64, aRow, aStep int, b *float64, bStep, bPanel int, c *float64, cRow, rows, cols, depth int, alpha, beta float64, ahead *float64, aheadRow int)

//go:noescape
func stripAVX512(a *float64, aRow, aStep int, b *float64, bStep, bPanel int, c *float64, cRow, rows, cols, depth int, alpha, beta float64, ahead *float64, aheadRow int)

//go:noescape
func packRowsAVX(dst, src *float64, stride, depth, cols, width int)

//go:noescape
func packColumnsAVX(dst, src *float64, stride, pairs int)

//go:noescape
func dotAVX(x, y []float64) float64

//go:noescape
func squaredDistanceAVX(x, y []float64) float64

//go:noescape
func axpyAVX(alpha float64, x, y []float64)

//go:noescape
func productsAVX(dst, x, y []float64)

//go:noescape
func adaptAVX(moments *float64, meanGain, squareGain float64, x, means, squares, peaks []float64)

//go:noescape
func setQuadAVX(dst *float64, stride int, q *float64, rows int)

//go:noescape
func addProductsAVX(sums, x, y []float64)

//go:noescape
func scaleAVX(alpha float64, x []float64)

//go:noescape
func keepLeastAVX(least []float64, owners []int, x []float64, owner int)

//go:noescape
func rotateAVX(x, y []float64, c, s float64)

//go:noescape
func poleSumsAVX(x, weights []float64, origin, offset float64) (sum, slope float64)

//go:noescape
func sweepAVX(a *float64, stride, from, to int, v, w, x, y *float64)

// These do 12 multiply-adds of whole vectors a round, as fast as the core can. They are the benchmarks' yardstick.
func fmaBurstAVX2(rounds int)
func fmaBurstAVX512(rounds int)
