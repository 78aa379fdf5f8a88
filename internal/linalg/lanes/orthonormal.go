package lanes

import "math"

const (
	// Dependent is the share of a matrix's norm below which what is left of a row is rounding.
	Dependent = 1e-13
	// illConditioned is the condition number above which one pass of Gram-Schmidt loses more
	// than four digits of orthogonality. A second pass restores them.
	illConditioned = 1e4
)

// Orthonormalize takes a q×(d+q) matrix [Y | anything] to [Q | L], where Q = L·Y has orthonormal
// rows and L is lower triangular with a positive diagonal. A row that depends on those above it
// becomes zero, in both Q and L. A lane whose squares overflow becomes NaN.
func Orthonormalize(m Matrix) {
	q, d := m.Rows, m.Cols-m.Rows
	y, l := m.Slice(0, 0, q, d), m.Slice(0, d, q, q)
	l.Zero()
	for i := range q {
		*l.At(i, i) = All(1)
	}
	size := squaredNorm(&y)
	gramSchmidt(m, size)
	for lane, inverse := range squaredNorm(&l) {
		if size[lane]*inverse > illConditioned*illConditioned {
			gramSchmidt(m, All(1))
			return
		}
	}
}

func gramSchmidt(m Matrix, size Vec) {
	d := m.Cols - m.Rows
	for i := range m.Rows {
		pivot := m.Row(i)[:d+i+1]
		var factor Vec
		dot(&factor, pivot[:d], pivot)
		for lane, square := range factor {
			switch {
			case !(size[lane] <= math.MaxFloat64):
				factor[lane] = math.NaN()
			case square <= Dependent*Dependent*size[lane]:
				factor[lane] = 0
			default:
				factor[lane] = 1 / math.Sqrt(square)
			}
		}
		scale(pivot, &factor, pivot)
		for j := i + 1; j < m.Rows; j++ {
			row := m.Row(j)
			dot(&factor, pivot[:d], row)
			subtract(row, &factor, pivot)
		}
	}
}

func squaredNorm(m *Matrix) (sum Vec) {
	for i := range m.Rows {
		for lane, square := range Dot(m.Row(i), m.Row(i)) {
			sum[lane] += square
		}
	}
	return sum
}
