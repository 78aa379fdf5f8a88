package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/seed"
)

// LeadingOf is [Leading] for an operator, by subspace iteration with Chebyshev filters. It works on
// more than k vectors at once, so repeated eigenvalues do it no harm. The columns of start, which
// may be nil, are guesses at the vectors. Each residual ‖Ax − λx‖ ends below 1e-11·‖A‖.
// If the iteration would take longer than the direct method, it changes to that.
func LeadingOf(ctx context.Context, op Operator, k int, start *mat.Dense) (values []float64, vectors *mat.Dense, err error) {
	return extremeOf(ctx, op, k, start, largest)
}

// TrailingOf is like [LeadingOf], for the k smallest eigenvalues, ascending.
func TrailingOf(ctx context.Context, op Operator, k int, start *mat.Dense) (values []float64, vectors *mat.Dense, err error) {
	return extremeOf(ctx, op, k, start, smallest)
}

const residualTolerance = 1e-11

// blockWidth is the number of vectors that are iterated to find k. The rate
// of convergence depends on the gap between eigenvalue k and the first beyond the block.
func blockWidth(k int) int { return roundUp(k+max(k/4, 6), panelCols) }

func extremeOf(ctx context.Context, op Operator, k int, start *mat.Dense, wanted end) (values []float64, vectors *mat.Dense, err error) {
	n := op.Size()
	if err := checkCount(k, n); err != nil {
		return nil, nil, err
	}
	if 4*blockWidth(k) <= n {
		it := iteration{op: op, sign: float64(wanted), k: k}
		converged, err := it.run(ctx, start)
		if err != nil {
			return nil, nil, err
		}
		if converged {
			Scale(it.sign, it.values)
			return it.values[:k], mat.DenseCopyOf(it.x.Slice(0, n, 0, k)), nil
		}
	}
	a := entriesOf(op)
	if !Finite(a) {
		return nil, nil, ErrNotFinite
	}
	return decompose(ctx, a, k, wanted)
}

func entriesOf(op Operator) *mat.Dense {
	if s, ok := op.(stored); ok {
		return s.dense()
	}
	a := mat.NewDense(op.Size(), op.Size(), nil)
	op.Apply(a, Identity(op.Size()))
	return a
}

// iteration seeks the k largest eigenvalues of B = sign·op.
type iteration struct {
	op   Operator
	sign float64
	k    int

	floor  float64    // no eigenvalue of B is lower
	values []float64  // the estimates, descending
	x, ax  *mat.Dense // their vectors, and op times those
}

// run reports whether the iteration converged. It gives up on numbers that are out of range, too.
func (it *iteration) run(ctx context.Context, start *mat.Dense) (converged bool, err error) {
	block := it.firstBlock(start)
	if !it.findFloor(mat.Col(nil, blockWidth(it.k)-1, block)) {
		return false, nil
	}
	// Guesses that are exact eigenvectors, but not the leading ones, have no residual either. So the
	// filters must also gain enough for the random vectors to bring out anything that was missed.
	owed := 1e3
	budget, roundCost := it.budget()
	for round := 0; it.project(block); round++ {
		size := max(math.Abs(it.floor), math.Abs(it.values[0]))
		excess := max(it.residual()/(residualTolerance*size), owed)
		if !safeSquare(size*size) || math.IsNaN(excess) {
			break
		}
		if excess <= 1 {
			return true, nil
		}
		f := it.design(excess)
		if round > 0 { // the first filter is designed from vectors that are still random
			owed /= f.gain
		}
		const roundsToJudge = 2
		cost := float64(f.degree) + roundCost
		forecast := cost * math.Log(excess) / math.Log(f.gain)
		if cost > budget || round >= roundsToJudge && forecast > 1.5*budget {
			break
		}
		budget -= cost
		if block, err = it.apply(ctx, f); err != nil {
			return false, err
		}
	}
	return false, nil
}

// firstBlock returns random vectors, with the guesses mixed in.
func (it *iteration) firstBlock(start *mat.Dense) *mat.Dense {
	n, width := it.op.Size(), blockWidth(it.k)
	rng := seed.Rand(0)
	block := mat.NewDense(n, width, nil)
	for i := range n {
		r := block.RawRowView(i)
		for j := range r {
			r[j] = rng.Float64() - 0.5
		}
		if start != nil {
			copy(r[:it.k], start.RawRowView(i))
		}
	}
	return block
}

