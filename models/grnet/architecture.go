package grnet

import (
	"fmt"
	"slices"

	"repro/internal/formats/array"
	"repro/models"
	"repro/models/internal/lanes"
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

// block is the size of an FRMap: so many maps of rows × cols.
type block struct{ channels, rows, cols int }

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
	return a, a.check(shape.Classes)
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

func (a architecture) check(classes int) error {
	if a.Order > a.Input {
		return fmt.Errorf("a basis of %d×%d has more columns than rows; give it as dimension × order", a.Input, a.Order)
	}
	for b, size := range a.blocks() {
		if size.rows > size.cols {
			return fmt.Errorf("dims: block %d gets %d dimensions, so it cannot map to %d; use at most %d", b+1, size.cols, size.rows, size.cols)
		}
		if left := a.pooled(size.rows); left <= a.Order {
			return fmt.Errorf("dims: block %d leaves %d dimensions, too few to tell subspaces of order %d apart; "+
				"use larger dims, fewer blocks or a lower order", b+1, left, a.Order)
		}
	}
	if maps, head := a.weights(classes); maps+head > array.MaxElements {
		return fmt.Errorf("%w: the network would have %.3g weights, and the limit is %d; use smaller dims or fewer filters",
			models.ErrUnsuitable, maps+head, array.MaxElements)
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

func (a architecture) blocks() []block {
	blocks := make([]block, len(a.Dims))
	channels, cols := a.Filters, a.Input
	for b, rows := range a.Dims {
		blocks[b] = block{channels, rows, cols}
		channels, cols = a.after(blocks[b])
	}
	return blocks
}

// after returns the number and the dimension of the bases that a block puts out.
func (a architecture) after(b block) (channels, dim int) {
	if a.Pooling == PoolAcross {
		return b.channels / pooledChannels, b.rows
	}
	return b.channels, a.pooled(b.rows)
}

// output returns the number and the dimension of the bases after the last block.
func (a architecture) output() (channels, dim int) {
	if len(a.Dims) == 0 {
		return 1, a.Input
	}
	return a.after(a.blocks()[len(a.Dims)-1])
}

// channelFeatures returns how many features a basis of the given dimension becomes.
func (a architecture) channelFeatures(dim int) int {
	if a.ProjMap {
		return lanes.Packed(dim)
	}
	return dim * a.Order
}

func (a architecture) features() int {
	channels, dim := a.output()
	return channels * a.channelFeatures(dim)
}

// weights counts in floating point, which sizes that have not been checked cannot overflow.
func (a architecture) weights(classes int) (maps, head float64) {
	for _, b := range a.blocks() {
		maps += float64(b.channels) * float64(b.rows) * float64(b.cols)
	}
	channels, dim := a.output()
	return maps, float64(channels) * float64(a.channelFeatures(dim)) * float64(classes)
}

// activations estimates how many numbers a forward pass keeps for one sample.
func (a architecture) activations(form string) float64 {
	total := a.features() + 2*a.Input*a.Order
	for _, b := range a.blocks() {
		total += 3 * b.channels * b.rows * a.Order
		if form == FormLayers {
			total += b.channels * b.rows * b.rows
		}
	}
	return float64(total)
}
