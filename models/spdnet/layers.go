package spdnet

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models/internal/lanes"
	"repro/models/internal/sgd"
)

// biMap is the layer X → WXWᵀ on a batch.
type biMap struct {
	w          sgd.Matrix
	transposed linalg.Packed
	halves     sgd.Matrix // the transpose of each sample's WX, side by side
	outputs    sgd.Matrix // one below the other; the next layer replaces them by their gradients
}

func (b *biMap) use(w sgd.Matrix) {
	b.w = w
	b.transposed.Pack(blas.Trans, w)
}

func (b *biMap) resize(samples int) {
	sgd.Resize(&b.halves, b.w.Cols, samples*b.w.Rows)
	sgd.Resize(&b.outputs, samples*b.w.Rows, b.w.Rows)
}

// forward maps scale·x + ridge·I as sample s.
func (b *biMap) forward(s int, x sgd.Matrix, scale, ridge float64) {
	k, d := b.w.Rows, b.w.Cols
	half := sgd.Matrix{Rows: d, Cols: k, Stride: b.halves.Cols, Data: b.halves.Data[s*k:]}
	for i := 0; i < d && ridge != 0; i++ {
		row := half.Data[i*half.Stride:][:k]
		for j := range row {
			row[j] = b.w.Data[j*d+i]
		}
	}
	linalg.GemmPackedSerial(blas.NoTrans, scale, x, &b.transposed, ridge, half)
	linalg.GemmSerial(blas.NoTrans, blas.NoTrans, 1, b.w, half, 0, sgd.Rows(b.outputs, s*k, k))
}

// backward returns the gradient by sample s, WᵀGW.
func (b *biMap) backward(s int, scratch *[2]sgd.Matrix) sgd.Matrix {
	k, d := b.w.Rows, b.w.Cols
	linalg.GemmSerial(blas.NoTrans, blas.NoTrans, 1, sgd.Rows(b.outputs, s*k, k), b.w, 0, sgd.Resize(&scratch[1], k, d))
	linalg.GemmSerial(blas.Trans, blas.NoTrans, 1, b.w, scratch[1], 0, sgd.Resize(&scratch[0], d, d))
	return scratch[0]
}

// gradient sets dst to the gradient by W, the sum of 2·GWX over the samples.
func (b *biMap) gradient(dst *sgd.Matrix) {
	linalg.Gemm(blas.Trans, blas.Trans, 2, b.outputs, b.halves, 0, sgd.Resize(dst, b.w.Rows, b.w.Cols))
}

// spectral is a layer that applies a function f to eigenvalues: ReEig raises them to a floor,
// and LogEig then takes their logarithm.
type spectral struct {
	floor     float64
	logarithm bool

	inputs   sgd.Matrix // one below the other
	outputs  sgd.Matrix // packed, a column for each sample
	gradient sgd.Matrix // by the outputs
	groups   []spectrum
	scratch  parallel.Scratch[spectralScratch]
}

// spectrum holds four samples' eigenvectors in rows, and as two more rows their values and f of those.
type spectrum struct{ vectors, values lanes.Matrix }

type spectralScratch struct {
	eigen       lanes.Eigen
	a, b, strip lanes.Matrix
}

func (l *spectral) apply(value float64) float64 {
	value = max(value, l.floor)
	if l.logarithm {
		return math.Log(value)
	}
	return value
}

// slope returns the divided difference of f between x and y, where it has the values fx and fy.
func (l *spectral) slope(x, y, fx, fy float64) float64 {
	const near = 1e-5 // closer than this, the derivative at the middle is the more accurate
	middle := (x + y) / 2
	switch {
	case x <= l.floor && y <= l.floor:
		return 0
	case math.Abs(x-y) > near*middle || min(x, y) < l.floor:
		return (fx - fy) / (x - y)
	case l.logarithm:
		return 1 / middle
	}
	return 1
}

func (l *spectral) forward(inputs sgd.Matrix) sgd.Matrix {
	samples := inputs.Rows / inputs.Cols
	l.inputs = inputs
	sgd.Resize(&l.outputs, lanes.Packed(inputs.Cols), samples)
	if missing := lanes.Groups(samples) - len(l.groups); missing > 0 {
		l.groups = append(l.groups, make([]spectrum, missing)...)
	}
	parallel.Run(lanes.Groups(samples), (*spectralForward)(l))
	return l.outputs
}

// backward replaces the inputs by the gradient by them: U·(Φ ∘ UᵀGU)·Uᵀ, where Φ holds the slopes.
func (l *spectral) backward(gradient sgd.Matrix) {
	l.gradient = gradient
	parallel.Run(lanes.Groups(gradient.Cols), (*spectralBackward)(l))
}

// input returns the entries of the sample in a lane. Spare lanes repeat the last sample.
func (l *spectral) input(group, lane int) []float64 {
	n := l.inputs.Cols
	return sgd.Rows(l.inputs, min(group*lanes.Width+lane, l.outputs.Cols-1)*n, n).Data
}

type (
	spectralForward  spectral
	spectralBackward spectral
)

func (f *spectralForward) Do(group int) {
	l, n := (*spectral)(f), f.inputs.Cols
	s, w := &l.groups[group], l.scratch.Get()
	defer l.scratch.Put(w)
	s.vectors.Resize(n, n)
	s.values.Resize(2, n)
	for lane := range lanes.Width {
		x := l.input(group, lane)
		for i := range n {
			row := s.vectors.Row(i)
			for j := range row {
				row[j][lane] = (x[i*n+j] + x[j*n+i]) / 2
			}
		}
	}
	values, mapped := s.values.Row(0), s.values.Row(1)
	w.eigen.Decompose(s.vectors, values)
	w.a.Resize(n, n)
	for i := range n {
		for lane, value := range values[i] {
			mapped[i][lane] = l.apply(value)
		}
		lanes.Scale(w.a.Row(i), mapped[i], s.vectors.Row(i))
	}
	lanes.GroupOf(l.outputs.Data, l.outputs.Cols, group).StoreProduct(w.a, s.vectors, &w.strip)
}

func (b *spectralBackward) Do(group int) {
	l, n := (*spectral)(b), b.inputs.Cols
	s, w := &l.groups[group], l.scratch.Get()
	defer l.scratch.Put(w)
	w.a.Resize(n, n)
	w.b.Resize(n, n)
	lanes.GroupOf(l.gradient.Data, l.gradient.Cols, group).MulSymmetric(w.a, s.vectors, &w.strip)
	lanes.MulMirrored(w.b, w.a, s.vectors.T())
	values, mapped := s.values.Row(0), s.values.Row(1)
	for i := range n {
		row := w.b.Row(i)[:i+1]
		for j := range row {
			for lane := range lanes.Width {
				// MulSymmetric doubles its product.
				row[j][lane] *= l.slope(values[i][lane], values[j][lane], mapped[i][lane], mapped[j][lane]) / 2
			}
			*w.b.At(j, i) = row[j]
		}
	}
	lanes.Mul(w.a, w.b, s.vectors)
	lanes.MulMirrored(w.b, s.vectors.T(), w.a)
	for lane := range min(lanes.Width, l.outputs.Cols-group*lanes.Width) {
		x := l.input(group, lane)
		for i := range n {
			for j, value := range w.b.Row(i) {
				x[i*n+j] = value[lane]
			}
		}
	}
}
