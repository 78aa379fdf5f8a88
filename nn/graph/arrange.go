package graph

import (
	"math"
	"slices"
)

// Axis is one direction of a node's entries.
type Axis int

// The axes.
const (
	Channels Axis = iota
	Rows
	Cols
)

func (s *Shape) along(axis Axis) *int { return [...]*int{&s.Channels, &s.Rows, &s.Cols}[axis] }

func (at *Index) along(axis Axis) *int { return [...]*int{&at.Channel, &at.Row, &at.Col}[axis] }

// around returns the number of runs before an axis, and the entries in one step along it.
func (s Shape) around(axis Axis) (outer, inner int) {
	return [...]int{1, s.Channels, s.Channels * s.Rows}[axis], [...]int{s.Rows * s.Cols, s.Cols, 1}[axis]
}

// Reshape returns the same entries, in the same order, as matrices of another size.
func (x *Node) Reshape(channels, rows, cols int) *Node {
	shape := Shape{channels, rows, cols, x.shape.Batched}
	require(shape.Size() == x.shape.Size(), "%v cannot be reshaped to %v", x.shape, shape)
	y := x.graph.record(shape, x)
	y.borrows = true
	y.forward = func() { y.data = x.data }
	y.backward = func() { copy(y.targets[0], y.gradient) }
	return y
}

// T returns the transposes.
func (x *Node) T() *Node {
	if x.transposeOf != nil {
		return x.transposeOf
	}
	y := x.Gather(x.shape.Channels, x.shape.Cols, x.shape.Rows, func(to Index) (Index, float64) {
		return Index{to.Channel, to.Col, to.Row}, 1
	})
	y.transposeOf = x
	return y
}

// Sym returns (X + Xᵀ)/2.
func (x *Node) Sym() *Node { return x.Mix(0.5, x.T(), 0.5) }

// Slice returns the channels, rows or columns from first up to end.
func (x *Node) Slice(axis Axis, first, end int) *Node {
	shape := x.shape
	length := *shape.along(axis)
	require(0 <= first && first < end && end <= length, "%v has no slice from %d to %d", x.shape, first, end)
	*shape.along(axis) = end - first
	return combine(shape, func(t *terms) {
		outer, inner := shape.around(axis)
		for i := range outer {
			t.add(0, i*(end-first)*inner, (i*length+first)*inner, (end-first)*inner, 1)
		}
	}, x)
}

// Join sets nodes one after the other along an axis. Along the other axes they broadcast.
func Join(axis Axis, parts ...*Node) *Node {
	parts = slices.Clone(parts)
	shape, total := Matrices(1, 1, 1), 0
	for _, x := range parts {
		other := x.shape
		total += *other.along(axis)
		*other.along(axis) = 1
		shape = common(shape, other)
	}
	for i, x := range parts {
		*shape.along(axis) = *x.shape.along(axis)
		parts[i] = x.Broadcast(shape)
	}
	*shape.along(axis) = total
	return combine(shape, func(t *terms) {
		outer, inner := shape.around(axis)
		next := 0
		for i := range outer {
			for p, x := range parts {
				length := *x.shape.along(axis) * inner
				t.add(p, next, i*length, length, 1)
				next += length
			}
		}
	}, parts...)
}

// common returns the shape that two shapes broadcast to.
func common(a, b Shape) Shape {
	both := Shape{max(a.Channels, b.Channels), max(a.Rows, b.Rows), max(a.Cols, b.Cols), a.Batched || b.Batched}
	require(a.broadcastsTo(both) && b.broadcastsTo(both), "the sizes %v and %v do not match", a, b)
	return both
}

func (s Shape) broadcastsTo(to Shape) bool {
	fits := func(a, b int) bool { return a == 1 || a == b }
	return fits(s.Channels, to.Channels) && fits(s.Rows, to.Rows) && fits(s.Cols, to.Cols) && (to.Batched || !s.Batched)
}

