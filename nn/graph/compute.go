package graph

import (
	"gonum.org/v1/gonum/mat"

	"repro/internal/parallel"
)

// Compute returns matrices of rows × cols that ordinary Go code derives from each matrix of x.
// No gradient flows through it, so it suits signs, masks and statistics.
//
// The function gets a dst of zeros, and may overwrite src. It is called from several goroutines at once.
func (x *Node) Compute(rows, cols int, f func(dst, src *mat.Dense)) *Node {
	y := x.graph.record(x.shape.With(rows, cols), x)
	y.variable = false
	var scratch parallel.Scratch[[2]mat.Dense]
	forward := task(func(i int) {
		pair := scratch.Get()
		defer scratch.Put(pair)
		dst, src, c, s := &pair[0], &pair[1], i/y.samples(), i%y.samples()
		if dst.IsEmpty() {
			dst.ReuseAs(rows, cols)
			src.ReuseAs(x.shape.Rows, x.shape.Cols)
		}
		dst.Zero()
		x.extract(src.RawMatrix().Data, x.data, c, s)
		f(dst, src)
		y.insert(y.data, dst.RawMatrix().Data, c, s)
	})
	y.forward = func() { forward.run(y.shape.Channels * y.samples()) }
	return y
}

// extract copies one channel of one sample out of data, which has the node's shape.
func (x *Node) extract(matrix, data []float64, channel, sample int) {
	n := x.samples()
	data = data[channel*len(matrix)*n+sample:]
	for i := range matrix {
		matrix[i] = data[i*n]
	}
}

// insert is the reverse of extract.
func (x *Node) insert(data, matrix []float64, channel, sample int) {
	n := x.samples()
	data = data[channel*len(matrix)*n+sample:]
	for i, value := range matrix {
		data[i*n] = value
	}
}
