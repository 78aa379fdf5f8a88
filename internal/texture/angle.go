package texture

import "math"

const slopeSteps = 64

// slopeTurns holds the angles of the slopes 0, 1/64, … 1.
var slopeTurns = func() (angles [slopeSteps + 1]float64) {
	for i := range angles {
		angles[i] = math.Atan(float64(i)/slopeSteps) / (2 * math.Pi)
	}
	return angles
}()

// octants turn an angle from the nearer axis into one from the x axis. They are indexed by three
// bits: whether y is negative, whether x is, and whether y is the longer.
var octants = [8]struct{ start, sign float64 }{
	{0, 1}, {0.25, -1}, {0.5, -1}, {0.25, 1}, {1, -1}, {0.75, 1}, {0.5, 1}, {0.75, -1},
}

// turns returns the direction of a finite vector other than zero, from 0 to 1. It agrees with
// math.Atan2 to rounding. That function's branches, which no processor can predict on a picture's
// gradients, would take most of a HOG's time.
func turns(x, y float64) float64 {
	const signBit = 1 << 63
	xBits, yBits := math.Float64bits(x), math.Float64bits(y)
	xSize, ySize := xBits&^signBit, yBits&^signBit // the bits of positive numbers have their order
	octant := octants[yBits>>63<<2|xBits>>63<<1|(xSize-ySize)>>63]
	slope := math.Float64frombits(min(xSize, ySize)) / math.Float64frombits(max(xSize, ySize))
	step := int(slope*slopeSteps + 0.5)
	near := float64(step) / slopeSteps
	rest := (slope - near) / (1 + slope*near) // the tangent of the angle from that step, at most 1/128
	square := rest * rest
	angle := slopeTurns[step] + rest*(1-square*(1.0/3-square*(1.0/5)))*(1/(2*math.Pi))
	return octant.start + octant.sign*angle
}
