package nn

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/nn/graph"
	"repro/nn/internal/flat"
)

const (
	// chunk is the number of samples that a prediction takes at once.
	chunk = 32
	// blockBytes bounds the results that are held at once to find their inner products.
	blockBytes = 96 << 20
)

// evaluation is a pass that computes one result for some samples, without gradients.
type evaluation struct {
	*pass
	result *graph.Node
	in     *input
	pool   *sync.Pool // that it goes back to
}

func (e *evaluation) close() {
	e.in = nil
	e.pool.Put(e)
}

func (e *evaluation) width() int { return e.result.Shape().Size() }

var errOverflow = fmt.Errorf("%w: the network's output for these samples is not finite", models.ErrDiverged)

// each visits the results of the samples from first up to end, a few at a time, with a column for each sample.
func (e *evaluation) each(ctx context.Context, first, end int, visit func(first int, columns Matrix)) error {
	for batch := range slices.Chunk(indices(first, end-first), chunk) {
		if err := ctx.Err(); err != nil {
			return err
		}
		e.run(e.in, batch)
		visit(batch[0], flat.Of(e.result.Data(), e.width(), len(batch)))
	}
	return nil
}

// fill sets the rows of dst to the results of the samples from the given one on.
func (e *evaluation) fill(ctx context.Context, dst Matrix, first int) error {
	err := e.each(ctx, first, first+dst.Rows, func(from int, columns Matrix) {
		linalg.Transpose(flat.Rows(dst, from-first, columns.Cols), columns)
	})
	if err == nil && !inRange(dst.Data) {
		return errOverflow
	}
	return err
}

// innerProducts returns those of each result with each of another evaluation, or of the same one.
// It holds a block of results of so many bytes, and computes the others again for each block.
func (e *evaluation) innerProducts(ctx context.Context, other *evaluation, bytes int) (*mat.Dense, error) {
	n, block := e.in.count(), max(chunk, bytes/8/e.width()/chunk*chunk)
	products := mat.NewDense(n, other.in.count(), nil)
	var buffer []float64
	for top := 0; top < n; top += block {
		rows := flat.In(&buffer, min(block, n-top), e.width())
		if err := e.fill(ctx, rows, top); err != nil {
			return nil, err
		}
		end := other.in.count()
		if other == e {
			end = top + rows.Rows
		}
		if err := other.each(ctx, 0, end, func(first int, columns Matrix) {
			skipped := 0
			if other == e { // only the lower triangle is needed
				skipped = max(0, first-top)
			}
			out := products.Slice(top+skipped, top+rows.Rows, first, first+columns.Cols).(*mat.Dense)
			linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, flat.Rows(rows, skipped, rows.Rows-skipped), columns, 0, out.RawMatrix())
		}); err != nil {
			return nil, err
		}
	}
	if other == e {
		linalg.MirrorLower(products)
	}
	return products, nil
}

// inRange reports whether numbers are finite, and far from overflowing, as those of a training that is in control are.
func inRange(data []float64) bool { return linalg.Dot(data, data) < 1e200 }

func indices(first, count int) []int {
	list := make([]int, count)
	for i := range list {
		list[i] = first + i
	}
	return list
}
