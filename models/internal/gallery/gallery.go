// Package gallery searches labelled samples for those most like a query, a block of
// queries at a time, so that memory does not grow with the square of their number.
package gallery

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
)

const blockEntries = 1 << 23

// Similarity returns a row for each query in [lo, hi) and a column for each sample of
// the gallery. Larger is more alike.
type Similarity func(lo, hi int) (*mat.Dense, error)

// Memory returns the bytes that a search among n samples holds at once.
func Memory(n int) int64 {
	return 8 * min(blockEntries, int64(n)*int64(n))
}

// Scan calls visit, concurrently, with each query's similarities to a gallery of the given size.
func Scan(ctx context.Context, queries, size int, similarity Similarity, visit func(query int, row []float64) error) error {
	step := max(1, blockEntries/size)
	for lo := 0; lo < queries; lo += step {
		hi := min(lo+step, queries)
		block, err := similarity(lo, hi)
		if err != nil {
			return err
		}
		if err := parallel.ForErr(ctx, hi-lo, func(i int) error { return visit(lo+i, block.RawRowView(i)) }); err != nil {
			return err
		}
	}
	return nil
}

// Nearest gives each query the label of its most similar sample, the first of them on a tie.
func Nearest(ctx context.Context, queries int, labels []int, similarity Similarity) ([]int, error) {
	predicted := make([]int, queries)
	err := Scan(ctx, queries, len(labels), similarity, func(query int, row []float64) error {
		predicted[query] = labels[floats.MaxIdx(row)]
		return nil
	})
	if err != nil {
		return nil, err
	}
	return predicted, nil
}

// Neighbours lists the other samples that are most like one sample, the nearest first.
type Neighbours struct {
	// Within are of the sample's class, and Between are of other classes.
	Within, Between []int
}

// ClassNeighbours finds, for each sample of the gallery, up to the given numbers of
// neighbours within its class and outside it.
func ClassNeighbours(ctx context.Context, labels []int, within, between int, similarity Similarity) ([]Neighbours, error) {
	found := make([]Neighbours, len(labels))
	err := Scan(ctx, len(labels), len(labels), similarity, func(i int, row []float64) error {
		found[i].Within = Top(row, within, func(j int) bool { return j != i && labels[j] == labels[i] })
		found[i].Between = Top(row, between, func(j int) bool { return labels[j] != labels[i] })
		return nil
	})
	return found, err
}

// Top returns the indices of the k largest eligible scores, in descending order of score,
// and in ascending order of index among equals.
func Top(scores []float64, k int, eligible func(index int) bool) []int {
	k = min(k, len(scores))
	if k == 0 {
		return nil
	}
	top := make([]int, 0, k)
	for j, score := range scores {
		if len(top) == k && score <= scores[top[k-1]] || !eligible(j) {
			continue
		}
		top = top[:min(len(top), k-1)]
		at := len(top)
		for at > 0 && scores[top[at-1]] < score {
			at--
		}
		top = slices.Insert(top, at, j)
	}
	return top
}

// Members lists the samples of each class that has any.
func Members(labels []int, classes int) [][]int {
	members := make([][]int, classes)
	for i, label := range labels {
		members[label] = append(members[label], i)
	}
	return slices.DeleteFunc(members, func(class []int) bool { return class == nil })
}

// Pairwise returns the n×n matrix of a symmetric similarity, calling it concurrently and once for each pair.
func Pairwise(ctx context.Context, n int, similarity func(i, j int) (float64, error)) (*mat.Dense, error) {
	all := mat.NewDense(n, n, nil)
	err := parallel.ForErr(ctx, n, func(i int) (err error) {
		row := all.RawRowView(i)
		for j := 0; j <= i && err == nil; j++ {
			row[j], err = similarity(i, j)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	linalg.MirrorLower(all)
	return all, nil
}

// PairByPair is the [Similarity] of a gallery whose entries have to be computed one at a time.
func PairByPair(ctx context.Context, size int, similarity func(query, j int) (float64, error)) Similarity {
	return func(lo, hi int) (*mat.Dense, error) {
		block := mat.NewDense(hi-lo, size, nil)
		return block, parallel.ForErr(ctx, hi-lo, func(i int) (err error) {
			row := block.RawRowView(i)
			for j := 0; j < size && err == nil; j++ {
				row[j], err = similarity(lo+i, j)
			}
			return err
		})
	}
}

// Join makes the relation symmetric: it lists, in ascending order, each sample's
// neighbours and those whose neighbour it is.
func Join(found []Neighbours) []Neighbours {
	joined := make([]Neighbours, len(found))
	for i, own := range found {
		joined[i].Within = append(joined[i].Within, own.Within...)
		joined[i].Between = append(joined[i].Between, own.Between...)
		for _, j := range own.Within {
			joined[j].Within = append(joined[j].Within, i)
		}
		for _, j := range own.Between {
			joined[j].Between = append(joined[j].Between, i)
		}
	}
	for i, both := range joined {
		slices.Sort(both.Within)
		slices.Sort(both.Between)
		joined[i] = Neighbours{slices.Compact(both.Within), slices.Compact(both.Between)}
	}
	return joined
}

// Rows is the [Similarity] that is already in a matrix.
func Rows(all *mat.Dense) Similarity {
	return func(lo, hi int) (*mat.Dense, error) {
		return all.Slice(lo, hi, 0, all.RawMatrix().Cols).(*mat.Dense), nil
	}
}
