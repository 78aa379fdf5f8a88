// Package grassmann compares subspaces, each given by a d×q matrix with orthonormal columns.
package grassmann

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
)

// Kernel returns the projection kernel ‖XᵢᵀXⱼ‖², exactly symmetric. Beyond the
// result it needs memory for only a few bases on each core.
func Kernel(ctx context.Context, bases []*mat.Dense) (*mat.Dense, error) {
	kernel, err := compare(ctx, bases, bases, true)
	if err != nil {
		return nil, err
	}
	linalg.MirrorLower(kernel)
	return kernel, nil
}

// CrossKernel returns the len(a)×len(b) matrix of ‖aᵢᵀbⱼ‖². The orders of a and b may differ.
func CrossKernel(ctx context.Context, a, b []*mat.Dense) (*mat.Dense, error) {
	return compare(ctx, a, b, false)
}

// compare packs the bases of b side by side, a group at a time, and multiplies those of a, as they lie, by each group.
func compare(ctx context.Context, a, b []*mat.Dense, lowerOnly bool) (*mat.Dense, error) {
	if err := checkSizes(a, b); err != nil {
		return nil, err
	}
	kernel := mat.NewDense(len(a), len(b), nil)
	_, order := a[0].Dims()
	size, batch := groupSize(b[0].Dims()), max(batchRows/order, 1)
	var groups parallel.Scratch[group]
	err := parallel.ForErr(ctx, (len(b)+size-1)/size, func(index int) error {
		from, to, first := index*size, min((index+1)*size, len(b)), 0
		if lowerOnly {
			first = from
		}
		g := groups.Get()
		defer groups.Put(g)
		g.load(b[from:to])
		for i := first; i < len(a); i += batch {
			if err := ctx.Err(); err != nil {
				return err
			}
			cosines := g.multiply(a[i:min(i+batch, len(a))])
			for j := range cosines.Rows / order {
				g.sumSquares(kernel.RawRowView(i + j)[from:to], rowsOf(cosines, j*order, order))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return kernel, nil
}

func checkSizes(a, b []*mat.Dense) error {
	if len(a) == 0 || len(b) == 0 {
		return errors.New("there are no subspaces to compare")
	}
	dim, _ := a[0].Dims()
	for _, bases := range [][]*mat.Dense{a, b} {
		_, order := bases[0].Dims()
		for i, basis := range bases {
			if rows, cols := basis.Dims(); rows != dim || cols != order {
				return fmt.Errorf("basis %d is %d×%d, where %d×%d is expected", i+1, rows, cols, dim, order)
			}
		}
	}
	return nil
}

// The product is taken in slabs of features. One slab of a group stays in the second-level
// cache while a batch of bases passes by.
const (
	slabFeatures = 256
	slabEntries  = 32 << 10
	batchRows    = 80
)

// groupSize returns how many bases make a group. If they are several, their columns fill whole tiles of the product.
func groupSize(dim, order int) int {
	const mostColumns, tile = 240, 24
	size := max(min(slabEntries/min(dim, slabFeatures), mostColumns)/order, 1)
	for whole := size; whole > size/2; whole-- {
		if whole*order%tile == 0 {
			return whole
		}
	}
	return size
}

// group is some bases, side by side.
type group struct {
	slabs           []linalg.Packed
	width           int
	buffer, squares []float64
	stack           []blas64.General
}

func (g *group) load(bases []*mat.Dense) {
	dim, order := bases[0].Dims()
	g.width = order * len(bases)
	if g.slabs == nil {
		g.slabs = make([]linalg.Packed, (dim+slabFeatures-1)/slabFeatures)
	}
	for s := range g.slabs {
		joined := g.scratch(min(slabFeatures, dim-s*slabFeatures))
		for j, basis := range bases {
			part := slab(basis, s)
			for i := range part.Rows {
				copy(joined.Data[i*g.width+j*order:], part.Data[i*part.Stride:][:order])
			}
		}
		g.slabs[s].Pack(blas.NoTrans, joined)
	}
}

// multiply returns the inner products of the columns of the bases, one to a row, with those of the group.
func (g *group) multiply(bases []*mat.Dense) blas64.General {
	_, order := bases[0].Dims()
	cosines := g.scratch(order * len(bases))
	for s := range g.slabs {
		g.stack = g.stack[:0]
		for _, basis := range bases {
			g.stack = append(g.stack, slab(basis, s))
		}
		linalg.GemmStacked(blas.Trans, 1, g.stack, &g.slabs[s], float64(min(s, 1)), cosines)
	}
	return cosines
}

// scratch returns a matrix as wide as the group, in memory that the next call reuses.
func (g *group) scratch(rows int) blas64.General {
	g.buffer = slices.Grow(g.buffer[:0], rows*g.width)
	return blas64.General{Rows: rows, Cols: g.width, Stride: g.width, Data: g.buffer[:rows*g.width]}
}

func slab(basis *mat.Dense, index int) blas64.General {
	return rowsOf(basis.RawMatrix(), index*slabFeatures, slabFeatures)
}

// rowsOf returns at most count rows of m.
func rowsOf(m blas64.General, from, count int) blas64.General {
	m.Rows, m.Data = min(count, m.Rows-from), m.Data[from*m.Stride:]
	return m
}

// sumSquares divides the columns of m into equal pieces, one for each sum, and sets it to their squares.
func (g *group) sumSquares(sums []float64, m blas64.General) {
	g.squares = append(g.squares[:0], make([]float64, m.Cols)...)
	for row := range slices.Chunk(m.Data[:m.Rows*m.Cols], m.Cols) {
		linalg.AddProducts(g.squares, row, row)
	}
	size := m.Cols / len(sums)
	for j := range sums {
		sum := 0.0
		for _, square := range g.squares[j*size:][:size] {
			sum += square
		}
		sums[j] = sum
	}
}
