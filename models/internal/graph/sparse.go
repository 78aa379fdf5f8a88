// Package graph learns weighted graphs that have a given number of connected components,
// after Nie, Wang, Jordan and Huang's constrained Laplacian rank.
package graph

import (
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
)

// Edge leads to a node.
type Edge = linalg.Edge

// Row lists a node's edges.
type Row []Edge

// Sparse is a directed graph, or an n×n matrix, as its rows.
type Sparse []Row

// compress returns the entries of a dense row that are not zero.
func compress(dense []float64) Row {
	var row Row
	for j, weight := range dense {
		if weight != 0 {
			row = append(row, Edge{To: j, Weight: weight})
		}
	}
	return row
}

// AddTo adds a multiple of the row to a dense one.
func (r Row) AddTo(dense []float64, scale float64) {
	for _, edge := range r {
		dense[edge.To] += scale * edge.Weight
	}
}

// Build returns the graph whose rows fill writes, concurrently, each into n zeros.
func Build(n int, fill func(i int, dense []float64)) Sparse {
	return mapRows(n, func(i int, dense []float64) Row {
		fill(i, dense)
		return compress(dense)
	})
}

// mapRows computes each row of a graph, lending n zeros as working space.
func mapRows(n int, row func(i int, dense []float64) Row) Sparse {
	s := make(Sparse, n)
	var spare parallel.Scratch[[]float64]
	parallel.For(n, func(i int) {
		dense := spare.Get()
		defer spare.Put(dense)
		*dense = append((*dense)[:0], make([]float64, n)...)
		s[i] = row(i, *dense)
	})
	return s
}

// Transposed returns sᵀ, with each row's edges in ascending order.
func (s Sparse) Transposed() Sparse {
	sizes := make([]int, len(s))
	for _, row := range s {
		for _, edge := range row {
			sizes[edge.To]++
		}
	}
	t := make(Sparse, len(s))
	for i, size := range sizes {
		t[i] = make(Row, 0, size)
	}
	for i, row := range s {
		for _, edge := range row {
			t[edge.To] = append(t[edge.To], Edge{To: i, Weight: edge.Weight})
		}
	}
	return t
}

// Symmetrized returns (s + sᵀ)/2, with each row's edges in ascending order.
func (s Sparse) Symmetrized() Sparse {
	both := s.Transposed()
	for i, row := range s {
		both[i] = append(both[i], row...)
	}
	// Transposing a symmetric matrix only sorts its rows, which brings the two halves of an edge together.
	sum := both.Transposed()
	for i, row := range sum {
		merged := row[:0]
		for _, edge := range row {
			if last := len(merged) - 1; last >= 0 && merged[last].To == edge.To {
				merged[last].Weight += edge.Weight / 2
			} else {
				merged = append(merged, Edge{To: edge.To, Weight: edge.Weight / 2})
			}
		}
		sum[i] = merged
	}
	return sum
}

// Dense returns s as a matrix.
func (s Sparse) Dense() *mat.Dense {
	a := mat.NewDense(len(s), len(s), nil)
	for i, row := range s {
		row.AddTo(a.RawRowView(i), 1)
	}
	return a
}

// Bytes returns the memory that s takes.
func (s Sparse) Bytes() (bytes int64) {
	for _, row := range s {
		bytes += 24 + 16*int64(cap(row))
	}
	return bytes
}

// Size implements [linalg.Operator].
func (s Sparse) Size() int { return len(s) }

// Apply sets dst = s·x.
func (s Sparse) Apply(dst, x *mat.Dense) { linalg.MulSparse(dst, s, x) }

// Components numbers the connected components of a symmetric graph in the order of their first
// nodes. An edge that is only the rounding error of weights near 1 connects nothing.
func (s Sparse) Components() (labels []int, count int) {
	const negligible = 1e-13
	labels = make([]int, len(s))
	seen := make([]bool, len(s))
	for first := range s {
		if seen[first] {
			continue
		}
		seen[first] = true
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			labels[queue[0]] = count
			for _, edge := range s[queue[0]] {
				if !seen[edge.To] && max(edge.Weight, -edge.Weight) > negligible {
					seen[edge.To] = true
					queue = append(queue, edge.To)
				}
			}
		}
		count++
	}
	return labels, count
}
