// Package lanes does small-matrix algebra on eight samples at once.
//
// A 10×10 factorisation is too small to vectorise by itself, so each entry of a [Matrix] holds
// that entry of eight independent matrices, one to a lane: an AVX-512 register, or two of AVX2.
// Nothing here allocates once its buffers have reached their size.
package lanes

// Width is the number of lanes.
const Width = 8

// Vec holds one number for each lane.
type Vec [Width]float64

// All returns x in every lane.
func All(x float64) Vec { return Vec{x, x, x, x, x, x, x, x} }

// Groups returns the number of groups of lanes that n samples fill.
func Groups(n int) int { return (n + Width - 1) / Width }

// Matrix is a strided view: entry (i, j) is data[i·rowStep + j·colStep]. The zero value is empty.
type Matrix struct {
	Rows, Cols       int
	rowStep, colStep int
	data             []Vec
}

// Resize makes m a row-major matrix of unspecified content, in its old memory if that is enough.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.data) < rows*cols {
		m.data = make([]Vec, rows*cols)
	}
	m.Rows, m.Cols, m.rowStep, m.colStep, m.data = rows, cols, cols, 1, m.data[:rows*cols]
}

// At returns the address of an entry.
func (m *Matrix) At(i, j int) *Vec { return &m.data[i*m.rowStep+j*m.colStep] }

// Row returns a row of a matrix that is not transposed.
func (m *Matrix) Row(i int) []Vec { return m.data[i*m.rowStep:][:m.Cols] }

// T returns the transposed view.
func (m Matrix) T() Matrix { return Matrix{m.Cols, m.Rows, m.colStep, m.rowStep, m.data} }

// Slice returns the view of rows×cols entries, at least one, that starts at (i, j).
func (m Matrix) Slice(i, j, rows, cols int) Matrix {
	return Matrix{rows, cols, m.rowStep, m.colStep, m.data[i*m.rowStep+j*m.colStep:]}
}

// Zero clears a matrix that is not transposed.
func (m *Matrix) Zero() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// The product kernel works on a strip of columns, for which it reads all of the left factor.
// A large one is therefore taken in square blocks that stay in the cache.
const (
	strip = 5
	block = 64
)

// Mul sets c = a·b.
func Mul(c, a, b Matrix) { multiply(&c, &a, &b, false) }

// MulAdd adds a·b to c.
func MulAdd(c, a, b Matrix) { multiply(&c, &a, &b, true) }

func multiply(c, a, b *Matrix, add bool) {
	if a.Rows != c.Rows || b.Cols != c.Cols || a.Cols != b.Rows {
		panic("lanes: mismatched sizes")
	}
	if a.Rows*a.Cols <= block*block || c.Cols <= strip {
		mul(c, a, b, add)
		return
	}
	for i := 0; i < a.Rows; i += block {
		for k := 0; k < a.Cols; k += block {
			rows, depth := min(block, a.Rows-i), min(block, a.Cols-k)
			out, left, right := c.Slice(i, 0, rows, c.Cols), a.Slice(i, k, rows, depth), b.Slice(k, 0, depth, b.Cols)
			mul(&out, &left, &right, add || k > 0)
		}
	}
}

// bandOf returns how many rows or columns of a triangle of size n to take at once.
// A wider band wastes more work on the diagonal, and reads the other factor less often.
func bandOf(n int) int { return strip * (1 + n/block) }

// MulMirrored is [Mul] for a product that is symmetric, with about half the work.
func MulMirrored(c, a, b Matrix) {
	n := a.Rows
	for top := 0; top < n; top += bandOf(n) {
		cols := min(bandOf(n), n-top)
		Mul(c.Slice(top, top, n-top, cols), a.Slice(top, 0, n-top, a.Cols), b.Slice(0, top, b.Rows, cols))
	}
	for i := range n {
		for j, value := range c.Row(i)[:i] {
			*c.At(j, i) = value
		}
	}
}
