package linalg

// tile sets sums to the product of rows×depth entries of a and depth×panelCols of b, with NEON.
//
//go:noescape
func tile(sums *[narrowRows * panelCols]float64, a *float64, aRow, aStep, rows int, b *float64, bStep, depth int)
