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
	size := groupSize(b[0].Dims())
	var groups parallel.Scratch[group]
	err := parallel.ForErr(ctx, (len(b)+size-1)/size, func(index int) error {
		from, to, first := index*size, min((index+1)*size, len(b)), 0
		if lowerOnly {
			first = from
		}
		g := groups.Get()
		defer groups.Put(g)
		g.load(b[from:to])
		for i := first; i < len(a); i++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			g.compare(a[i].RawMatrix(), kernel.RawRowView(i)[from:to])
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

// groupSize returns how many bases stay in the second-level cache together.
// If they are several, their columns fill whole tiles of the product.
func groupSize(dim, order int) int {
	const cachedEntries, fewestColumns, mostColumns, tile = 32 << 10, 40, 240, 8
	columns := min(max(cachedEntries/dim, fewestColumns), mostColumns)
	size := max(columns/order, 1)
	for whole := size; whole > size/2; whole-- {
		if whole*order%tile == 0 {
			return whole
		}
	}
	return size
}

// group is some bases, side by side.
type group struct {
	packed       linalg.Packed
	order, width int
	buffer       []float64
}

func (g *group) load(bases []*mat.Dense) {
	dim, order := bases[0].Dims()
	g.order, g.width = order, order*len(bases)
	joined := g.scratch(dim)
	for j, basis := range bases {
		for i := range dim {
			copy(joined.Data[i*g.width+j*order:], basis.RawRowView(i))
		}
	}
	g.packed.Pack(blas.NoTrans, joined)
}

// compare writes the kernel of x with each basis of the group to out.
func (g *group) compare(x blas64.General, out []float64) {
	cosines := g.scratch(x.Cols)
	linalg.GemmPackedSerial(blas.Trans, 1, x, &g.packed, 0, cosines)
	for i := range x.Cols {
		for j := range out {
			part := cosines.Data[i*g.width+j*g.order:][:g.order]
			sum := 0.0
			for _, c := range part {
				sum += c * c
			}
			out[j] += sum
		}
	}
}

// scratch returns a matrix as wide as the group, in memory that the next call reuses.
func (g *group) scratch(rows int) blas64.General {
	g.buffer = slices.Grow(g.buffer[:0], rows*g.width)
	return blas64.General{Rows: rows, Cols: g.width, Stride: g.width, Data: g.buffer[:rows*g.width]}
}
