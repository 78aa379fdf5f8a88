package stm

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models/internal/solver"
)

const expressionletSize = featureSize * (featureSize + 1) / 2

// aligner gives every clip one group of blocks for each component of the mixture, in the same order.
type aligner struct {
	grid
	means *mat.Dense
	group int
	ridge float64
}

// expressionlets returns a row for each clip and component, a clip after another: the packed
// logarithm of the covariance of that group.
func (a aligner) expressionlets(ctx context.Context, clips []*mat.Dense) (*mat.Dense, error) {
	components, _ := a.means.Dims()
	all := mat.NewDense(len(clips)*components, expressionletSize, nil)
	var spaces parallel.Scratch[[]float64]
	return all, parallel.ForErr(ctx, len(clips), func(i int) error {
		space := spaces.Get()
		defer spaces.Put(space)
		size := length(clips[i]) * a.blocks() * featureSize
		*space = slices.Grow((*space)[:0], size)[:size]
		features := mat.NewDense(size/featureSize, featureSize, *space)
		for k, members := range a.groups(features, clips[i]) {
			c := covariance(features, members)
			if err := solver.PackLogarithm(all.RawRowView(i*components+k), c, a.ridge*mat.Trace(c)); err != nil {
				return err
			}
		}
		return nil
	})
}

// groups fills features with those of a clip, and finds the ones that fit each component best.
// A component is spherical, so they are the nearest to its mean.
func (a aligner) groups(features, clip *mat.Dense) []nearest {
	centres := squaredLengths(a.means)
	groups := make([]nearest, len(centres))
	for t := range length(clip) {
		first := t * a.blocks()
		frame := features.Slice(first, first+a.blocks(), 0, featureSize).(*mat.Dense)
		a.describe(frame.RawMatrix().Data, clip, t)
		squares, products := squaredLengths(frame), linalg.Mul(a.means, frame.T())
		for k, centre := range centres {
			bound := groups[k].bound(a.group)
			for b, product := range products.RawRowView(k) {
				if distance := squares[b] - 2*product + centre; distance < bound {
					groups[k].add(member{first + b, distance}, a.group)
					bound = groups[k].bound(a.group)
				}
			}
		}
	}
	return groups
}

// nearest lists features by rising distance, the earlier first among equals.
type nearest []member

type member struct {
	row      int
	distance float64
}

// bound returns the distance below which a feature enters a list of the given size.
func (n nearest) bound(size int) float64 {
	if len(n) < size {
		return math.Inf(1)
	}
	return n[size-1].distance
}

func (n *nearest) add(m member, size int) {
	kept := (*n)[:min(len(*n), size-1)]
	*n = slices.Insert(kept, sort.Search(len(kept), func(i int) bool { return kept[i].distance > m.distance }), m)
}

func covariance(features *mat.Dense, members nearest) *mat.Dense {
	rows := mat.NewDense(len(members), featureSize, nil)
	for i, m := range members {
		rows.SetRow(i, features.RawRowView(m.row))
	}
	subtract(rows, meanRow(rows))
	c := linalg.Gram(rows)
	linalg.Scale(1/float64(max(len(members)-1, 1)), c.RawMatrix().Data)
	return c
}

func meanRow(a *mat.Dense) []float64 {
	rows, cols := a.Dims()
	mean := make([]float64, cols)
	for i := range rows {
		linalg.Axpy(1/float64(rows), a.RawRowView(i), mean)
	}
	return mean
}

// subtract takes a vector from each row.
func subtract(a *mat.Dense, vector []float64) {
	for i := range a.RawMatrix().Rows {
		linalg.Axpy(-1, vector, a.RawRowView(i))
	}
}