// budget estimates the times of the direct method and of one projection, in steps of a filter.
func (it *iteration) budget() (direct, projection float64) {
	n, width := float64(it.op.Size()), float64(blockWidth(it.k))
	const vectorWork = 40 // for each entry of the block, in each step of a filter
	cost := n * n / 10    // a guess: operators are for matrices that are cheaper than dense ones
	if s, ok := it.op.(stored); ok {
		cost = s.cost()
	}
	step := width * (cost + vectorWork*n)
	return 1.5 * n * n * (n + 500) / step, 15 * n * width * width / step
}

// findFloor bounds the spectrum from below, by a few Lanczos steps from the random vector v.
func (it *iteration) findFloor(v []float64) bool {
	const steps = 20
	n := len(v)
	t := mat.NewDense(steps, steps, nil)
	previous, next := make([]float64, n), make([]float64, n)
	Scale(1/norm(v), v)
	count, beta := 0, 0.0
	for {
		it.op.Apply(mat.NewDense(n, 1, next), mat.NewDense(n, 1, v))
		Scale(it.sign, next)
		length, alpha := norm(next), Dot(v, next)
		Axpy(-alpha, v, next)
		Axpy(-beta, previous, next)
		t.Set(count, count, alpha)
		beta = norm(next)
		if count++; count == steps || !(beta > 1e-8*length) {
			break
		}
		t.Set(count, count-1, beta)
		Scale(1/beta, next)
		previous, v, next = v, next, previous
	}
	values, vectors, err := Eigen(mat.DenseCopyOf(t.Slice(0, count, 0, count)))
	if err != nil {
		return false
	}
	// The lowest estimate is too high by about its residual.
	last := count - 1
	it.floor = values[last] - 2*beta*math.Abs(vectors.At(last, last)) - 0.01*beta
	return true
}

// project finds the best estimates in the span of a block (Rayleigh–Ritz).
func (it *iteration) project(block *mat.Dense) bool {
	basis, _ := QR(block)
	it.op.Apply(block, basis)
	small := Mul(basis.T(), block)
	Scale(it.sign, small.RawMatrix().Data)
	values, rotation, err := Eigen(small)
	if err != nil {
		return false
	}
	it.values, it.x, it.ax = values, Mul(basis, rotation), Mul(block, rotation)
	it.floor = min(it.floor, values[len(values)-1])
	return true
}

// residual returns the largest ‖Bx − λx‖ of the k pairs.
func (it *iteration) residual() float64 {
	squares := make([]float64, it.k)
	for i := range it.op.Size() {
		x, ax := it.x.RawRowView(i), it.ax.RawRowView(i)
		for j := range squares {
			r := it.sign*ax[j] - it.values[j]*x[j]
			squares[j] += r * r
		}
	}
	return math.Sqrt(floats.Max(squares))
}

// filter is the Chebyshev polynomial that stays within ±1 on centre ± radius, and grows fastest beyond.
type filter struct {
	centre, radius float64
	degree         int
	gain           float64 // the factor by which it favours eigenvalue k
}

// design returns a filter that damps everything below the block, to divide the residuals by excess.
func (it *iteration) design(excess float64) filter {
	const (
		maxDegree = 50
		// Beyond this gain the top eigenvector would swamp the digits of the others.
		maxGain = 1e9
	)
	top, cut := it.values[0], it.values[len(it.values)-1]
	// If the whole block lies in one cluster of eigenvalues, the cut must still be below it.
	cut = min(cut, it.values[it.k-1]-1e-3*(it.values[it.k-1]-it.floor))
	f := filter{centre: (cut + it.floor) / 2, radius: max((cut-it.floor)/2, 1e-8*(top-it.floor), math.SmallestNonzeroFloat64)}
	growth := func(value float64) float64 { return math.Acosh(max((value-f.centre)/f.radius, 1)) }
	needed := math.Log(4*excess) / growth(it.values[it.k-1])
	f.degree = int(max(min(math.Ceil(needed), math.Log(maxGain)/growth(top), maxDegree), 1))
	f.gain = math.Cosh(float64(f.degree) * growth(it.values[it.k-1]))
	return f
}

// apply returns the filter's polynomial of B, times the vectors. It consumes it.x and it.ax.
func (it *iteration) apply(ctx context.Context, f filter) (*mat.Dense, error) {
	data := func(m *mat.Dense) []float64 { return m.RawMatrix().Data }
	previous, current := it.x, it.ax
	Scale(it.sign/f.radius, data(current))
	Axpy(-f.centre/f.radius, data(previous), data(current))
	n, width := current.Dims()
	product := mat.NewDense(n, width, nil)
	for range f.degree - 1 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		it.op.Apply(product, current)
		next := data(previous)
		Scale(-1, next)
		Axpy(2*it.sign/f.radius, data(product), next)
		Axpy(-2*f.centre/f.radius, data(current), next)
		previous, current = current, previous
	}
	return current, ctx.Err()
}
