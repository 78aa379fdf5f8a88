package linalg

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"repro/internal/parallel"
)

// conquest solves a symmetric tridiagonal eigenproblem by Cuppen's divide and conquer.
// Once the rows [lo, hi) are solved, d[lo:hi] holds their eigenvalues, in no order, and the rows
// of that diagonal block of q the vectors.
type conquest struct {
	d, e      []float64
	q, spare  blas64.General
	tolerance float64 // the size of an entry that is lost in rounding
	failed    atomic.Bool

	order   []int
	vectors []float64
}

const (
	leafSize       = 32  // the most rows that go to the QL iteration
	parallelHalves = 128 // the fewest rows whose halves are solved side by side
)

// solve returns the k largest eigenvalues, descending, and their vectors in rows, which
// stay valid until the next call. It overwrites the diagonal d and the entries e beside it.
func (c *conquest) solve(ctx context.Context, d, e []float64, k int) (values []float64, rows blas64.General, err error) {
	n := len(d)
	stride := roundUp(n, 8) | 8
	space := arena(aligned(&c.vectors, 2*n*stride))
	c.q, c.spare = space.matrix(n, stride), space.matrix(n, stride)
	c.d, c.e = d, e
	c.tolerance = epsilon * max(largestMagnitude(d), largestMagnitude(e))
	c.failed.Store(false)
	c.divide(ctx, 0, n, k)
	if err := ctx.Err(); err != nil {
		return nil, rows, err
	}
	if c.failed.Load() {
		return nil, rows, errNoConvergence
	}
	order := ascending(&c.order, d)
	values, rows = make([]float64, k), window(c.spare, 0, 0, k, n)
	for j := range values {
		values[j] = d[order[n-1-j]]
		copy(row(rows, j), row(c.q, order[n-1-j]))
	}
	return values, rows, nil
}

// ascending returns the indices that sort x, with equal entries in their order.
func ascending(buffer *[]int, x []float64) []int {
	order := resize(buffer, len(x))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(x[i], x[j]), i-j) })
	return order
}

// divide solves the rows [lo, hi). Only the vectors of the k largest eigenvalues are sure to be set.
func (c *conquest) divide(ctx context.Context, lo, hi, k int) {
	n := hi - lo
	q := window(c.q, lo, lo, n, n)
	if n <= leafSize {
		if !iterateQL(c.d[lo:hi], c.e[lo:hi], q, c.tolerance/2) {
			c.failed.Store(true)
		}
		return
	}
	// Tearing out the entry that joins the halves leaves a correction of rank one.
	mid := lo + roundUp(n/2, 4)
	joint := c.e[mid-1]
	c.d[mid-1] -= math.Abs(joint)
	c.d[mid] -= math.Abs(joint)
	if n < parallelHalves {
		c.divide(ctx, lo, mid, n)
		c.divide(ctx, mid, hi, n)
	} else {
		edges := [3]int{lo, mid, hi}
		parallel.For(2, func(half int) { c.divide(ctx, edges[half], edges[half+1], n) })
	}
	if ctx.Err() != nil {
		return
	}
	m := mergers.Get().(*merger)
	defer mergers.Put(m)
	m.d, m.q, m.spare, m.split = c.d[lo:hi], q, window(c.spare, lo, lo, n, n), mid-lo
	m.merge(ctx, joint, 4*c.tolerance, k)
}

// iterateQL solves a small problem by the QL iteration with implicit shifts, and reports whether
// it converged. It leaves the vectors in the rows of q, and uses the last entry of e as scratch.
func iterateQL(d, e []float64, q blas64.General, negligible float64) bool {
	n := len(d)
	for i := range n {
		clear(row(q, i))
		row(q, i)[i] = 1
	}
	for top, budget := 0, 60*n; top < n; budget-- {
		bottom := top
		for bottom < n-1 && math.Abs(e[bottom]) > negligible {
			bottom++
		}
		e[bottom] = 0
		if bottom == top {
			top++
			continue
		}
		if budget <= 0 {
			return false
		}
		g := (d[top+1] - d[top]) / (2 * e[top])
		g = d[bottom] - d[top] + e[top]/(g+math.Copysign(hypot(g, 1), g))
		sin, cos, shift := 1.0, 1.0, 0.0
		for i := bottom - 1; i >= top; i-- {
			f, b := sin*e[i], cos*e[i]
			r := hypot(f, g)
			e[i+1] = r
			if sin, cos = f/r, g/r; r == 0 {
				sin, cos = 0, 1
			}
			g = d[i+1] - shift
			r = (d[i]-g)*sin + 2*cos*b
			shift = sin * r
			d[i+1] = g + shift
			g = cos*r - b
			rotate(row(q, i+1), row(q, i), cos, sin)
		}
		d[top] -= shift
		e[top], e[bottom] = g, 0
	}
	return true
}

