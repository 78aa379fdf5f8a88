package solver

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
)

// Objective evaluates a function of a projection w.
type Objective func(ctx context.Context, w *mat.Dense) (float64, Gradient, error)

// Gradient computes the Euclidean gradient at the w where an [Objective] was evaluated.
type Gradient func() (*mat.Dense, error)

// Geometry says which matrices a descent moves among.
type Geometry int

const (
	// Euclidean allows every matrix.
	Euclidean Geometry = iota
	// Grassmann keeps the columns orthonormal, for objectives that depend only on their span.
	Grassmann
)

// Minimize lowers f from the start w, by at most limit steps of Polak-Ribière conjugate
// gradients with Armijo's backtracking.
func Minimize(ctx context.Context, f Objective, geometry Geometry, w *mat.Dense, limit int) (*mat.Dense, Report, error) {
	d := descent{f: f, geometry: geometry, w: w, length: 1}
	var report Report
	var err error
	if d.value, d.gradientAt, err = f(ctx, w); err != nil {
		return nil, report, err
	}
	if err := report.Iterate(ctx, limit, func() (models.Stop, error) { return d.step(ctx) }); err != nil {
		return nil, report, err
	}
	return d.w, report, nil
}

type descent struct {
	f        Objective
	geometry Geometry

	w          *mat.Dense
	value      float64
	gradientAt Gradient

	// Of the previous step.
	gradient, direction *mat.Dense
	length              float64
}

func (d *descent) step(ctx context.Context) (models.Stop, error) {
	const (
		flat       = 1e-8
		sufficient = 1e-4
		halvings   = 30
	)
	gradient, err := d.gradientAt()
	if err != nil {
		return Continue, err
	}
	gradient = d.tangent(gradient)
	if math.Sqrt(inner(gradient, gradient)) <= flat*max(1, math.Abs(d.value)) {
		return models.Converged, nil
	}
	d.turn(gradient)
	norm := math.Sqrt(inner(d.direction, d.direction))
	slope := inner(gradient, d.direction) / norm
	for range halvings {
		next := d.move(d.length / norm)
		value, gradientAt, err := d.f(ctx, next)
		if err != nil {
			return Continue, err
		}
		if value < d.value+sufficient*d.length*slope {
			d.w, d.value, d.gradientAt = next, value, gradientAt
			d.length = min(2*d.length, 1)
			return Continue, nil
		}
		d.length /= 2
	}
	return models.Stalled, nil
}

// turn sets the direction from the new gradient, restarting if the conjugate one leads uphill.
func (d *descent) turn(gradient *mat.Dense) {
	direction := new(mat.Dense)
	direction.Scale(-1, gradient)
	if d.direction != nil {
		beta := (inner(gradient, gradient) - inner(gradient, d.gradient)) / inner(d.gradient, d.gradient)
		conjugate := d.tangent(d.direction)
		conjugate.Scale(max(0, beta), conjugate)
		conjugate.Sub(conjugate, gradient)
		if inner(conjugate, gradient) < 0 {
			direction = conjugate
		}
	}
	d.gradient, d.direction = gradient, direction
}

// tangent returns a copy of g without the part that would leave the geometry.
func (d *descent) tangent(g *mat.Dense) *mat.Dense {
	t := mat.DenseCopyOf(g)
	if d.geometry == Grassmann {
		t.Sub(t, linalg.Mul(d.w, linalg.Mul(d.w.T(), g)))
	}
	return t
}

func (d *descent) move(size float64) *mat.Dense {
	next := mat.DenseCopyOf(d.w)
	linalg.Axpy(size, d.direction.RawMatrix().Data, next.RawMatrix().Data)
	if d.geometry == Grassmann {
		next, _ = linalg.QR(next)
	}
	return next
}

func inner(a, b *mat.Dense) float64 { return linalg.Dot(a.RawMatrix().Data, b.RawMatrix().Data) }
