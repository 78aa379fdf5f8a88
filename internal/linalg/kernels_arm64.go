package linalg

// tile sets sums to the product of rows×depth entries of a and depth×tileCols of b, with NEON.
//
//go:noescape
func tile(sums *[tileRows * tileCols]float64, a *float64, aRow, aStep, rows int, b *float64, bStep, depth int)
