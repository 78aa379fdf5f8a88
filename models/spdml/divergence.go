package spdml

import (
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models/internal/solver"
)

// point is a positive definite matrix with what every pair needs of it.
type point struct {
	matrix, whitener, inverse *mat.Dense
	logDet                    float64
}

func newPoint(a *mat.Dense) (point, error) {
	whitener, err := whiten(a)
	if err != nil {
		return point{}, err
	}
	logDet, err := midpointLogDet(a, a)
	return point{a, whitener, linalg.Gram(whitener), logDet}, err
}

// whiten returns L⁻¹ for the Cholesky factor L of a.
func whiten(a *mat.Dense) (*mat.Dense, error) {
	l, err := linalg.Cholesky(a)
	if err != nil {
		return nil, err
	}
	return linalg.SolveLower(l, linalg.Identity(l.RawMatrix().Rows)), nil
}

// divergence is a symmetric function of two points, with its derivative by the first.
type divergence struct {
	value      func(a, b point) (float64, error)
	derivative func(a, b point) (*mat.Dense, error)
}

var divergences = map[string]divergence{"stein": {stein, steinDerivative}, "airm": {airm, airmDerivative}}

// stein is log det((A + B)/2) − ½·log det(AB).
func stein(a, b point) (float64, error) {
	middle, err := midpointLogDet(a.matrix, b.matrix)
	return middle - (a.logDet+b.logDet)/2, err
}

var workspaces = sync.Pool{New: func() any { return new([]float64) }}

// midpointLogDet returns log det((a + b)/2); the determinant itself can underflow. It runs for every
// pair of samples, so it eliminates in place, a whole row at a time, and keeps only the pivots.
func midpointLogDet(a, b *mat.Dense) (sum float64, err error) {
	n, _ := a.Dims()
	space := workspaces.Get().(*[]float64)
	defer workspaces.Put(space)
	*space = slices.Grow((*space)[:0], n*n)[:n*n]
	m := floats.AddTo(*space, a.RawMatrix().Data, b.RawMatrix().Data)
	for k := range n {
		pivotRow := m[k*n : (k+1)*n]
		if !(pivotRow[k] > 0) {
			return 0, linalg.ErrNotPositiveDefinite
		}
		sum += math.Log(pivotRow[k] / 2)
		inverse := -1 / pivotRow[k]
		for i := k + 1; i < n; i++ {
			factor, source := inverse*pivotRow[i], pivotRow[i:]
			row := m[i*n+i:][:len(source)]
			for j, x := range source {
				row[j] += factor * x
			}
		}
	}
	return sum, nil
}

// steinDerivative is (A + B)⁻¹ − ½A⁻¹.
func steinDerivative(a, b point) (*mat.Dense, error) {
	sum := new(mat.Dense)
	sum.Add(a.matrix, b.matrix)
	whitener, err := whiten(sum)
	if err != nil {
		return nil, err
	}
	g := linalg.Gram(whitener)
	linalg.Axpy(-0.5, a.inverse.RawMatrix().Data, g.RawMatrix().Data)
	return g, nil
}

// airm is the sum of the squared logarithms of the eigenvalues of A⁻¹B.
func airm(a, b point) (float64, error) {
	logs, _, err := relativeLogs(a, b)
	return linalg.Dot(logs, logs), err
}

func airmDerivative(a, b point) (*mat.Dense, error) {
	logs, vectors, err := relativeLogs(a, b)
	if err != nil {
		return nil, err
	}
	v := linalg.Mul(a.whitener.T(), vectors)
	scaled := mat.DenseCopyOf(v)
	linalg.Scale(-2, logs)
	solver.ScaleColumns(scaled, logs)
	return linalg.Mul(scaled, v.T()), nil
}

// relativeLogs decomposes the logarithm of B as seen from A, that is, of L⁻¹BL⁻ᵀ.
func relativeLogs(a, b point) (logs []float64, vectors *mat.Dense, err error) {
	relative := linalg.Mul(linalg.Mul(a.whitener, b.matrix), a.whitener.T())
	linalg.Symmetrize(relative)
	logs, vectors, err = linalg.Eigen(relative)
	for i, value := range logs {
		if value <= 0 {
			return nil, nil, errors.New("ridge: two covariances are too near singular to compare; raise it")
		}
		logs[i] = math.Log(value)
	}
	return logs, vectors, err
}

// closeness is the negative Stein divergence between a point of a and a point of b.
func closeness(a, b []point) func(i, j int) (float64, error) {
	return func(i, j int) (float64, error) {
		value, err := stein(a[i], b[j])
		return -value, err
	}
}
