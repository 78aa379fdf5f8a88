//go:build !amd64 && !arm64

package linalg

func tile(*[narrowRows * panelCols]float64, *float64, int, int, int, *float64, int, int) {
	panic("linalg: products go to gonum on this architecture")
}
