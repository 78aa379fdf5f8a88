package grnet

import (
	"fmt"
	"slices"

	"repro/models"
	"repro/nn"
	"repro/nn/grassmann"
)

// pooledChannels is the number of channels that pooling across averages.
const pooledChannels = 4

// architecture is all that defines a network's function, but for its weights.
type architecture struct {
	View    string `json:"view"`
	Input   int    `json:"input"` // the dimension of the space that the subspaces lie in
	Order   int    `json:"order"`
	Dims    []int  `json:"dims"`
	Filters int    `json:"filters"`
	Pooling string `json:"pooling"`
	ProjMap bool   `json:"projmap"`
	ReOrth  bool   `json:"reorth"`
	OrthMap bool   `json:"orthmap"`
}

// layers is Figure 1 of the paper.
func (a architecture) layers(update string) nn.Layers {
	var layers nn.Layers
	for b, rows := range a.Dims {
		maps := &grassmann.FRMap{Rows: rows, Update: update}
		if b == 0 {
			maps.Channels = a.Filters
		}
		layers = append(layers, maps)
		if a.ReOrth {
			layers = append(layers, &grassmann.ReOrth{})
		}
		switch a.Pooling {
		case PoolWithin:
			layers = append(layers, &grassmann.ProjMap{}, &grassmann.ProjPool{})
		case PoolAcross:
			layers = append(layers, &grassmann.ProjMap{}, &grassmann.ProjPool{Across: pooledChannels})
		}
		if a.Pooling != PoolNone && a.OrthMap {
			layers = append(layers, &grassmann.OrthMap{})
		}
	}
	switch {
	case a.ProjMap:
		layers = append(layers, &grassmann.ProjMap{})
	case len(a.Dims) == 0 || a.Pooling == PoolWithin && !a.OrthMap:
		layers = append(layers, &grassmann.Basis{})
	}
	return append(layers, &nn.Linear{})
}

// architecture fits the options to the data, or says why they do not fit.
func (m *Model) architecture(shape models.Shape) (architecture, error) {
	view, err := m.PickShape(shape)
	if err != nil {
		return architecture{}, err
	}
	a := architecture{view.Name, view.Rows, view.Cols, slices.Clone(m.Dims), m.Filters, m.Pooling, m.ProjMap, m.ReOrth, m.OrthMap}
	if a.Dims == nil {
		a.Dims = a.defaultDims()
	}
	resolved := *m
	resolved.Dims = a.Dims
	if err := resolved.Validate(); err != nil {
		return a, err
	}
	return a, a.check()
}

// defaultDims follows the paper's single blocks, 400 → 100 and 93 → 60, and leaves room for the
// order. Where no block can fit, it returns none.
func (a architecture) defaultDims() []int {
	rows := min(a.Input, max(min(100, a.Input*2/3), 4*a.Order))
	if a.Pooling == PoolWithin {
		rows -= rows % 2
	}
	if a.pooled(rows) <= a.Order {
		return []int{}
	}
	return []int{rows}
}

// check says which size does not fit, in the terms of the options.
func (a architecture) check() error {
	if a.Order > a.Input {
		return nil // no size is at fault: package nn explains that the basis is transposed
	}
	dim := a.Input
	for b, rows := range a.Dims {
		if rows > dim {
			return fmt.Errorf("dims: block %d gets %d dimensions, so it cannot map to %d; use at most %d", b+1, dim, rows, dim)
		}
		if dim = a.pooled(rows); dim <= a.Order {
			return fmt.Errorf("dims: block %d leaves %d dimensions, too few to tell subspaces of order %d apart; "+
				"use larger dims, fewer blocks or a lower order", b+1, dim, a.Order)
		}
	}
	return nil
}

// pooled returns the dimension that pooling leaves.
func (a architecture) pooled(rows int) int {
	if a.Pooling == PoolWithin {
		return rows / 2
	}
	return rows
}
