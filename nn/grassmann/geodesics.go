package grassmann

import (
	"math"

	"repro/nn/graph"
)

// seriesRange is how near to their removable singularities the functions below switch to a series.
const seriesRange = 1e-3

// angleOverSine maps cos θ to θ/sin θ.
var angleOverSine = graph.Smooth(angleRatio, func(c float64) float64 {
	if z := 1 - c; z < seriesRange {
		return -(1.0/3 + z*(4.0/15+z*(6.0/35+z*32.0/315)))
	}
	return (c*angleRatio(c) - 1) / ((1 - c) * (1 + c))
})

func angleRatio(c float64) float64 {
	if z := 1 - c; z < seriesRange {
		return 1 + z*(1.0/3+z*(2.0/15+z*(2.0/35+z*8.0/315)))
	}
	return math.Acos(c) / math.Sqrt((1-c)*(1+c))
}

// sincOfRoot maps θ² to sin θ/θ.
var sincOfRoot = graph.Smooth(sincRoot, sincRootSlope)

// cosineDropOfRoot maps θ² to (cos θ − 1)/θ².
var cosineDropOfRoot = graph.Smooth(
	func(s float64) float64 { return -sincRoot(s/4) * sincRoot(s/4) / 2 },
	func(s float64) float64 { return -sincRoot(s/4) * sincRootSlope(s/4) / 4 },
)

func sincRoot(s float64) float64 {
	if s < seriesRange {
		return 1 - s*(1.0/6-s*(1.0/120-s/5040))
	}
	return math.Sin(math.Sqrt(s)) / math.Sqrt(s)
}

func sincRootSlope(s float64) float64 {
	if s < seriesRange {
		return -1.0/6 + s*(1.0/60-s/1680)
	}
	return (math.Cos(math.Sqrt(s)) - sincRoot(s)) / (2 * s)
}

// Log returns the tangent at the orthonormal basis M that leads to the span of the orthonormal X.
// It is (X − MMᵀX)·U·(θ/sin θ)·Vᵀ, where XᵀM = U·cos θ·Vᵀ.
func Log(base, x *graph.Node) *graph.Node {
	overlap := base.T().Mul(x)
	return x.Sub(base.Mul(overlap)).Mul(overlap.T().Singular(angleOverSine))
}

// Exp follows a tangent from an orthonormal basis, and returns an orthonormal basis of where it leads.
func Exp(base, tangent *graph.Node) *graph.Node {
	squares := tangent.T().Mul(tangent)
	drop := squares.Mul(squares.Spectral(cosineDropOfRoot))
	return base.Add(base.Mul(drop)).Add(tangent.Mul(squares.Spectral(sincOfRoot))).QR()
}

// geodesic returns the subspace at the share t of the way from A to B.
func geodesic(a, b *graph.Node, t float64) *graph.Node { return Exp(a, Log(a, b).Scale(t)) }

// squaredDistance returns the sum of the squared principal angles between two orthonormal bases, for use without a gradient.
func squaredDistance(a, b *graph.Node) *graph.Node {
	overlap := a.T().Mul(b)
	angle := graph.Func{At: func(squaredCosine float64) float64 { return math.Acos(math.Sqrt(min(max(squaredCosine, 0), 1))) }}
	angles := overlap.T().Mul(overlap).Eigenvalues().Detach().Entrywise(angle)
	return angles.Dot(angles)
}
