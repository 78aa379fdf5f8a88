package linalg

// Moments is the arithmetic of Adam and its relatives. The assembly knows the order of its fields.
type Moments struct {
	// MeanDecay and SquareDecay are the shares of the running means that a step keeps.
	MeanDecay, SquareDecay float64
	// The direction is Scale·mean/(√(Unbias·square) + Floor).
	Scale, Unbias, Floor float64
	// Least is the size below which a running mean becomes 0, before it turns subnormal and slow.
	Least float64
}

// Adapt updates the running means of the gradient and of its square, and replaces the gradient by the direction.
// If peaks is not nil, it keeps each largest square so far, which then takes the square's place, as in AMSGrad.
func (m *Moments) Adapt(gradient, means, squares, peaks []float64) {
	sameLength(gradient, means)
	sameLength(gradient, squares)
	if peaks == nil {
		peaks = squares // each is its own peak
	}
	sameLength(gradient, peaks)
	adapt(m, gradient, means, squares, peaks)
}
