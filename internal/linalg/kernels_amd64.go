package linalg

import (
	"golang.org/x/sys/cpu"
	"gonum.org/v1/gonum/blas/blas64"
)

//go:generate go run -C asm . -out ../kernels_amd64.s -pkg linalg

// accelerated says whether the assembly runs. Tests clear it to run the portable code.
var accelerated = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// edgeSafe says that strip reads no further than the last column of an operand that is not packed.
const edgeSafe = true

func strip(a factor, b panels, c []float64, cRow, rows, cols, depth int, alpha, beta float64) {
	stripAVX(&a.data[0], a.row, a.col, &b.data[0], b.step, b.panel, &c[0], cRow, rows, cols, depth, alpha, beta)
}

func pack(dst []float64, src factor, depth, cols, width int) {
	if src.col == 1 {
		packRowsAVX(&dst[0], &src.data[0], src.row, depth, cols, width)
		return
	}
	for j := 0; j < cols; j += tileCols {
		panel, count, done := dst[j*depth:], min(tileCols, cols-j), 0
		if count == tileCols && depth > 1 {
			packColumnsAVX(&panel[0], &src.data[j*src.col], src.col, depth/2)
			done = depth &^ 1
		}
		if done < depth {
			packPortable(panel[done*tileCols:], src.from(done, j), depth-done, count, tileCols)
		}
	}
}

func dot(x, y []float64) float64 {
	if accelerated {
		return dotAVX(x, y)
	}
	return dotPortable(x, y)
}

func squaredDistance(x, y []float64) float64 {
	if accelerated {
		return squaredDistanceAVX(x, y)
	}
	return squaredDistancePortable(x, y)
}

func axpy(alpha float64, x, y []float64) {
	if accelerated {
		axpyAVX(alpha, x, y)
	} else {
		axpyPortable(alpha, x, y)
	}
}

func scale(alpha float64, x []float64) {
	if accelerated {
		scaleAVX(alpha, x)
	} else {
		scalePortable(alpha, x)
	}
}

func keepLeast(least []float64, owners []int, x []float64, owner int) {
	if accelerated {
		keepLeastAVX(least, owners, x, owner)
	} else {
		keepLeastPortable(least, owners, x, owner)
	}
}

func rotate(x, y []float64, c, s float64) {
	if accelerated {
		rotateAVX(x, y, c, s)
	} else {
		rotatePortable(x, y, c, s)
	}
}

func poleSums(x, weights []float64, origin, offset float64) (sum, slope float64) {
	if accelerated {
		return poleSumsAVX(x, weights, origin, offset)
	}
	return poleSumsPortable(x, weights, origin, offset)
}

func sweep(a []float64, stride, from, to int, v, w, x, y []float64) {
	if accelerated {
		sweepAVX(&a[0], stride, from, to, &v[0], &w[0], &x[0], &y[0])
	} else {
		sweepPortable(a, stride, from, to, v, w, x, y)
	}
}

func combineRows(out []float64, edges []Edge, x *blas64.General) bool {
	if accelerated && len(edges) > 0 && len(out)%tileCols == 0 {
		return combineRowsAVX(&out[0], len(out), &edges[0], len(edges), &x.Data[0], x.Rows, x.Stride)
	}
	return combineRowsPortable(out, edges, x)
}

//go:noescape
func combineRowsAVX(out *float64, cols int, edges *Edge, count int, x *float64, rows, stride int) bool

//go:noescape
func stripAVX(a *float64, aRow, aStep int, b *float64, bStep, bPanel int, c *float64, cRow, rows, cols, depth int, alpha, beta float64)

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
func scaleAVX(alpha float64, x []float64)

//go:noescape
func keepLeastAVX(least []float64, owners []int, x []float64, owner int)

//go:noescape
func rotateAVX(x, y []float64, c, s float64)

//go:noescape
func poleSumsAVX(x, weights []float64, origin, offset float64) (sum, slope float64)

//go:noescape
func sweepAVX(a *float64, stride, from, to int, v, w, x, y *float64)

// fmaBurst does 96 floating-point operations a round, as fast as the core can. It is the benchmarks' yardstick.
func fmaBurst(rounds int)
