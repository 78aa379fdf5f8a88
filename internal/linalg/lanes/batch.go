package lanes

import "math"

// Group is up to [Width] neighbouring samples of a batch that is stored entries × samples, row-major.
type Group struct {
	data           []float64
	samples, lanes int
}

// GroupOf returns the given group of a batch of so many samples.
func GroupOf(batch []float64, samples, group int) Group {
	first := group * Width
	return Group{batch[first:], samples, min(Width, samples-first)}
}

// From returns the same samples without their first entries.
func (g Group) From(entry int) Group {
	g.data = g.data[entry*g.samples:]
	return g
}

// layout says which entries of a matrix a batch holds, row by row. Row i starts
// in column i·taper, and all its entries but the first are multiplied by factor.
type layout struct {
	taper  int
	factor float64
}

var (
	whole    = layout{0, 1}
	triangle = layout{1, math.Sqrt2}
)

func (l layout) entries(m *Matrix) int { return m.Rows*m.Cols - l.taper*Packed(m.Rows-1) }

// Load fills m with the transpose of the row-major matrix that the group starts with.
// Spare lanes repeat the last sample, so that they hold nothing degenerate.
func (g Group) Load(m Matrix) {
	m = m.T()
	load(&m, &g, whole)
}

// Store is the reverse of [Group.Load].
func (g Group) Store(m Matrix) {
	m = m.T()
	store(&m, &g, whole)
}

// Packed returns the length of a packed symmetric n×n matrix: its upper triangle, row by row,
// with the entries off the diagonal times √2.
func Packed(n int) int { return n * (n + 1) / 2 }

// StoreProduct stores aᵀb, which must be symmetric, in packed form.
func (g Group) StoreProduct(a, b Matrix, scratch *Matrix) {
	n := a.Cols
	for top := 0; top < n; top += bandOf(n) {
		rows := min(bandOf(n), n-top)
		scratch.Resize(rows, n-top)
		Mul(scratch.T(), b.Slice(0, top, b.Rows, n-top).T(), a.Slice(0, top, a.Rows, rows))
		packed := g.From(Packed(n) - Packed(n-top))
		store(scratch, &packed, triangle)
	}
}

// MulSymmetric sets c = 2·a·S for the packed symmetric matrix S that the group starts with.
func (g Group) MulSymmetric(c, a Matrix, scratch *Matrix) {
	n := a.Cols
	// 2S = U + Uᵀ for the upper triangular U that is loaded here, a band of rows at a time.
	band := max(2*strip, bandOf(n))
	for top := 0; top < n; top += band {
		rows := min(band, n-top)
		scratch.Resize(rows, n-top)
		for i := range rows {
			clear(scratch.Row(i)[:i])
		}
		packed := g.From(Packed(n) - Packed(n-top))
		load(scratch, &packed, triangle)
		right, left := c.Slice(0, top, c.Rows, n-top), a.Slice(0, top, a.Rows, rows)
		multiply(&right, &left, scratch, top > 0)
		MulAdd(c.Slice(0, top, c.Rows, rows), a.Slice(0, top, a.Rows, n-top), scratch.T())
	}
}
