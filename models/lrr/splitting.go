package lrr

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/models/internal/solver"
)

const (
	splittingTolerance  = 1e-6
	splittingIterations = 1000
)

// splitting minimises the objective of [LRR]. With XᵀX = V·diag(σ)·Vᵀ the minimum has Z = V·Wᵀ,
// so the task is to split the n×r matrix V into W + R at the least cost
//
//	‖W‖_* + α·Σᵢ √(Σⱼ σⱼ·Rᵢⱼ²).
//
// Either term alone is easy to minimise, so the method of multipliers alternates between two
// exact steps. Unlike the usual three, they are sure to converge, whatever the scales of the features.
type splitting struct {
	v         *mat.Dense
	sigma     []float64 // relative to the largest, for which alpha makes up
	alpha, mu float64

	kept, rest *mat.Dense // W and R
	rank       int        // of W
	multiplier *mat.Dense // divided by μ
	target     *mat.Dense // what a step would choose if it cost nothing
}

func newSplitting(s spectrum, alpha float64) *splitting {
	n, r := s.vectors.Dims()
	zeros := func() *mat.Dense { return mat.NewDense(n, r, nil) }
	return &splitting{
		v: s.vectors, sigma: s.relative(), alpha: alpha * math.Sqrt(s.values[0]), mu: 2,
		kept: zeros(), rest: zeros(), multiplier: zeros(), target: zeros(),
	}
}

func (s *splitting) step(ctx context.Context) (models.Stop, error) {
	if err := s.updateKept(ctx); err != nil {
		return solver.Continue, err
	}
	gap, moved := s.updateRest()
	pull := s.mu * moved

	// A penalty that keeps the two residuals of one size converges fastest.
	const imbalance = 5
	if gap > imbalance*pull {
		s.scalePenalty(2)
	} else if pull > imbalance*gap {
		s.scalePenalty(0.5)
	}
	return solver.ConvergedIf(max(gap, pull) < splittingTolerance), nil
}

func (s *splitting) scalePenalty(factor float64) {
	s.mu *= factor
	linalg.Scale(1/factor, s.multiplier.RawMatrix().Data)
}

// updateKept takes 1/μ off each singular value of its target.
func (s *splitting) updateKept(ctx context.Context) error {
	target := floats.SubTo(s.target.RawMatrix().Data, s.v.RawMatrix().Data, s.rest.RawMatrix().Data)
	linalg.Axpy(1, s.multiplier.RawMatrix().Data, target)
	squares, vectors, err := linalg.LeadingContext(ctx, linalg.Gram(s.target), len(s.sigma))
	if err != nil {
		return err
	}
	var shares []float64
	for _, square := range squares {
		if size := s.mu * math.Sqrt(square); size > 1 {
			shares = append(shares, 1-1/size)
		}
	}
	if s.rank = len(shares); s.rank == 0 {
		s.kept.Zero()
		return nil
	}
	directions := vectors.Slice(0, len(s.sigma), 0, s.rank).(*mat.Dense)
	along := linalg.Mul(s.target, directions)
	solver.ScaleColumns(along, shares)
	linalg.Gemm(blas.NoTrans, blas.Trans, 1, along.RawMatrix(), directions.RawMatrix(), 0, s.kept.RawMatrix())
	return nil
}

// updateRest shrinks each sample's error, and adds V − W − R to the multiplier.
// It returns the sizes of that difference and of the change in R, relative to V.
func (s *splitting) updateRest() (gap, moved float64) {
	n, r := s.v.Dims()
	gaps, moves := make([]float64, n), make([]float64, n)
	parallel.For(n, func(i int) {
		target, rest, multiplier := s.target.RawRowView(i), s.rest.RawRowView(i), s.multiplier.RawRowView(i)
		floats.SubTo(target, s.v.RawRowView(i), s.kept.RawRowView(i))
		linalg.Axpy(1, multiplier, target)
		weight := s.alpha / s.mu
		length := shrunkLength(target, s.sigma, weight)
		var gap, moved float64
		for j, wanted := range target {
			next := wanted * length / (length + weight*s.sigma[j])
			off, change := wanted-next-multiplier[j], next-rest[j]
			gap, moved = gap+off*off, moved+change*change
			rest[j], multiplier[j] = next, wanted-next
		}
		gaps[i], moves[i] = gap, moved
	})
	for i := range n {
		gap, moved = gap+gaps[i], moved+moves[i]
	}
	return math.Sqrt(gap / float64(r)), math.Sqrt(moved / float64(r))
}

// shrunkLength returns the length e = √(Σ σⱼ·xⱼ²) of the x that minimises weight·e + ½‖x − c‖².
// Unless it is 0, it is the root of φ(e) = Σ σⱼ·cⱼ²/(e + weight·σⱼ)² = 1. Since 1/√φ is concave
// and nearly straight, Newton's method on that climbs to the root in a few steps.
func shrunkLength(c, sigma []float64, weight float64) (e float64) {
	const steps, precision = 50, 1e-12
	for range steps {
		var phi, slope float64
		for j, x := range c {
			inverse := 1 / (e + weight*sigma[j])
			term := sigma[j] * (x * inverse) * (x * inverse)
			phi, slope = phi+term, slope+term*inverse
		}
		if !(phi > 1+precision) {
			break
		}
		e += phi * (math.Sqrt(phi) - 1) / slope
	}
	return e
}
