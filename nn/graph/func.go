package graph

import "math"

// Func is a function of one number, for [Node.Entrywise] and [Node.Spectral].
type Func struct {
	// At returns f(x).
	At func(x float64) float64
	// Slope returns (f(a) − f(b))/(a − b), or f′(a) if a = b. It must be accurate where a and b
	// nearly tie, which that quotient is not. [Smooth] derives it from f′.
	Slope func(a, b float64) float64
}

// Log is the natural logarithm.
var Log = Func{math.Log, func(a, b float64) float64 {
	a, b = min(a, b), max(a, b)
	switch {
	case a == b:
		return 1 / b
	case a < b/2:
		return math.Log(a/b) / (a - b)
	}
	return math.Log1p((a-b)/b) / (a - b)
}}

// Exp is the exponential.
var Exp = Func{math.Exp, func(a, b float64) float64 {
	a, b = min(a, b), max(a, b)
	if a == b {
		return math.Exp(b)
	}
	return math.Exp(b) * math.Expm1(a-b) / (a - b)
}}

// Power returns x ↦ xᵖ.
func Power(p float64) Func {
	return Func{func(x float64) float64 { return math.Pow(x, p) }, func(a, b float64) float64 { return powerSlope(a, b, p) }}
}

func powerSlope(a, b, p float64) float64 {
	switch {
	case a == b:
		return p * math.Pow(b, p-1)
	case math.Abs(a-b) > math.Abs(b)/2:
		return (math.Pow(a, p) - math.Pow(b, p)) / (a - b)
	}
	return math.Pow(b, p) * math.Expm1(p*math.Log1p((a-b)/b)) / (a - b)
}

// Clamp returns the function that holds a number within bounds, which may be infinite.
func Clamp(low, high float64) Func {
	at := func(x float64) float64 { return min(max(x, low), high) }
	return Func{at, func(a, b float64) float64 {
		switch {
		case a != b:
			return (at(a) - at(b)) / (a - b)
		case low < a && a < high:
			return 1
		}
		return 0
	}}
}

// Smooth returns the function f with the given derivative. It suits a function that changes over
// distances of 1 or more, and is then accurate to about 1e-10 in its slopes.
func Smooth(f, derivative func(float64) float64) Func {
	return Func{f, func(a, b float64) float64 {
		switch {
		case a == b:
			return derivative(a)
		case math.Abs(a-b) <= 1e-5*(1+max(math.Abs(a), math.Abs(b))):
			return (derivative(a) + derivative(b)) / 2
		}
		return (f(a) - f(b)) / (a - b)
	}}
}

// Then returns x ↦ g(f(x)).
func (f Func) Then(g Func) Func {
	return Func{
		func(x float64) float64 { return g.At(f.At(x)) },
		func(a, b float64) float64 { return g.Slope(f.At(a), f.At(b)) * f.Slope(a, b) },
	}
}
