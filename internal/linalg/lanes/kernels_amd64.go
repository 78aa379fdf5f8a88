package lanes

import "repro/internal/simd"

//go:generate go run -C ../asm . -out ../lanes/avx_amd64.s -stubs ../lanes/avx_amd64.go -pkg lanes lanes

// first returns the address of the first entry. The assembly trusts the sizes, so the last is checked here.
func (m *Matrix) first() *float64 {
	_ = m.At(m.Rows-1, m.Cols-1)
	return &m.data[0][0]
}

func mul(c, a, b *Matrix, add bool) {
	if !simd.Assembly {
		mulGo(c, a, b, add)
		return
	}
	mulAVX(c.first(), a.first(), b.first(), c.rowStep, c.colStep, a.rowStep, a.colStep, b.rowStep, b.colStep, c.Rows, c.Cols, a.Cols, add, simd.Wide)
}

func dot(sum *Vec, x, y []Vec) {
	if !simd.Assembly || len(x) == 0 {
		dotGo(sum, x, y)
		return
	}
	dotAVX(&sum[0], &x[0][0], &y[0][0], len(x), simd.Wide)
}

func subtract(y []Vec, factor *Vec, x []Vec) {
	if !simd.Assembly || len(x) == 0 {
		subtractGo(y, factor, x)
		return
	}
	subtractAVX(&y[0][0], &factor[0], &x[0][0], len(x), simd.Wide)
}

func scale(y []Vec, factor *Vec, x []Vec) {
	if !simd.Assembly || len(x) == 0 {
		scaleGo(y, factor, x)
		return
	}
	scaleAVX(&y[0][0], &factor[0], &x[0][0], len(x), simd.Wide)
}

func rotate(m *Matrix, turns []turn) {
	if !simd.Assembly {
		rotateGo(m, turns)
		return
	}
	last := len(turns)
	for j := 0; j < m.Cols; j += rotatedColumns {
		rotateAVX(&m.At(last, j)[0], m.rowStep, &turns[last-1].cos[0], last, simd.Wide)
	}
}

func chase(s *chaser, diagonal, below []Vec, turns []turn) {
	if !simd.Assembly {
		chaseGo(s, diagonal, below, turns)
		return
	}
	last := len(turns)
	chaseAVX(&s.low[0], &diagonal[last][0], &below[last][0], &turns[last-1].cos[0], last, float64(last), 1, simd.Wide)
}

func load(m *Matrix, g *Group, l layout) {
	if !simd.Assembly {
		loadGo(m, g, l)
		return
	}
	loadAVX(m.first(), m.rowStep+l.taper*m.colStep, m.colStep, m.Rows, m.Cols, l.taper, g.first(l.entries(m)), g.samples, g.lanes, l.factor, simd.Wide)
}

func store(m *Matrix, g *Group, l layout) {
	if !simd.Assembly {
		storeGo(m, g, l)
		return
	}
	storeAVX(m.first(), m.rowStep+l.taper*m.colStep, m.colStep, m.Rows, m.Cols, l.taper, g.first(l.entries(m)), g.samples, g.lanes, l.factor, simd.Wide)
}

// first returns the address of the first entry, and checks that there are so many.
func (g *Group) first(entries int) *float64 {
	_ = g.data[(entries-1)*g.samples+g.lanes-1]
	return &g.data[0]
}
