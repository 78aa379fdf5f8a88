package amc

import "math"

type vector [3]float64

func (v vector) scaled(factor float64) vector {
	return vector{v[0] * factor, v[1] * factor, v[2] * factor}
}

// rotation holds the columns of a 3×3 matrix that acts on column vectors.
type rotation [3]vector

var identity = rotation{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}

const circleSteps = 256

// circle holds the sine and cosine of each step.
var circle = func() (table [circleSteps][2]float64) {
	for i := range table {
		table[i][0], table[i][1] = math.Sincos(2 * math.Pi * float64(i) / circleSteps)
	}
	return table
}()

// sincos is [math.Sincos] to the rounding of the angle, without the branches that the angles of
// a skeleton mispredict. It turns from the nearest step of the circle by a Taylor series.
func sincos(radians float64) (sin, cos float64) {
	steps := radians * (circleSteps / (2 * math.Pi))
	nearest := math.RoundToEven(steps)
	x := (steps - nearest) * (2 * math.Pi / circleSteps)
	xx := x * x
	s, c := x+x*xx*(-1.0/6+xx*(1.0/120)), 1+xx*(-1.0/2+xx*(1.0/24-xx*(1.0/720)))
	from := &circle[int64(nearest)&(circleSteps-1)]
	return from[0]*c + from[1]*s, from[1]*c - from[0]*s
}

// turn multiplies r on the right by a rotation about a coordinate axis.
func (r *rotation) turn(axis int, radians float64) {
	sin, cos := sincos(radians)
	u, v := &r[(axis+1)%3], &r[(axis+2)%3]
	u[0], v[0] = cos*u[0]+sin*v[0], cos*v[0]-sin*u[0]
	u[1], v[1] = cos*u[1]+sin*v[1], cos*v[1]-sin*u[1]
	u[2], v[2] = cos*u[2]+sin*v[2], cos*v[2]-sin*u[2]
}

// apply sets dst, which must not be v, to r·v.
func (r *rotation) apply(dst, v *vector) {
	x, y, z := v[0], v[1], v[2]
	dst[0] = r[0][0]*x + r[1][0]*y + r[2][0]*z
	dst[1] = r[0][1]*x + r[1][1]*y + r[2][1]*z
	dst[2] = r[0][2]*x + r[1][2]*y + r[2][2]*z
}

// setProduct sets r, which must be neither a nor b, to a·b.
func (r *rotation) setProduct(a, b *rotation) {
	a.apply(&r[0], &b[0])
	a.apply(&r[1], &b[1])
	a.apply(&r[2], &b[2])
}

func (r *rotation) inverse() *rotation {
	return &rotation{{r[0][0], r[1][0], r[2][0]}, {r[0][1], r[1][1], r[2][1]}, {r[0][2], r[1][2], r[2][2]}}
}
