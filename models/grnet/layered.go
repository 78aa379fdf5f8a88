package grnet

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models/internal/sgd"
)

// layered runs the layers one by one on each sample.
type layered struct {
	architecture
	maps   []sgd.Weights
	update string
	bases  []*mat.Dense
	tapes  []*tape // of the last batch
}

// tape is one sample's way through the network.
type tape struct {
	channels []*mat.Dense // the values on the way forward, and then their gradients on the way back
	undo     []func()
	// For each block and channel: what the FRMap was applied to, and the gradient by its output.
	inputs, gradients [][]*mat.Dense
}

func newLayered(a architecture, maps []sgd.Matrix, update string, training Training, bases []*mat.Dense) *layered {
	l := &layered{architecture: a, update: update, bases: bases}
	for _, m := range maps {
		l.maps = append(l.maps, training.Track(m))
	}
	return l
}

// forward is Figure 1 of the paper.
func (l *layered) forward(basis *mat.Dense) *tape {
	t := &tape{channels: []*mat.Dense{basis}, gradients: make([][]*mat.Dense, len(l.Dims))}
	leading := func(x *mat.Dense) (*mat.Dense, backward) { return orthMap(x, l.Order, !l.ProjMap) }
	for b, size := range l.blocks() {
		t.frMap(l.maps[b].Matrix, size)
		if l.ReOrth {
			t.apply(reOrth)
		}
		switch {
		case l.Pooling == PoolAcross:
			t.apply(projMap)
			t.mergeChannels()
			t.apply(leading)
		case l.Pooling == PoolWithin && l.OrthMap:
			t.apply(projMap, poolWithin, leading)
		case l.Pooling == PoolWithin:
			t.apply(poolRows)
		}
	}
	if l.ProjMap {
		t.apply(projMap, packSymmetric)
	} else {
		t.apply(fixSigns, flatten)
	}
	return t
}

// apply runs layers on every channel.
func (t *tape) apply(layers ...func(*mat.Dense) (*mat.Dense, backward)) {
	for _, layer := range layers {
		for c, x := range t.channels {
			var back backward
			t.channels[c], back = layer(x)
			t.undo = append(t.undo, func() { t.channels[c] = back(t.channels[c]) })
		}
	}
}

// frMap is Eq. 2, WX. The first one gives its single input to all its maps.
func (t *tape) frMap(maps sgd.Matrix, size block) {
	b := len(t.inputs)
	if b == 0 {
		t.channels = slices.Repeat(t.channels, size.channels)
	}
	t.inputs = append(t.inputs, slices.Clone(t.channels))
	w := func(c int) *mat.Dense { return sgd.Dense(sgd.Rows(maps, c*size.rows, size.rows)) }
	for c, x := range t.channels {
		t.channels[c] = linalg.Mul(w(c), x)
	}
	t.undo = append(t.undo, func() {
		t.gradients[b] = slices.Clone(t.channels)
		for c := 0; c < size.channels && b > 0; c++ {
			t.channels[c] = linalg.Mul(w(c).T(), t.channels[c])
		}
	})
}

// mergeChannels pools across each run of channels.
func (t *tape) mergeChannels() {
	var means []*mat.Dense
	var backs []backward
	for run := range slices.Chunk(t.channels, pooledChannels) {
		mean, back := poolAcross(run)
		means, backs = append(means, mean), append(backs, back)
	}
	t.channels = means
	t.undo = append(t.undo, func() {
		var spread []*mat.Dense
		for c, back := range backs {
			spread = append(spread, slices.Repeat([]*mat.Dense{back(t.channels[c])}, pooledChannels)...)
		}
		t.channels = spread
	})
}

// Encode runs the forward pass.
func (l *layered) Encode(batch []int) sgd.Matrix {
	features := sgd.Resize(new(sgd.Matrix), l.features(), len(batch))
	l.tapes = make([]*tape, len(batch))
	parallel.For(len(batch), func(s int) {
		l.tapes[s] = l.forward(l.bases[batch[s]])
		for c, column := range l.tapes[s].channels {
			sgd.Dense(sgd.Rows(features, c*column.RawMatrix().Rows, column.RawMatrix().Rows)).SetCol(s, column.RawMatrix().Data)
		}
	})
	return features
}

// Learn runs the backward pass and updates the maps.
func (l *layered) Learn(step sgd.Step, gradient sgd.Matrix) {
	parallel.For(len(l.tapes), func(s int) {
		t := l.tapes[s]
		each := gradient.Rows / len(t.channels)
		for c := range t.channels {
			t.channels[c] = sgd.Dense(gradient).Slice(c*each, (c+1)*each, s, s+1).(*mat.Dense)
		}
		for _, undo := range slices.Backward(t.undo) {
			undo()
		}
	})
	for b, size := range l.blocks() {
		parallel.For(size.channels, func(c int) {
			sum := sgd.Resize(new(sgd.Matrix), size.rows, size.cols)
			for _, t := range l.tapes { // Eq. 11
				linalg.Gemm(blas.NoTrans, blas.Trans, 1, t.gradients[b][c].RawMatrix(), t.inputs[b][c].RawMatrix(), 1, sum)
			}
			new(updater).descend(l.update, step, l.maps[b].Part(c*size.rows, size.rows), sum)
		})
	}
}

// Weights returns the maps, unless they are frozen.
func (l *layered) Weights() []sgd.Weights {
	if l.update == UpdateFrozen {
		return nil
	}
	return l.maps
}

func (l *layered) encoders() encoders {
	return func(bases []*mat.Dense) (sgd.Encoder, func()) {
		return &layered{architecture: l.architecture, maps: l.maps, bases: bases}, func() {}
	}
}

// export has nothing to do, since the maps are trained in place.
func (*layered) export() {}
