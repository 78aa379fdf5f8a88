package spd

import "repro/nn/graph"

// meanOfAll averages over the samples and the channels.
func meanOfAll(x *graph.Node) *graph.Node { return x.MeanOverSamples().Mean(graph.Channels) }

// karcherStep estimates the Riemannian mean of all matrices of a batch, by one step from their arithmetic mean.
func karcherStep(x *graph.Node) *graph.Node {
	factor := meanOfAll(x).Cholesky()
	logs := x.Congruence(factor.InverseLower()).Spectral(graph.Log)
	return meanOfAll(logs).Spectral(graph.Exp).Congruence(factor)
}

// geodesic returns the point at the share t of the way from A to B.
func geodesic(a, b *graph.Node, t float64) *graph.Node {
	factor := a.Cholesky()
	return b.Congruence(factor.InverseLower()).Spectral(graph.Power(t)).Congruence(factor)
}
