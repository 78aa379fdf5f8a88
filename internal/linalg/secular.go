package linalg

import "math"

// parallelRoots is the fewest roots that are worth sharing among cores.
const parallelRoots = 192

// secular finds the eigenpairs of diag(poles) + ρ·zzᵀ, for distinct ascending poles and ρ > 0.
// The eigenvalues are the roots of 1/ρ + Σ zᵢ²/(poleᵢ − λ), one above each pole. A root is kept as
// its nearest pole and an offset, so that its distance from every pole is known to full precision.
type secular struct {
	poles, z, weights []float64
	origins, offsets  []float64
	rho               float64

	storage []float64
}

// solve takes the poles and z from the given entries of d and z.
func (s *secular) solve(d, z []float64, entries []int, rho float64) {
	n := len(entries)
	space := arena(resize(&s.storage, 5*n))
	s.poles, s.z, s.weights, s.origins, s.offsets = space.take(n), space.take(n), space.take(n), space.take(n), space.take(n)
	s.rho = rho
	for p, i := range entries {
		s.poles[p], s.z[p], s.weights[p] = d[i], z[i], z[i]*z[i]
	}
	if n == 1 {
		s.origins[0], s.offsets[0] = s.poles[0], rho*s.weights[0]
		return
	}
	inParallelIf(n >= parallelRoots, n, s.findRoot)
	inParallelIf(n >= parallelRoots, n, s.refitZ)
}

func (s *secular) root(j int) float64 {
	root := s.origins[j] + s.offsets[j]
	if j+1 < len(s.poles) {
		return min(root, s.poles[j+1])
	}
	return root
}

// findRoot iterates on a model of the function with two poles, which matches its value and the
// slopes of its terms on either side (Li's "middle way"), inside a shrinking bracket.
func (s *secular) findRoot(j int) {
	const maxSteps = 200
	n := len(s.poles)
	outer := j == n-1
	split := min(j+1, n-1) // the model's poles are split−1 and split
	origin, low, high := s.poles[j], 0.0, 2*s.rho
	if !outer {
		high = s.poles[j+1] - origin
	}
	offset := high / 2
	for step := range maxSteps {
		below, belowSlope := poleSums(s.poles[:split], s.weights[:split], origin, offset)
		above, aboveSlope := poleSums(s.poles[split:], s.weights[split:], origin, offset)
		value := 1/s.rho + below + above
		if math.Abs(value) <= 2*epsilon*(1/s.rho+math.Abs(below)+math.Abs(above)) {
			break
		}
		switch {
		case value > 0:
			high = offset
		case step == 0 && !outer: // the upper pole is the nearer
			origin, offset = s.poles[j+1], -offset
			low, high = offset, 0
		default:
			low = offset
		}
		p, q := s.poles[split-1]-origin, s.poles[split]-origin
		next := modelRoot(p, q, offset, value, belowSlope, aboveSlope, outer)
		if math.Abs(next-offset) <= 2*epsilon*math.Abs(offset) {
			break
		}
		if !(low < next && next < high) {
			next = (low + high) / 2
		}
		if next == low || next == high {
			break
		}
		offset = next
	}
	s.origins[j], s.offsets[j] = origin, offset
}

// modelRoot solves c + u/(p − x) + v/(q − x) = 0, where one of p < q is 0, for the root between
// them or the outer one. The model has the given value, and its terms the given slopes, at x = at.
func modelRoot(p, q, at, value, slopeP, slopeQ float64, outer bool) float64 {
	toP, toQ := p-at, q-at
	c, u, v := value-toP*slopeP-toQ*slopeQ, toP*toP*slopeP, toQ*toQ*slopeQ
	a, b := c*(p+q)+u+v, u*q+v*p // cx² − ax + b = 0
	radical := math.Sqrt(math.Abs(a*a - 4*b*c))
	if !outer {
		radical = -radical
	}
	if (a >= 0) == outer {
		return (a + radical) / (2 * c)
	}
	return 2 * b / (a - radical)
}

// refitZ replaces zᵢ by the value, up to a common factor, for which the computed roots are exact.
// That keeps the vectors orthogonal however close the roots are (Gu and Eisenstat).
func (s *secular) refitZ(i int) {
	pole := s.poles[i]
	origins, offsets := s.origins[:len(s.poles)], s.offsets[:len(s.poles)]
	product := 1.0
	for j, other := range s.poles {
		apart := pole - other
		if j == i {
			apart = 1
		}
		product *= (pole - origins[j] - offsets[j]) / apart
	}
	s.z[i] = math.Copysign(math.Sqrt(math.Abs(product)), s.z[i])
}

// vector writes entry i of the j-th eigenvector to out[slots[i]].
func (s *secular) vector(j int, slots []int, out []float64) {
	origin, offset := s.origins[j], s.offsets[j]
	for i, pole := range s.poles {
		out[slots[i]] = s.z[i] / (pole - origin - offset)
	}
	scale(1/norm(out), out)
}
