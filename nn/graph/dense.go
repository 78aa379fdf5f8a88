package graph

import (
	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/internal/linalg/lanes"
	"repro/internal/parallel"
	"repro/nn/internal/flat"
)

// slab is the most features in one product of Dense. It does not follow the cores, so that sums keep their order.
const slab = 256

// Dense returns Wᵀx, where x is all entries of all channels of a sample, and W is features × outputs.
// The result is one column.
func (x *Node) Dense(w *Node) *Node {
	features, outputs := x.shape.Size(), w.shape.Cols
	require(w.shape == Matrices(1, features, outputs), "%v has %d entries, which weights of %v do not fit", x.shape, features, w.shape)
	d := &dense{features: features, parts: (features + slab - 1) / slab, input: x}
	if x.outerOf != nil && x.shape.Channels >= leastOuterChannels && x.shape.Rows <= mostOuterEntries {
		d.parts, d.input, d.outer = x.shape.Channels, x.outerOf, true
	}
	y := x.graph.record(Shape{1, outputs, 1, x.shape.Batched}, w, d.input)
	y.descends, y.extra, d.result = true, d.parts*outputs, y
	forward, backward := task(d.forward), task(d.backward)
	y.forward = func() {
		flat.Resize(&d.shares, d.parts*len(y.data))
		forward.run(d.parts)
		clear(y.data)
		for i := range d.parts {
			linalg.Axpy(1, d.shares[i*len(y.data):][:len(y.data)], y.data)
		}
	}
	y.backward = func() {
		linalg.Transpose(flat.In(&d.transposed, y.samples(), outputs), flat.Of(y.gradient, outputs, y.samples()))
		backward.run(d.parts)
	}
	return y
}

// Features that are packed outer products are several times larger than their factors. Dense makes them
// a channel at a time, in the cache, and again for its backward pass, if the channels are many and small enough.
const (
	leastOuterChannels = 4
	mostOuterEntries   = 2048
)

// dense divides the features into parts, one for each task.
type dense struct {
	features, parts int
	input, result   *Node
	outer           bool // whether the input holds the features' factors, with a part in each channel

	shares     []float64 // each part's share of the result
	transposed []float64 // the gradient by the result
	scratch    parallel.Scratch[denseScratch]
}

type denseScratch struct {
	features, gradient      []float64
	factor, byFactor, strip lanes.Matrix
}

// rows views one part of data, which has a row for each feature.
func (d *dense) rows(data []float64, part, cols int) flat.Matrix {
	first := part * d.features / d.parts
	return flat.Of(data[first*cols:], (part+1)*d.features/d.parts-first, cols)
}

// featuresOf returns one part's features, with a column for each sample.
func (d *dense) featuresOf(part int, s *denseScratch) flat.Matrix {
	n := d.result.samples()
	if !d.outer {
		return d.rows(d.input.data, part, n)
	}
	features := padded(&s.features, d.features/d.parts, n)
	for group := range lanes.Groups(n) {
		d.loadFactor(part, group, s)
		lanes.GroupOf(features.Data, features.Stride, group).StoreProduct(s.factor, s.factor, &s.strip)
	}
	return features
}

// padded views a buffer as a matrix in which each group of samples has a cache line to itself.
func padded(buffer *[]float64, rows, samples int) flat.Matrix {
	m := flat.In(buffer, rows, lanes.Groups(samples)*lanes.Width)
	m.Cols = samples
	return m
}

func (d *dense) loadFactor(part, group int, s *denseScratch) {
	s.factor.Resize(d.input.shape.Cols, d.input.shape.Rows)
	d.factors(d.input.data, part, group).Load(s.factor)
}

// factors returns the place of some samples' factors in data, which has the input's shape.
func (d *dense) factors(data []float64, part, group int) lanes.Group {
	return lanes.GroupOf(data, d.result.samples(), group).From(part * d.input.shape.Rows * d.input.shape.Cols)
}

func (d *dense) forward(part int) {
	s := d.scratch.Get()
	defer d.scratch.Put(s)
	outputs := d.result.shape.Rows
	weights, share := d.rows(d.result.inputs[0].data, part, outputs), flat.Nth(d.shares, part, outputs, d.result.samples())
	linalg.GemmSerial(blas.Trans, blas.NoTrans, 1, weights, d.featuresOf(part, s), 0, share)
}

// backward takes both gradients of a slab while its weights are in the cache.
func (d *dense) backward(part int) {
	s := d.scratch.Get()
	defer d.scratch.Put(s)
	y, outputs, n := d.result, d.result.shape.Rows, d.result.samples()
	weights := d.rows(y.inputs[0].data, part, outputs)
	var byFeatures, features flat.Matrix
	if y.targets[1] != nil && d.outer {
		byFeatures = padded(&s.gradient, weights.Rows, n)
	} else if y.targets[1] != nil {
		byFeatures = d.rows(y.targets[1], part, n)
	}
	sink, alpha, beta := y.sink(0)
	if sink != nil {
		features = d.featuresOf(part, s)
	}
	for first := 0; first < weights.Rows; first += slab {
		of := func(m flat.Matrix) flat.Matrix {
			m.Rows, m.Data = min(slab, m.Rows-first), m.Data[first*m.Stride:]
			return m
		}
		if byFeatures.Data != nil {
			linalg.GemmSerial(blas.NoTrans, blas.NoTrans, 1, of(weights), flat.Of(y.gradient, outputs, n), 0, of(byFeatures))
		}
		if sink != nil {
			linalg.GemmSerial(blas.NoTrans, blas.NoTrans, alpha, of(features), flat.Of(d.transposed, n, outputs), beta, of(d.rows(sink, part, outputs)))
		}
	}
	for group := 0; d.outer && byFeatures.Data != nil && group < lanes.Groups(n); group++ {
		d.loadFactor(part, group, s)
		s.byFactor.Resize(s.factor.Rows, s.factor.Cols)
		lanes.GroupOf(byFeatures.Data, byFeatures.Stride, group).MulSymmetric(s.byFactor, s.factor, &s.strip)
		d.factors(y.targets[1], part, group).Store(s.byFactor)
	}
}
