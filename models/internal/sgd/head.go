package sgd

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
)

const (
	// slab is the most features in one task. It does not follow the cores, so that sums keep their order.
	slab = 256
	// largestLogit is far beyond any logit of a training that is still in control.
	largestLogit = 1e100
)

// NewHead returns the features × classes weights of a linear layer, drawn from 0.01·N(0, 1).
func NewHead(env models.Env, features, classes int) Matrix {
	rng := env.Rand("initialisation")
	weights := Resize(new(Matrix), features, classes)
	for i := range weights.Data {
		weights.Data[i] = 0.01 * rng.NormFloat64()
	}
	return weights
}

// head is a linear layer without bias, and softmax cross-entropy.
type head struct {
	weights  Weights // features × classes
	features Matrix  // features × samples
	partial  Matrix  // a row for each slab: its share of the logits
	scores   Matrix  // classes × samples: the logits, and then the loss's gradient by them

	step      Step
	propagate bool
	errors    Matrix // scores, transposed
	scratch   parallel.Scratch[[2]Matrix]
}

func (h *head) slabs() int { return (h.weights.Rows + slab - 1) / slab }

func (h *head) span(i int) (first, count int) {
	first = i * h.weights.Rows / h.slabs()
	return first, (i+1)*h.weights.Rows/h.slabs() - first
}

// forward sets scores to the logits, and reports whether they are in range.
func (h *head) forward(features Matrix) bool {
	h.features = features
	Resize(&h.scores, h.weights.Cols, features.Cols)
	Resize(&h.partial, h.slabs(), len(h.scores.Data))
	parallel.Run(h.slabs(), (*headForward)(h))
	clear(h.scores.Data)
	for i := range h.slabs() {
		linalg.Axpy(1, Rows(h.partial, i, 1).Data, h.scores.Data)
	}
	return linalg.Dot(h.scores.Data, h.scores.Data) < largestLogit*largestLogit
}

type headForward head

func (f *headForward) Do(i int) {
	h := (*head)(f)
	first, count := h.span(i)
	share := Shaped(Rows(h.partial, i, 1).Data, h.scores.Rows, h.scores.Cols)
	linalg.GemmSerial(blas.Trans, blas.NoTrans, 1, Rows(h.weights.Matrix, first, count), Rows(h.features, first, count), 0, share)
}

// best returns the class with the largest logit for a sample; of equal ones, the first.
func (h *head) best(sample int) int {
	logits, samples, best := h.scores.Data[sample:], h.scores.Cols, 0
	for class := range h.scores.Rows {
		if logits[class*samples] > logits[best*samples] {
			best = class
		}
	}
	return best
}

// loss returns the batch's summed loss, and replaces the logits by the gradient of its mean.
func (h *head) loss(labels, batch []int) (sum float64) {
	classes, samples := h.scores.Rows, h.scores.Cols
	Resize(&h.errors, samples, classes)
	for s, index := range batch {
		logits, errors := h.scores.Data[s:], Rows(h.errors, s, 1).Data
		top, total := logits[h.best(s)*samples], 0.0
		for class := range errors {
			errors[class] = flushed(math.Exp(logits[class*samples] - top))
			total += errors[class]
		}
		sum += math.Log(total) + (top - logits[labels[index]*samples])
		errors[labels[index]] -= total
		linalg.Scale(1/(total*float64(samples)), errors)
		for class, e := range errors {
			logits[class*samples] = e
		}
	}
	return sum
}

// learn updates the weights after [head.loss]. If asked, it replaces the features by the gradient
// by them, while each slab is still in the cache.
func (h *head) learn(step Step, propagate bool) {
	h.step, h.propagate = step, propagate
	parallel.Run(h.slabs(), (*headBackward)(h))
}

type headBackward head

func (b *headBackward) Do(i int) {
	h := (*head)(b)
	first, count := h.span(i)
	weights, features := h.weights.Part(first, count), Rows(h.features, first, count)
	scratch := h.scratch.Get()
	defer h.scratch.Put(scratch)
	if h.propagate {
		linalg.GemmSerial(blas.NoTrans, blas.NoTrans, 1, weights.Matrix, h.scores, 0, Resize(&scratch[0], count, features.Cols))
	}
	h.step.DescendProduct(weights, 1, blas.NoTrans, blas.NoTrans, features, h.errors, &scratch[1])
	if h.propagate {
		copy(features.Data, scratch[0].Data)
	}
}
