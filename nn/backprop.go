package nn

import (
	"repro/internal/parallel"
	"repro/nn/graph"
)

// backprop is the learner that takes each batch forward and back through the graph.
// A weight is moved by the graph's own backward pass, by a chain, or else by the updater.
type backprop struct {
	*step
	pass    *pass
	in      *input
	descent graph.Descent
	chains  []*chain
	updater updater
	changed [][]float64
}

// newBackprop gives each weight to the cheapest way of moving it.
func newBackprop(p *pass, in *input, s *step) *backprop {
	b := &backprop{step: s, pass: p, in: in, updater: updater{step: s}}
	p.keepForTraining()
	for _, product := range p.products {
		if c := chainOf(p, product, s); c != nil {
			b.chains = append(b.chains, c)
		}
	}
	p.keepForTraining()
	for _, c := range b.chains {
		c.descendInPlace()
		for _, l := range c.links {
			b.changed = append(append(b.changed, l.mean.Data), l.memory[:]...)
		}
	}
	for _, w := range p.owner.weights {
		leaf := p.leaves[w]
		if leaf == nil || w.On == Frozen || w.On != nil && leaf.Uses() == 0 {
			continue
		}
		b.changed = append(b.changed, w.Data)
		if w.On != nil && (w.On != Euclidean || s.slots > 0 || s.clips() || !leaf.Descend(&b.descent)) {
			b.updater.add(w, leaf)
		}
	}
	for _, piece := range b.updater.pieces {
		b.changed = append(b.changed, piece.memory[:]...)
	}
	b.resume()
	return b
}

func (b *backprop) forward(batch []int) []float64 {
	b.pass.step = b.number
	b.pass.run(b.in, batch)
	return b.pass.logits.Data()
}

func (b *backprop) learn(_ []int, gradient []float64) {
	b.descent = graph.Descent{Rate: b.rate, Keep: 1 - b.rate*b.Decay}
	for _, c := range b.chains {
		c.descent = graph.Descent{Rate: b.rate / c.links[0].pair, Keep: 1}
	}
	b.pass.Backward(b.pass.logits, gradient)
	for _, u := range b.pass.updates {
		copy(u.state.Data, u.value.Data())
	}
	for _, c := range b.chains {
		c.update()
	}
	b.updater.update()
}

func (b *backprop) state() [][]float64 { return b.changed }

func (b *backprop) resume() {
	for _, c := range b.chains {
		parallel.For(c.node.Shape().Channels, c.compose)
	}
}

func (b *backprop) settle() {
	for _, c := range b.chains {
		parallel.For(len(c.links), func(j int) { c.links[j].join() })
	}
}
