package spec

import (
	"cmp"
	"fmt"
	"math"

	"repro/internal/words"
	"repro/samples"
)

// DefaultOrder is the dimension of a subspace that no key sets.
const DefaultOrder = 10

// Order returns the order for a view, given the rows of its data.
func (s Spec) Order(view string, rows int) int {
	for _, name := range words.Keys(s.Subspace.Orders) {
		if words.Canonical(name) == words.Canonical(view) {
			return s.Subspace.Orders[name]
		}
	}
	if s.Content() == HoldsSubspace {
		return cmp.Or(s.Subspace.Order, rows)
	}
	return cmp.Or(s.Subspace.Order, DefaultOrder)
}

// Rows returns the rows of the matrices that frames of so many features give.
func (p Preparation) Rows(features int, form samples.Form) int {
	size := cmp.Or(p.PCA, features)
	if p.EmbedMean && (form == samples.Subspace || form == samples.Covariance) {
		size++
	}
	return size
}

// LeastFrames returns the fewest frames that can span a subspace of an order.
func (p Preparation) LeastFrames(order int) int {
	if p.Subspace.Center {
		return order + 1
	}
	return order
}

// Window returns the bounds of the i-th sub-clip of a sequence, which is at least the given length if it can be.
// Without sub-clips, it is the whole sequence.
func (c Clips) Window(i, frames, least int) (first, end int) {
	if c.Count == 0 {
		return 0, frames
	}
	length := min(frames, max(least, RoundUp(c.Length, frames)))
	if c.Count == 1 {
		first = (frames - length) / 2
	} else {
		first = i * (frames - length) / (c.Count - 1)
	}
	return first, first + length
}

// Resolved spells out the defaults.
func (c Clips) Resolved() Clips {
	if c.Count == 0 {
		return Clips{}
	}
	return Clips{c.Count, cmp.Or(c.Length, 0.5)}
}

// RoundUp returns a share of n, rounded up, without being misled by 0.7·10 = 7.000000000000001.
func RoundUp(share float64, n int) int { return max(1, int(math.Ceil(share*float64(n)-1e-9))) }

// Treatment is what is done to a sample beside reading it and choosing an order, with defaults spelled out.
func (s Spec) Treatment() string {
	// The text joins the data's hash, which baselines hold, so its form must not change.
	text := fmt.Sprintf("%v {%s %t %t} %d %v", s.Image, s.Content(), s.Subspace.Center, s.EmbedMean, s.PCA, s.Clips.Resolved())
	if len(s.Steps) > 0 {
		text += fmt.Sprint(s.Steps.Keyed())
	}
	return text
}
