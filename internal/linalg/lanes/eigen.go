package lanes

import "math"

const (
	epsilon = 0x1p-52
	// sweepsPerValue bounds the QL iteration, which needs about two.
	sweepsPerValue = 30
	// rotatedColumns is the number of columns that the rotation kernel works on at once.
	rotatedColumns = 4
)

// Eigen decomposes symmetric matrices by Householder reduction and the shifted QL iteration.
// The zero value is ready, and keeps its workspace between calls.
type Eigen struct {
	bands   Matrix // the diagonal, the subdiagonal, and the factor of each reflector
	pair    Matrix // v, w, v: its first two rows and its last two give v·wᵀ + w·vᵀ
	vectors Matrix
	turns   []turn
	order   []int
}

// turn is a plane rotation.
type turn struct{ cos, sin Vec }

// Decompose replaces the symmetric row-major a by its eigenvectors, in rows, and fills values
// with the eigenvalues, descending. A lane that is not finite gets NaN for all its eigenvalues.
func (e *Eigen) Decompose(a Matrix, values []Vec) {
	n := a.Rows
	if len(e.order) != n {
		e.bands.Resize(3, n)
		e.pair.Resize(3, n)
		e.vectors.Resize(n, (n+rotatedColumns-1)/rotatedColumns*rotatedColumns)
		e.turns, e.order = resized(e.turns, n), resized(e.order, n)
	}
	size := normalize(a)
	e.reduce(a)
	e.accumulate(a)
	e.iterate()
	for lane := range Width {
		e.sort(lane)
		for i, from := range e.order {
			values[i][lane] = e.bands.At(0, from)[lane] * size[lane]
			row, vector := a.Row(i), e.vectors.Row(from)
			for j := range row {
				row[j][lane] = vector[j][lane]
			}
		}
	}
}

func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// normalize divides a by its norm, which it returns, so that thresholds can be absolute.
func normalize(a Matrix) Vec {
	size := squaredNorm(&a)
	var factor Vec
	for lane, square := range size {
		switch size[lane] = math.Sqrt(square); {
		case !(square <= math.MaxFloat64):
			size[lane] = math.NaN()
		case square > 0:
			factor[lane] = 1 / size[lane]
		}
	}
	for i := range a.Rows {
		Scale(a.Row(i), factor, a.Row(i))
	}
	return size
}

// reduce makes a tridiagonal by reflectors I − τ·v·vᵀ, leaving each v right of the diagonal.
func (e *Eigen) reduce(a Matrix) {
	n := a.Rows
	diagonal, below, taus := e.bands.Row(0), e.bands.Row(1), e.bands.Row(2)
	for k := range n - 1 {
		diagonal[k] = *a.At(k, k)
		v := a.Row(k)[k+1:]
		for lane, square := range Dot(v, v) {
			below[k][lane], taus[k][lane] = 0, 0
			if square > epsilon*epsilon*epsilon {
				norm := math.Copysign(math.Sqrt(square), v[0][lane])
				v[0][lane] += norm
				below[k][lane], taus[k][lane] = -norm, 1/(norm*v[0][lane])
			}
		}
		m := len(v)
		rest, pair := a.Slice(k+1, k+1, m, m), e.pair.Slice(0, 0, 3, m)
		w := pair.Row(1)
		var negated Vec
		for lane, tau := range taus[k] {
			negated[lane] = -tau
		}
		for i := range w {
			dot(&w[i], v, rest.Row(i))
		}
		Scale(w, negated, w)
		along := Dot(v, w)
		for lane, tau := range taus[k] {
			along[lane] *= tau / 2
		}
		Subtract(w, along, v)
		copy(pair.Row(0), v)
		copy(pair.Row(2), v)
		MulAdd(rest.T(), pair.Slice(0, 0, 2, m).T(), pair.Slice(1, 0, 2, m))
	}
	diagonal[n-1], below[n-1] = *a.At(n-1, n-1), Vec{}
}

// accumulate sets vectors to the transposed product of the reflectors.
func (e *Eigen) accumulate(a Matrix) {
	n := a.Rows
	e.vectors.Zero()
	for i := range n {
		*e.vectors.At(i, i) = All(1)
	}
	const cachedRows = 16 // that take all their reflectors together
	for top := 0; top < n; top += cachedRows {
		end := min(top+cachedRows, n)
		for k := end - 2; k >= 0; k-- {
			v := a.Row(k)[k+1:]
			scaled := e.pair.Row(0)[:len(v)]
			Scale(scaled, *e.bands.At(2, k), v)
			for i := max(top, k+1); i < end; i++ {
				var along Vec
				row := e.vectors.Row(i)[k+1 : n]
				dot(&along, v, row)
				subtract(row, &along, scaled)
			}
		}
	}
}

// iterate runs QL sweeps until the subdiagonal has vanished. Each lane works on its own
// unreduced block, and stands still for the rest of a sweep.
func (e *Eigen) iterate() {
	below := e.bands.Row(1)
	n := len(below)
	var low, high [Width]int
	for range sweepsPerValue * n {
		first, last := n, 0
		for lane := range Width {
			l := low[lane]
			for l < n-1 && !(math.Abs(below[l][lane]) > epsilon) {
				l++
			}
			h := l
			for math.Abs(below[h][lane]) > epsilon {
				h++
			}
			if low[lane], high[lane] = l, h; l < h {
				first, last = min(first, l), max(last, h)
			}
		}
		if first >= last {
			return
		}
		e.sweep(&low, &high, first, last)
		rows := e.vectors.Slice(first, 0, last-first+1, e.vectors.Cols)
		rotate(&rows, e.turns[first:last])
	}
}

// chaser is what a QL step carries from row to row. The assembly knows the order of its fields.
type chaser struct {
	low, high       Vec // each lane's block, counted from the first row of any
	shift           Vec
	pivot, cos, sin Vec
}

// sweep takes one QL step with Wilkinson's shift on rows low to high of each lane, and records
// its turns. The lanes advance together, since each alone is one long chain of dependent steps.
func (e *Eigen) sweep(low, high *[Width]int, first, last int) {
	diagonal, below := e.bands.Row(0), e.bands.Row(1)
	s := chaser{cos: All(1)}
	for lane, l := range low {
		if l < high[lane] {
			ratio := (diagonal[l+1][lane] - diagonal[l][lane]) / (2 * below[l][lane])
			s.shift[lane] = diagonal[l][lane] - below[l][lane]/(ratio+math.Copysign(math.Sqrt(ratio*ratio+1), ratio))
			s.pivot[lane] = diagonal[high[lane]][lane] - s.shift[lane]
			s.low[lane], s.high[lane] = float64(l-first), float64(high[lane]-first)
		}
	}
	chase(&s, diagonal[first:last+1], below[first:last+1], e.turns[first:last])
	for lane, l := range low {
		if l < high[lane] {
			below[l][lane], diagonal[l][lane] = s.sin[lane]*s.pivot[lane], s.cos[lane]*s.pivot[lane]+s.shift[lane]
		}
	}
}

// sort sets order to the positions of a lane's eigenvalues, the largest first.
func (e *Eigen) sort(lane int) {
	diagonal := e.bands.Row(0)
	for i := range e.order {
		j := i
		for ; j > 0 && diagonal[e.order[j-1]][lane] < diagonal[i][lane]; j-- {
			e.order[j] = e.order[j-1]
		}
		e.order[j] = i
	}
}
