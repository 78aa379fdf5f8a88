package spdml

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models/internal/solver"
)

// point is a positive definite matrix with what every pair needs of it.
type point struct {
	matrix *mat.Dense
	// whitener is L⁻¹ for the Cholesky factor L.
	whitener *mat.Dense
	logDet   float64
}

func newPoint(a *mat.Dense) (point, error) {
	l, err := linalg.Cholesky(a)
	if err != nil {
		return point{}, err
	}
	return point{a, linalg.SolveLower(l, linalg.Identity(l.RawMatrix().Rows)), logDet(l)}, nil
}

// logDet returns the log-determinant of l·lᵀ. The determinant itself can underflow.
func logDet(l *mat.Dense) (sum float64) {
	for i := range l.RawMatrix().Rows {
		sum += 2 * math.Log(l.At(i, i))
	}
	return sum
}

// divergence is a symmetric function of two points, with its derivative by the first.
type divergence struct {
	value      func(a, b point) (float64, error)
	derivative func(a, b point) (*mat.Dense, error)
}

var divergences = map[string]divergence{"stein": {stein, steinDerivative}, "airm": {airm, airmDerivative}}

// stein is log det((A + B)/2) − ½·log det(AB).
func stein(a, b point) (float64, error) {
	l, err := linalg.Cholesky(midpoint(a, b))
	if err != nil {
		return 0, err
	}
	return logDet(l) - (a.logDet+b.logDet)/2, nil
}

func steinDerivative(a, b point) (*mat.Dense, error) {
	middle, err := newPoint(midpoint(a, b))
	if err != nil {
		return nil, err
	}
	g := linalg.Gram(middle.whitener)
	g.Sub(g, linalg.Gram(a.whitener))
	g.Scale(0.5, g)
	return g, nil
}

func midpoint(a, b point) *mat.Dense {
	n, _ := a.matrix.Dims()
	middle := floats.AddTo(make([]float64, n*n), a.matrix.RawMatrix().Data, b.matrix.RawMatrix().Data)
	linalg.Scale(0.5, middle)
	return mat.NewDense(n, n, middle)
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