// hypot is math.Hypot, which is slow, only where squares would overflow or underflow.
func hypot(x, y float64) float64 {
	if sum := x*x + y*y; safeSquare(sum) {
		return math.Sqrt(sum)
	}
	return math.Hypot(x, y)
}

// merger joins two solved halves: it finds the eigenvectors of diag(d) + ρ·zzᵀ,
// and multiplies them into those of the halves.
type merger struct {
	d        []float64
	q, spare blas64.General
	split    int // the size of the first half

	z        []float64
	reach    []reach
	order    []int
	live     []int // the rows that the correction changes, by ascending d
	slots    []int // for each live row, its row in spare
	equation secular
	mix      []float64
}

var mergers = sync.Pool{New: func() any { return new(merger) }}

// reach says in which halves a vector has entries. Grouping the vectors by it saves half of the product.
type reach uint8

const (
	firstHalf reach = iota
	bothHalves
	secondHalf
)

func (m *merger) merge(ctx context.Context, joint, tolerance float64, k int) {
	n := len(m.d)
	resize(&m.z, n)
	resize(&m.reach, n)
	for i := range n {
		if vector := row(m.q, i); i < m.split {
			m.z[i], m.reach[i] = vector[m.split-1]/math.Sqrt2, firstHalf
			clear(vector[m.split:])
		} else {
			m.z[i], m.reach[i] = vector[m.split]/math.Copysign(math.Sqrt2, joint), secondHalf
			clear(vector[:m.split])
		}
	}
	rho := 2 * math.Abs(joint)
	m.deflate(rho, tolerance)
	if len(m.live) > 0 {
		m.equation.solve(m.d, m.z, m.live, rho)
		m.combine(ctx, k)
	}
}

// deflate sets aside the eigenpairs that the correction leaves as they are: those with a negligible
// z, and one of each two with nearly equal eigenvalues, after a rotation that gives its z to the other.
func (m *merger) deflate(rho, tolerance float64) {
	m.live = m.live[:0]
	for _, i := range ascending(&m.order, m.d) {
		if rho*math.Abs(m.z[i]) <= tolerance {
			continue
		}
		if last := len(m.live) - 1; last >= 0 {
			j := m.live[last]
			length := hypot(m.z[i], m.z[j])
			cos, sin := m.z[i]/length, m.z[j]/length
			if gap := m.d[i] - m.d[j]; math.Abs(gap*cos*sin) <= tolerance {
				rotate(row(m.q, i), row(m.q, j), cos, sin)
				m.z[i] = length
				m.d[i] -= gap * sin * sin
				m.d[j] += gap * sin * sin
				if m.reach[i] != m.reach[j] {
					m.reach[i] = bothHalves
				}
				m.live = m.live[:last]
			}
		}
		m.live = append(m.live, i)
	}
}

// combine replaces the live eigenpairs by the new ones, with vectors for the k largest.
func (m *merger) combine(ctx context.Context, k int) {
	n, count := len(m.d), len(m.live)
	resize(&m.slots, count)
	var ends [secondHalf + 1]int
	filled := 0
	for group := range secondHalf + 1 {
		for p, i := range m.live {
			if m.reach[i] == group {
				m.slots[p] = filled
				copy(row(m.spare, filled), row(m.q, i))
				filled++
			}
		}
		ends[group] = filled
	}
	left := window(m.spare, 0, 0, ends[bothHalves], m.split)
	right := window(m.spare, ends[firstHalf], m.split, count-ends[firstHalf], n-m.split)

	// The new pairs take the live rows in the order of their numbers, so that
	// a later row wins a tie and the k largest are among those with vectors.
	slices.Sort(m.live)
	for j, i := range m.live {
		m.d[i] = m.equation.root(j)
	}
	const batch = 384
	storage := resize(&m.mix, min(batch, count)*(count+n))
	for from := max(count-k, 0); from < count && ctx.Err() == nil; from += batch {
		rows, space := min(batch, count-from), arena(storage)
		mix, out := space.matrix(rows, count), space.matrix(rows, n)
		inParallelIf(count >= parallelRoots, rows, func(j int) { m.equation.vector(from+j, m.slots, row(mix, j)) })
		Gemm(blas.NoTrans, blas.NoTrans, 1, window(mix, 0, 0, rows, left.Rows), left, 0, window(out, 0, 0, rows, left.Cols))
		Gemm(blas.NoTrans, blas.NoTrans, 1, window(mix, 0, ends[firstHalf], rows, right.Rows), right, 0, window(out, 0, m.split, rows, right.Cols))
		for j := range rows {
			copy(row(m.q, m.live[from+j]), row(out, j))
		}
	}
}
