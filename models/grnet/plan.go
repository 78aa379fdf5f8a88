package grnet

import "slices"

// This file rewrites the layers into as few operations on bases as compute the same function.
//
// No projection matrix is formed inside the network. Pooling XXᵀ over 2×2 patches gives (PX)(PX)ᵀ,
// where P averages pairs of rows. Pooling across gives BBᵀ, up to a factor, with B = [X₁ … X₄].
// So OrthMap returns the leading left singular vectors of PX or B.

// operation acts on the basis of each channel.
type operation int

const (
	mapping       operation = iota // X → WX
	normalizing                    // X → the Q of X = QR
	halving                        // X → PX
	diagonalizing                  // X → its left singular vectors
	merging                        // X₁ … X₄ → the leading left singular vectors of [X₁ … X₄]
)

// dependence says how much of a basis X matters to the rest of the network.
type dependence int

const (
	onSpan    dependence = iota // the subspace alone
	onProduct                   // XXᵀ
	onBasis                     // X itself
)

// operations lists the layers of the blocks.
func (a architecture) operations() []operation {
	block := []operation{mapping}
	if a.ReOrth {
		block = append(block, normalizing)
	}
	switch {
	case a.Pooling == PoolAcross:
		block = append(block, merging)
	case a.Pooling == PoolWithin && a.OrthMap:
		block = append(block, halving, diagonalizing)
	case a.Pooling == PoolWithin:
		block = append(block, halving)
	}
	return slices.Repeat(block, len(a.Dims))
}

// simplified drops, from the output backwards, each operation whose effect nothing later can see.
// Of the paper's network it leaves the maps, the halvings and one final QR.
func simplified(operations []operation, need dependence) []operation {
	var kept []operation
	for _, op := range slices.Backward(operations) {
		keepsSpan := op == normalizing || op == diagonalizing
		switch {
		case keepsSpan && need == onSpan:
			continue
		case keepsSpan && need == onProduct: // any orthonormal basis of the span will do
			op, need = normalizing, onSpan
		case op == diagonalizing || op == merging:
			need = onProduct
		}
		kept = append(kept, op)
	}
	slices.Reverse(kept)
	return kept
}

// stage is a run of maps, multiplied into one, and then the operations up to the next map,
// in the order of its fields.
type stage struct {
	links []link // none in a network without blocks
	// The product of the links is a matrix of rows × cols for each channel.
	channels, rows, cols int
	order                int

	normalize, halve, singular bool
	merged                     int  // channels that become one
	exactBasis                 bool // whether more than the span of the singular vectors matters
	last                       bool
}

// link is one block's FRMap in a stage.
type link struct {
	block  int
	halved bool // whether the halving after it is part of the product
}

// stages returns the network's simplified operations in groups.
func (a architecture) stages() []stage {
	need := onProduct
	if !a.ProjMap {
		need = onBasis
	}
	blocks := a.blocks()
	stages := []stage{{channels: 1, rows: a.Input, cols: a.Input, order: a.Order, merged: 1}}
	b, linear := 0, true // linear holds while the last stage has nothing but its product
	for _, op := range simplified(a.operations(), need) {
		s := &stages[len(stages)-1]
		switch {
		case op == mapping:
			if !linear {
				stages = append(stages, stage{cols: blocks[b].cols, order: a.Order, merged: 1})
				s = &stages[len(stages)-1]
			}
			s.links, s.channels, s.rows = append(s.links, link{block: b}), blocks[b].channels, blocks[b].rows
			b, linear = b+1, true
		case op == halving && linear:
			s.links[len(s.links)-1].halved = true
			s.rows /= 2
		case op == halving:
			s.halve = true
		case op == normalizing:
			s.normalize, linear = true, false
		default:
			s.singular, s.exactBasis, linear = true, !a.ProjMap, false
			if op == merging {
				s.merged = pooledChannels
			}
		}
	}
	stages[len(stages)-1].last = true
	return stages
}

// dim returns the dimension of the bases that the stage puts out.
func (s *stage) dim() int {
	if s.halve {
		return s.rows / 2
	}
	return s.rows
}
