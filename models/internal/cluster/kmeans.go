package cluster

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/internal/seed"
)

const (
	maxIterations = 1000
	unassigned    = -1
)

// KMeans puts the rows of points into k groups, numbered from 0. It returns the tightest of several
// runs of Lloyd's algorithm, each from greedy k-means++ centres. A group can be empty only if there
// are fewer than k distinct points.
func KMeans(ctx context.Context, points *mat.Dense, k, restarts int, rng *rand.Rand) ([]int, error) {
	n, _ := points.Dims()
	if err := checkGroups(k, n); err != nil {
		return nil, err
	}
	cloud := newCloud(points)
	if !linalg.Finite(cloud.lifted) {
		return nil, errors.New("k-means: a point is not finite, or too large to square")
	}
	restarts = max(restarts, 1)
	base := rng.Uint64()
	labels, costs := make([][]int, restarts), make([]float64, restarts)
	var searches parallel.Scratch[search]
	err := parallel.ForErr(ctx, restarts, func(i int) (err error) {
		s := searches.Get()
		defer searches.Put(s)
		if s.cloud == nil {
			*s = newSearch(cloud, k)
		}
		s.seedCentres(seed.Rand(seed.Derive(base, "restart", i)))
		labels[i], err = s.settle(ctx)
		costs[i] = floats.Sum(s.nearest)
		return err
	})
	if err != nil {
		return nil, err
	}
	return labels[floats.MinIdx(costs)], nil
}

// cloud holds the points in a form that turns squared distances into one matrix product:
// ‖c − x‖² = (−2c, ‖c‖², 1)·(x, 1, ‖x‖²).
type cloud struct {
	n, dim int
	points *mat.Dense // less their mean, which keeps that sum from cancelling
	lifted *mat.Dense // (x, 1, ‖x‖²) in each column
}

func newCloud(points *mat.Dense) *cloud {
	n, dim := points.Dims()
	c := &cloud{n: n, dim: dim, points: mat.DenseCopyOf(points), lifted: mat.NewDense(dim+2, n, nil)}
	mean := make([]float64, dim)
	for i := range n {
		linalg.Axpy(1/float64(n), points.RawRowView(i), mean)
	}
	column := make([]float64, 0, dim+2)
	for i := range n {
		x := c.points.RawRowView(i)
		floats.Sub(x, mean)
		c.lifted.SetCol(i, append(append(column, x...), 1, linalg.Dot(x, x)))
	}
	return c
}

// search is the workspace of one run.
type search struct {
	*cloud
	centres, candidates *mat.Dense
	probes, distances   *mat.Dense // a row for each centre that is being measured
	owners              []int      // each point's nearest centre
	nearest             []float64  // and its squared distance from it
	cumulative          []float64
	sums                *mat.Dense // of each group's points
	sizes               []int
}

func newSearch(c *cloud, k int) search {
	candidates := 2 + int(math.Log(float64(k)))
	return search{
		cloud:      c,
		centres:    mat.NewDense(k, c.dim, nil),
		candidates: mat.NewDense(candidates, c.dim, nil),
		probes:     mat.NewDense(max(k, candidates), c.dim+2, nil),
		distances:  mat.NewDense(max(k, candidates), c.n, nil),
		owners:     make([]int, c.n),
		sums:       mat.NewDense(k, c.dim, nil),
		nearest:    make([]float64, c.n),
		cumulative: make([]float64, c.n),
		sizes:      make([]int, k),
	}
}

// measure fills a row of s.distances for each of the first count centres.
func (s *search) measure(centres *mat.Dense, count int) {
	for j := range count {
		centre, probe := centres.RawRowView(j), s.probes.RawRowView(j)
		floats.ScaleTo(probe[:s.dim], -2, centre)
		probe[s.dim], probe[s.dim+1] = linalg.Dot(centre, centre), 1
	}
	top := func(m *mat.Dense) blas64.General {
		g := m.RawMatrix()
		g.Rows = count
		return g
	}
	linalg.GemmSerial(blas.NoTrans, blas.NoTrans, 1, top(s.probes), s.lifted.RawMatrix(), 0, top(s.distances))
}

// seedCentres draws a few candidates for each centre, in proportion to their squared
// distance from the earlier centres, and keeps the one that lowers the cost most.
func (s *search) seedCentres(rng *rand.Rand) {
	s.centres.SetRow(0, s.points.RawRowView(rng.IntN(s.n)))
	s.measure(s.centres, 1)
	copy(s.nearest, s.distances.RawRowView(0))
	candidates, _ := s.candidates.Dims()
	for j := 1; j < len(s.sizes); j++ {
		total := floats.CumSum(s.cumulative, s.nearest)[s.n-1]
		for c := range candidates {
			i, _ := slices.BinarySearch(s.cumulative, rng.Float64()*total)
			s.candidates.SetRow(c, s.points.RawRowView(min(i, s.n-1)))
		}
		s.measure(s.candidates, candidates)
		best, bestCost := 0, math.Inf(1)
		for c := range candidates {
			distances := s.distances.RawRowView(c)
			linalg.KeepLeast(distances, s.owners, s.nearest, 0) // the owners do not matter yet
			if cost := floats.Sum(distances); cost < bestCost {
				best, bestCost = c, cost
			}
		}
		s.centres.SetRow(j, s.candidates.RawRowView(best))
		copy(s.nearest, s.distances.RawRowView(best))
	}
}

// settle runs Lloyd's algorithm until no point moves, or rounding stops the cost from falling.
func (s *search) settle(ctx context.Context) ([]int, error) {
	s.sums.Zero()
	clear(s.sizes)
	labels := slices.Repeat([]int{unassigned}, s.n)
	previous := math.Inf(1)
	for range maxIterations {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.findNearest()
		cost := floats.Sum(s.nearest)
		if moved := s.move(labels); !moved || cost >= previous {
			break
		}
		previous = cost
		s.recentre()
	}
	return labels, nil
}

func (s *search) findNearest() {
	s.measure(s.centres, len(s.sizes))
	clear(s.owners)
	copy(s.nearest, s.distances.RawRowView(0))
	for j := 1; j < len(s.sizes); j++ {
		linalg.KeepLeast(s.nearest, s.owners, s.distances.RawRowView(j), j)
	}
}

// move gives each point to its nearest centre, and reports whether any had another.
func (s *search) move(labels []int) (moved bool) {
	for i, to := range s.owners {
		from := labels[i]
		if from == to {
			continue
		}
		x := s.points.RawRowView(i)
		if from != unassigned {
			linalg.Axpy(-1, x, s.sums.RawRowView(from))
			s.sizes[from]--
		}
		linalg.Axpy(1, x, s.sums.RawRowView(to))
		s.sizes[to]++
		labels[i], moved = to, true
	}
	return moved
}

// recentre moves each centre to the mean of its points, or if it has none to the worst-served point.
func (s *search) recentre() {
	for j, size := range s.sizes {
		if size > 0 {
			floats.ScaleTo(s.centres.RawRowView(j), 1/float64(size), s.sums.RawRowView(j))
			continue
		}
		farthest := floats.MaxIdx(s.nearest)
		s.centres.SetRow(j, s.points.RawRowView(farthest))
		s.nearest[farthest] = 0
	}
}
