package sgd

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
)

const (
	// Chunk is the number of samples that a predictor encodes at once.
	Chunk = 32
	// matchBytes bounds each of the two blocks of features that Match holds.
	matchBytes = 96 << 20
)

// Predictor is a trained network. It is safe for concurrent use if Open is.
type Predictor struct {
	// Head is the features × classes linear layer.
	Head Matrix
	// Open checks samples and returns their encoder, and a function to call when done with it.
	Open func(ctx context.Context, samples models.Samples) (encoder Encoder, release func(), err error)
}

var errOverflow = fmt.Errorf("%w: the network's output for these samples is not finite", models.ErrDiverged)

// Predict returns the class with the largest logit for each sample.
func (p Predictor) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	encoder, release, err := p.Open(ctx, samples)
	if err != nil {
		return nil, err
	}
	defer release()
	h := &head{weights: Weights{Matrix: p.Head}}
	labels := make([]int, samples.Len())
	for batch := range slices.Chunk(indices(0, len(labels)), Chunk) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !h.forward(encoder.Encode(batch)) {
			return nil, errOverflow
		}
		for s, index := range batch {
			labels[index] = h.best(s)
		}
	}
	return labels, nil
}

// Embed returns the input of the linear layer, a row for each sample.
func (p Predictor) Embed(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	encoder, release, err := p.Open(ctx, samples)
	if err != nil {
		return nil, err
	}
	defer release()
	rows := Resize(new(Matrix), samples.Len(), p.Head.Rows)
	if err := embed(ctx, encoder, rows, 0); err != nil {
		return nil, err
	}
	return Dense(rows), nil
}

// Match returns the cosines between the samples' embeddings. An embedding of zeros has cosine 0.
func (p Predictor) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	return p.match(ctx, samples, max(Chunk, matchBytes/8/p.Head.Rows/Chunk*Chunk))
}

// match holds the embeddings of two blocks of samples at a time, and encodes again rather than keep more.
func (p Predictor) match(ctx context.Context, samples models.Samples, block int) (*mat.Dense, error) {
	encoder, release, err := p.Open(ctx, samples)
	if err != nil {
		return nil, err
	}
	defer release()
	n := samples.Len()
	cosines := mat.NewDense(n, n, nil)
	var left, right Matrix
	for top := 0; top < n; top += block {
		if err := embedUnit(ctx, encoder, Resize(&left, min(block, n-top), p.Head.Rows), top); err != nil {
			return nil, err
		}
		for side := 0; side <= top; side += block {
			other := left
			if side < top {
				other = Resize(&right, block, p.Head.Rows)
				if err := embedUnit(ctx, encoder, other, side); err != nil {
					return nil, err
				}
			}
			out := cosines.Slice(top, top+left.Rows, side, side+other.Rows).(*mat.Dense)
			linalg.Gemm(blas.NoTrans, blas.Trans, 1, left, other, 0, out.RawMatrix())
		}
	}
	linalg.MirrorLower(cosines)
	return cosines, nil
}

// embed fills the rows of dst with the features of the samples from the given one on.
func embed(ctx context.Context, encoder Encoder, dst Matrix, first int) error {
	const tile = 64 // features transposed at a time, to stay in the cache
	for batch := range slices.Chunk(indices(first, dst.Rows), Chunk) {
		if err := ctx.Err(); err != nil {
			return err
		}
		features := encoder.Encode(batch)
		if !linalg.Finite(Dense(features)) {
			return errOverflow
		}
		for top := 0; top < dst.Cols; top += tile {
			for s, index := range batch {
				row := Rows(dst, index-first, 1).Data
				for f := top; f < min(top+tile, dst.Cols); f++ {
					row[f] = features.Data[f*features.Cols+s]
				}
			}
		}
	}
	return nil
}

func embedUnit(ctx context.Context, encoder Encoder, dst Matrix, first int) error {
	if err := embed(ctx, encoder, dst, first); err != nil {
		return err
	}
	for row := range slices.Chunk(dst.Data, dst.Cols) {
		if square := linalg.Dot(row, row); square > 0 {
			linalg.Scale(1/math.Sqrt(square), row)
		}
	}
	return nil
}

func indices(first, count int) []int {
	list := make([]int, count)
	for i := range list {
		list[i] = first + i
	}
	return list
}
