package graph

// MeanOverSamples returns the mean of the batch, which is not batched itself.
func (x *Node) MeanOverSamples() *Node { return x.meanOfFirst(func() int { return x.graph.samples }) }

// FirstSample returns the first sample of the batch, which is not batched itself.
func (x *Node) FirstSample() *Node { return x.meanOfFirst(func() int { return 1 }) }

func (x *Node) meanOfFirst(count func() int) *Node {
	if !x.shape.Batched {
		return x
	}
	y := x.graph.record(Matrices(x.shape.Channels, x.shape.Rows, x.shape.Cols), x)
	y.forward = func() { sumRuns(y.data, x.data, count(), 1/float64(count())) }
	y.backward = func() { fillRuns(y.targets[0], y.gradient, count(), 1/float64(count())) }
	return y
}

// forEachSample gives each sample a copy of x.
func (x *Node) forEachSample() *Node {
	shape := x.shape
	shape.Batched = true
	y := x.graph.record(shape, x)
	y.forward = func() { fillRuns(y.data, x.data, y.samples(), 1) }
	y.backward = func() { sumRuns(y.targets[0], y.gradient, y.samples(), 1) }
	return y
}

// sumRuns sets each of sums to factor times the sum of the first count samples of that entry of a batch.
func sumRuns(sums, batch []float64, count int, factor float64) {
	samples := len(batch) / len(sums)
	for i := range sums {
		var sum float64
		for _, value := range batch[i*samples:][:count] {
			sum += value
		}
		sums[i] = factor * sum
	}
}

// fillRuns is the transpose of sumRuns.
func fillRuns(batch, values []float64, count int, factor float64) {
	samples := len(batch) / len(values)
	for i, value := range values {
		run := batch[i*samples:][:samples]
		for s := range run[:count] {
			run[s] = factor * value
		}
		clear(run[count:])
	}
}
