// Package array holds what every file reader returns: numeric arrays, trees of named
// values, and the limits that keep a damaged or hostile file from exhausting the machine.
package array

import (
	"slices"
	"strconv"
	"strings"

	"repro/internal/bulk"
	"repro/internal/parallel"
)

// Array is a dense array. Data is row-major (the last axis varies fastest) in the shape
// that NumPy and SciPy show, whatever order the file used. A scalar has an empty Shape.
type Array struct {
	Shape []int
	Data  []float64
	Table *Table // nil unless the array was read from a table of text
}

// Table is what a table of text says beside its numbers.
type Table struct {
	Columns []string // a name for each column, or nil if no header names them all
	Breaks  []int    // the rows, counted from 0, that a blank line parts from the row before
}

// FromColumnMajor returns the array whose elements, first axis fastest, are data.
// The result may share data.
func FromColumnMajor(shape []int, data []float64) Array {
	return Array{Shape: slices.Clone(shape), Data: RowMajor(shape, data)}
}

// Permute reorders the axes like numpy.transpose: axis i of the result is axis axes[i]
// of a. The result shares a.Data if no element has to move. It panics unless axes is a
// permutation of a's axes.
func (a Array) Permute(axes ...int) Array {
	if len(axes) != len(a.Shape) {
		panic("array: Permute needs one entry for each axis")
	}
	shape, strides := make([]int, len(axes)), make([]int, len(axes))
	stride := 1
	for axis, n := range slices.Backward(a.Shape) {
		i := slices.Index(axes, axis)
		if i < 0 {
			panic("array: Permute needs a permutation of the axes")
		}
		shape[i], strides[i] = n, stride
		stride *= n
	}
	return Array{Shape: shape, Data: gather(a.Data, shape, strides)}
}

// RowMajor reorders column-major elements of the given shape. The result may share them.
func RowMajor[T any](shape []int, elements []T) []T {
	strides := make([]int, len(shape))
	stride := 1
	for i, n := range shape {
		strides[i] = stride
		stride *= n
	}
	return gather(elements, shape, strides)
}

// gather returns the row-major form of a strided view of all of src.
func gather[T any](src []T, shape, strides []int) []T {
	var lengths, steps []int // of the axes that matter
	for i, n := range shape {
		if n > 1 {
			lengths, steps = append(lengths, n), append(steps, strides[i])
		}
	}
	inOrder := slices.IsSortedFunc(steps, func(a, b int) int { return b - a })
	if inOrder || len(src) == 0 {
		return src
	}
	dst := bulk.Make[T](len(src))
	// Several slices of the first axis move together, so that a transposition uses
	// each cache line of src whole.
	const lanes = 8
	size := len(dst) / lengths[0]
	move := func(g int) {
		i := g * lanes
		group := lanesOf[T]{count: min(lanes, lengths[0]-i), dstStep: size, srcStep: steps[0]}
		group.copy(dst[i*size:], src[i*steps[0]:], lengths[1:], steps[1:])
	}
	const leastToShare = 1 << 18
	groups := (lengths[0] + lanes - 1) / lanes
	if len(dst) >= leastToShare {
		parallel.For(groups, move)
		return dst
	}
	for g := range groups {
		move(g)
	}
	return dst
}

// lanesOf copies count strided views at once, which lie a step apart in dst and in src.
type lanesOf[T any] struct{ count, dstStep, srcStep int }

func (l lanesOf[T]) copy(dst, src []T, shape, strides []int) {
	if len(shape) > 1 {
		size := Count(shape[1:])
		for i := range shape[0] {
			l.copy(dst[i*size:], src[i*strides[0]:], shape[1:], strides[1:])
		}
		return
	}
	const run = 128 // elements whose cache lines stay at hand for the next lane
	for start, stride := 0, strides[0]; start < shape[0]; start += run {
		for lane := range l.count {
			to, from := dst[lane*l.dstStep:][start:min(start+run, shape[0])], src[lane*l.srcStep+start*stride:]
			for i := range to {
				to[i] = from[i*stride]
			}
		}
	}
}

// FormatShape writes a shape as 400×41×80.
func FormatShape(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	parts := make([]string, len(shape))
	for i, n := range shape {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, "×")
}

// Count returns the number of elements of an array of the given shape.
func Count(shape []int) int {
	count := 1
	for _, n := range shape {
		count *= n
	}
	return count
}
