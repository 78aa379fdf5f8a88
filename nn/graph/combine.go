package graph

import (
	"repro/internal/linalg"
	"repro/internal/parallel"
)

// This file is the one primitive behind sums, slices, transposes and the like: each entry of the
// result is a fixed linear combination of entries of the inputs.

// term adds weight times a run of an input's entries to a run of the result's.
type term struct {
	weight                  float64
	input, to, from, length int32
}

// terms lists a combination.
type terms []term

func (t *terms) add(input, to, from, length int, weight float64) {
	next := term{weight, int32(input), int32(to), int32(from), int32(length)}
	if len(*t) > 0 {
		last := &(*t)[len(*t)-1]
		if last.weight == weight && last.input == next.input && last.to+last.length == next.to && last.from+last.length == next.from {
			last.length += next.length
			return
		}
	}
	if weight != 0 {
		*t = append(*t, next)
	}
}

// combine records a combination of inputs that are all batched, or all not. It lists the terms only
// when the graph first runs, so recording takes no time however large the nodes are.
func combine(shape Shape, list func(*terms), inputs ...*Node) *Node {
	shape.Batched = inputs[0].shape.Batched
	y := inputs[0].graph.record(shape, inputs...)
	var all terms
	var parts, input int
	forward := task(func(part int) {
		low, high := clearPart(y.data, y.samples(), part, parts)
		for _, t := range all {
			accumulate(y.data, inputs[t.input].data, y.samples(), t, low, high)
		}
	})
	backward := task(func(part int) {
		low, high := clearPart(y.targets[input], y.samples(), part, parts)
		for _, t := range all {
			if t.to, t.from = t.from, t.to; int(t.input) == input {
				accumulate(y.targets[input], y.gradient, y.samples(), t, low, high)
			}
		}
	})
	y.forward = func() {
		if all == nil {
			list(&all)
		}
		parts = partsFor(len(y.data))
		forward.run(parts)
	}
	y.backward = func() {
		for input = range inputs {
			if y.targets[input] != nil {
				parts = partsFor(len(y.targets[input]))
				backward.run(parts)
			}
		}
	}
	return y
}

// partsFor divides entrywise work on so many numbers among the cores, if it is worth that.
func partsFor(numbers int) int {
	const leastPerPart = 1 << 14
	if numbers < 2*leastPerPart {
		return 1
	}
	return min(parallel.Workers(), numbers/leastPerPart)
}

// clearPart clears one part of the entries of data, and returns its range.
func clearPart(data []float64, samples, part, parts int) (low, high int) {
	entries := len(data) / samples
	low, high = entries*part/parts, entries*(part+1)/parts
	clear(data[low*samples : high*samples])
	return low, high
}

// accumulate applies a term to the entries of dst from low up to high.
func accumulate(dst, src []float64, samples int, t term, low, high int) {
	first, end := max(int(t.to), low), min(int(t.to+t.length), high)
	switch {
	case first >= end:
	case samples == 1 && t.length == 1:
		dst[t.to] += t.weight * src[t.from]
	default:
		linalg.Axpy(t.weight, src[(first+int(t.from-t.to))*samples:][:(end-first)*samples], dst[first*samples:end*samples])
	}
}

// Gather returns matrices of the given size in which each entry is a multiple of one entry of x.
// Where the weight is 0, the index is not used.
func (x *Node) Gather(channels, rows, cols int, source func(to Index) (from Index, weight float64)) *Node {
	shape := Matrices(channels, rows, cols)
	return combine(shape, func(t *terms) {
		shape.each(func(to Index) {
			from, weight := source(to)
			t.add(0, shape.offset(to), x.shape.offset(from), 1, weight)
		})
	}, x)
}

// Scatter returns matrices of the given size, to one entry of which each entry of x adds a multiple of itself.
// Where the weight is 0, the index is not used.
func (x *Node) Scatter(channels, rows, cols int, target func(from Index) (to Index, weight float64)) *Node {
	shape := Matrices(channels, rows, cols)
	return combine(shape, func(t *terms) {
		x.shape.each(func(from Index) {
			to, weight := target(from)
			t.add(0, shape.offset(to), x.shape.offset(from), 1, weight)
		})
	}, x)
}
