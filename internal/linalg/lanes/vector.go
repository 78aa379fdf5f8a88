package lanes

// Dot returns xᵀy.
func Dot(x, y []Vec) (sum Vec) {
	dot(&sum, x, y[:len(x)])
	return sum
}

// Subtract takes factor·x from y.
func Subtract(y []Vec, factor Vec, x []Vec) { subtract(y[:len(x)], &factor, x) }

// Scale sets y = factor·x. The two may be the same.
func Scale(y []Vec, factor Vec, x []Vec) { scale(y[:len(x)], &factor, x) }
