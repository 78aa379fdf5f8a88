package stm

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/models/internal/solver"
)

const (
	mixtureRounds = 30
	// mixtureTolerance is the least gain in the mean log-likelihood for which EM goes on.
	mixtureTolerance = 1e-3
	// leastVariance keeps a component of equal features, such as blank blocks, from collapsing.
	leastVariance = 1e-6
)

// mixture is the universal manifold model: p(f) = Σₖ πₖ·N(f; μₖ, σₖ²I).
type mixture struct {
	weights, variances []float64
	means              *mat.Dense
}

// fitMixture runs EM on the rows of features, from a start that gives each to one of k components.
func fitMixture(ctx context.Context, features *mat.Dense, start []int, k int, report *solver.Report) (mixture, error) {
	shares := mat.NewDense(len(start), k, nil)
	for n, component := range start {
		shares.Set(n, component, 1)
	}
	squares := squaredLengths(features)
	m, likelihood := maximize(features, squares, shares), math.Inf(-1)
	err := report.Iterate(ctx, mixtureRounds, func() (models.Stop, error) {
		before := likelihood
		shares, likelihood = m.expect(features, squares)
		m = maximize(features, squares, shares)
		return solver.ConvergedIf(likelihood-before < mixtureTolerance), nil
	})
	return m, err
}

// expect returns each component's share of each feature, and the mean log-likelihood.
func (m mixture) expect(features *mat.Dense, squares []float64) (*mat.Dense, float64) {
	centres, peaks := squaredLengths(m.means), make([]float64, len(m.weights))
	for k, variance := range m.variances {
		peaks[k] = math.Log(m.weights[k]) - featureSize/2.0*math.Log(2*math.Pi*variance)
	}
	shares, likelihoods := linalg.Mul(features, m.means.T()), make([]float64, len(squares))
	parallel.For(len(squares), func(n int) {
		row := shares.RawRowView(n)
		for k, product := range row {
			row[k] = peaks[k] - (squares[n]-2*product+centres[k])/(2*m.variances[k])
		}
		top := slices.Max(row)
		for k, logDensity := range row {
			const vanishing = -40 // e⁻⁴⁰ is lost in a sum with 1
			if row[k] = 0; logDensity-top > vanishing {
				row[k] = math.Exp(logDensity - top)
			}
		}
		total := floats.Sum(row)
		linalg.Scale(1/total, row)
		likelihoods[n] = top + math.Log(total)
	})
	return shares, floats.Sum(likelihoods) / float64(len(squares))
}

func maximize(features *mat.Dense, squares []float64, shares *mat.Dense) mixture {
	n, k := shares.Dims()
	m := mixture{make([]float64, k), make([]float64, k), linalg.Mul(shares.T(), features)}
	for i, square := range squares {
		linalg.Axpy(1, shares.RawRowView(i), m.weights)
		linalg.Axpy(square, shares.RawRowView(i), m.variances)
	}
	for c, mass := range m.weights {
		mass = max(mass, 1e-15) // a component can be empty if features repeat
		mean := m.means.RawRowView(c)
		linalg.Scale(1/mass, mean)
		m.variances[c] = (m.variances[c]/mass-linalg.Dot(mean, mean))/featureSize + leastVariance
		m.weights[c] = mass / float64(n)
	}
	return m
}

func squaredLengths(a *mat.Dense) []float64 {
	squares := make([]float64, a.RawMatrix().Rows)
	for i := range squares {
		squares[i] = linalg.Dot(a.RawRowView(i), a.RawRowView(i))
	}
	return squares
}
