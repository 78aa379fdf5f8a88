package lanes

import "golang.org/x/sys/cpu"

//go:generate go run -C asm . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg lanes

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func mul(c, a, b *Matrix, add bool) {
	if !hasAVX2 {
		mulGo(c, a, b, add)
		return
	}
	for j := 0; j < c.Cols; j += strip {
		out, left, right := &c.At(0, j)[0], &a.data[0][0], &b.At(0, j)[0]
		steps := [6]int{c.rowStep, c.colStep, a.rowStep, a.colStep, b.rowStep, b.colStep}
		switch c.Cols - j {
		case 1:
			mul1AVX2(out, left, right, &steps, c.Rows, a.Cols, add)
		case 2:
			mul2AVX2(out, left, right, &steps, c.Rows, a.Cols, add)
		case 3:
			mul3AVX2(out, left, right, &steps, c.Rows, a.Cols, add)
		case 4:
			mul4AVX2(out, left, right, &steps, c.Rows, a.Cols, add)
		default:
			mul5AVX2(out, left, right, &steps, c.Rows, a.Cols, add)
		}
	}
}

func dot(sum *Vec, x, y []Vec) {
	if !hasAVX2 || len(x) == 0 {
		dotGo(sum, x, y)
		return
	}
	dotAVX2(&sum[0], &x[0][0], &y[0][0], len(x))
}

func subtract(y []Vec, factor *Vec, x []Vec) {
	if !hasAVX2 || len(x) == 0 {
		subtractGo(y, factor, x)
		return
	}
	subtractAVX2(&y[0][0], &factor[0], &x[0][0], len(x))
}

func scale(y []Vec, factor *Vec, x []Vec) {
	if !hasAVX2 || len(x) == 0 {
		scaleGo(y, factor, x)
		return
	}
	scaleAVX2(&y[0][0], Width, &factor[0], &x[0][0], Width, len(x))
}

func rotate(m *Matrix, turns []turn) {
	if !hasAVX2 {
		rotateGo(m, turns)
		return
	}
	last := len(turns)
	for j := 0; j < m.Cols; j += rotatedColumns {
		rotateAVX2(&m.At(last, j)[0], m.rowStep, &turns[last-1].cos[0], last)
	}
}

// masks[Width-n:] selects the first n lanes.
var masks = [2 * Width]int64{-1, -1, -1, -1}

func load(x []Vec, src []float64, step, n int, factor float64) {
	if !hasAVX2 {
		loadGo(x, src, step, n, factor)
		return
	}
	_ = src[(len(x)-1)*step+n-1]
	all := All(factor)
	if n == Width {
		scaleAVX2(&x[0][0], Width, &all[0], &src[0], step, len(x))
	} else {
		loadPartAVX2(&x[0][0], &all[0], &src[0], step, len(x), n, &masks[Width-n])
	}
}

func store(x []Vec, dst []float64, step, n int, factor float64) {
	if !hasAVX2 {
		storeGo(x, dst, step, n, factor)
		return
	}
	_ = dst[(len(x)-1)*step+n-1]
	all := All(factor)
	if n == Width {
		scaleAVX2(&dst[0], step, &all[0], &x[0][0], Width, len(x))
		return
	}
	for l := range n {
		storeLaneAVX2(&dst[l], step, &all[0], &x[0][l], len(x))
	}
}