// Broadcast repeats a single channel, row or column, or a value that all samples share, to fill a shape.
func (x *Node) Broadcast(to Shape) *Node {
	from := x.shape
	require(from.broadcastsTo(to), "%v cannot be repeated to fill %v", from, to)
	if from.Size() != to.Size() {
		x = x.Gather(to.Channels, to.Rows, to.Cols, func(at Index) (Index, float64) {
			return Index{at.Channel % from.Channels, at.Row % from.Rows, at.Col % from.Cols}, 1
		})
	}
	if to.Batched && !from.Batched {
		return x.forEachSample()
	}
	return x
}

// Sum adds up along the given axes, which keep the length 1.
func (x *Node) Sum(axes ...Axis) *Node {
	shape := x.shape
	for _, axis := range axes {
		*shape.along(axis) = 1
	}
	return x.Scatter(shape.Channels, shape.Rows, shape.Cols, func(at Index) (Index, float64) {
		return Index{at.Channel % shape.Channels, at.Row % shape.Rows, at.Col % shape.Cols}, 1
	})
}

// Mean is [Node.Sum] divided by the number of terms.
func (x *Node) Mean(axes ...Axis) *Node {
	sum := x.Sum(axes...)
	return sum.Scale(sum.shape.Count() / x.shape.Count())
}

// Pool averages each run of size neighbours along an axis. If the length is no multiple of size, zeros are put in front.
func (x *Node) Pool(axis Axis, size int) *Node {
	shape := x.shape
	length := *shape.along(axis)
	pooled := (length + size - 1) / size
	*shape.along(axis) = pooled
	return combine(shape, func(t *terms) {
		outer, inner := shape.around(axis)
		for i := range outer {
			for j := range length {
				t.add(0, (i*pooled+(j+pooled*size-length)/size)*inner, (i*length+j)*inner, inner, 1/float64(size))
			}
		}
	}, x)
}

// Flip reverses the order along an axis.
func (x *Node) Flip(axis Axis) *Node {
	last := *x.shape.along(axis) - 1
	return x.Gather(x.shape.Channels, x.shape.Rows, x.shape.Cols, func(at Index) (Index, float64) {
		*at.along(axis) = last - *at.along(axis)
		return at, 1
	})
}

// Diagonal returns the diagonal of each matrix, as a column.
func (x *Node) Diagonal() *Node {
	return x.Gather(x.shape.Channels, min(x.shape.Rows, x.shape.Cols), 1, func(to Index) (Index, float64) {
		return Index{to.Channel, to.Row, to.Row}, 1
	})
}

// Diag returns the diagonal matrices that have the column x on their diagonal.
func (x *Node) Diag() *Node {
	require(x.shape.Cols == 1, "a diagonal must be a column, not %v", x.shape)
	return x.Scatter(x.shape.Channels, x.shape.Rows, x.shape.Rows, func(from Index) (Index, float64) {
		return Index{from.Channel, from.Row, from.Row}, 1
	})
}

// Trace returns the sum of each diagonal, as 1×1.
func (x *Node) Trace() *Node { return x.Diagonal().Sum(Rows) }

// Lower keeps what is below the diagonal, multiplies the diagonal by a weight, and clears the rest.
func (x *Node) Lower(diagonal float64) *Node {
	return x.Gather(x.shape.Channels, x.shape.Rows, x.shape.Cols, func(at Index) (Index, float64) {
		switch {
		case at.Row > at.Col:
			return at, 1
		case at.Row == at.Col:
			return at, diagonal
		}
		return at, 0
	})
}

// Pack returns a column for each symmetric matrix: its upper triangle, row by row, with the entries off
// the diagonal times √2. That keeps inner products, in half the space.
func (x *Node) Pack() *Node {
	n := x.requireSquare("packing")
	return x.Scatter(x.shape.Channels, n*(n+1)/2, 1, func(from Index) (Index, float64) {
		i, j := min(from.Row, from.Col), max(from.Row, from.Col)
		to := Index{from.Channel, i*n - i*(i+1)/2 + j, 0}
		if i == j {
			return to, 1
		}
		return to, 1 / math.Sqrt2
	})
}
