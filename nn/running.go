package nn

import "repro/nn/graph"

// A Path returns the point at the share t of the way from a to b.
type Path func(a, b *graph.Node, t float64) *graph.Node

// Straight is the [Path] of a flat space.
func Straight(a, b *graph.Node, t float64) *graph.Node { return a.Mix(1-t, b, t) }

// Running returns a statistic of the batch in training, and in prediction its running average. That is a
// state, which each step moves a tenth of the way to the batch's. No gradient flows through either.
func (s *Scope) Running(name string, ofBatch *graph.Node, start Init, along Path) *graph.Node {
	running := s.State(name, ofBatch.Shape(), start)
	if !s.Training() {
		return running
	}
	ofBatch = ofBatch.Detach()
	s.Update(running, along(running, ofBatch, 0.1))
	return ofBatch
}

// Rescaling returns the factor by which a batch normalisation stretches deviations from the mean:
// a learned "scale" over the root of the "variance", which is [Scope.Running].
func (s *Scope) Rescaling(variance *graph.Node) *graph.Node {
	const floor = 1e-5
	variance = s.Running("variance", variance, Filled(1), Straight)
	return s.Weight("scale", variance.Shape(), Euclidean, Filled(1)).Times(variance.Shift(floor).Entrywise(graph.Power(-0.5)))
}
