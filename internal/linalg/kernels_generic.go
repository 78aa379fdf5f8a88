//go:build !amd64

package linalg

import (
	"gonum.org/v1/gonum/blas/blas64"
)

// edgeSafe says that strip reads no further than the last column of an operand that is not packed.
const edgeSafe = false

func strip(a, _ *factor, b *panels, c []float64, cRow, rows, cols, depth int, alpha, beta float64) {
	var sums [narrowRows * panelCols]float64
	for j := 0; j < cols; j += panelCols {
		tile(&sums, &a.data[0], a.row, a.col, rows, &b.data[j/panelCols*b.panel], b.step, depth)
		for i := range rows {
			out := c[i*cRow+j:][:min(panelCols, cols-j)]
			if beta == 0 {
				clear(out)
			}
			for l, sum := range sums[i*panelCols:][:len(out)] {
				out[l] = alpha*sum + beta*out[l]
			}
		}
	}
}

func pack(dst []float64, src factor, depth, cols, width int) {
	packPortable(dst, src, depth, cols, width)
}

func dot(x, y []float64) float64 { return dotPortable(x, y) }

func squaredDistance(x, y []float64) float64 { return squaredDistancePortable(x, y) }

func axpy(alpha float64, x, y []float64) { axpyPortable(alpha, x, y) }

func products(dst, x, y []float64) { productsPortable(dst, x, y) }

func adapt(m *Moments, x, means, squares, peaks []float64) {
	adaptPortable(m, x, means, squares, peaks)
}

func setQuad(dst []float64, stride int, q *quad, count int) { setQuadPortable(dst, stride, q, count) }

func addProducts(sums, x, y []float64) { addProductsPortable(sums, x, y) }

func scale(alpha float64, x []float64) { scalePortable(alpha, x) }

func keepLeast(least []float64, owners []int, x []float64, owner int) {
	keepLeastPortable(least, owners, x, owner)
}

func rotate(x, y []float64, c, s float64) { rotatePortable(x, y, c, s) }

func poleSums(x, weights []float64, origin, offset float64) (sum, slope float64) {
	return poleSumsPortable(x, weights, origin, offset)
}

func sweep(a []float64, stride, from, to int, v, w, x, y []float64) {
	sweepPortable(a, stride, from, to, v, w, x, y)
}

func combineRows(out []float64, edges []Edge, x *blas64.General) bool {
	return combineRowsPortable(out, edges, x)
}
