package nn

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"repro/models"
)

// Trained is a network with weights. Its predictions are safe for concurrent use, as long as it does not train.
//
// Its methods take samples of the form and size that it was made for. Of several views, it reads
// those with the names that it was trained on.
type Trained struct {
	network Network
	shape   models.Shape // with only the views that are read
	seed    uint64
	weights []*Weight
	count   float64 // of their entries
	laidOut bool

	// A trainer may hold weights in a form of its own. Until they are settled, stale is its learner.
	mutex   sync.Mutex
	stale   learner
	version int
	// dual, while it trains, gives the logits without the weights.
	dual *dual

	classifiers, embedders sync.Pool // of idle passes
}

// Weights returns the weights and states, in the order of the layers. They may be changed in place
// until the network is next used.
func (t *Trained) Weights() []*Weight {
	t.settled()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.version++
	return slices.Clone(t.weights)
}

// settled brings the weights up to date, and returns their version.
func (t *Trained) settled() int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.stale != nil {
		t.stale.settle()
		t.stale = nil
		t.version++
	}
	return t.version
}

func (t *Trained) weight(name string) *Weight {
	if i := slices.IndexFunc(t.weights, func(w *Weight) bool { return w.Name == name }); i >= 0 {
		return t.weights[i]
	}
	return nil
}

// open returns an evaluation of the logits, or of the embeddings. The caller closes it.
func (t *Trained) open(ctx context.Context, in *input, embeddings bool) (*evaluation, error) {
	pool, above := &t.classifiers, t.above(ctx, in)
	if embeddings {
		pool = &t.embedders
	}
	e, found := pool.Get().(*evaluation)
	if !found || !e.suits(above) {
		p, err := t.record(mode{}, above)
		if err != nil {
			return nil, err
		}
		e = &evaluation{pass: p, result: p.logits, pool: pool}
		if embeddings {
			e.result = FeaturesOf(p.last)
		}
		p.Keep(e.result)
		p.above = nil
	}
	e.in = in
	if embeddings && t.dual != nil {
		return e, nil // they do not depend on the weights that it trains
	}
	if version := t.settled(); e.version != version {
		e.version = version
		e.Refresh()
	}
	return e, nil
}

func (t *Trained) evaluate(ctx context.Context, samples models.Samples, embeddings bool) (*mat.Dense, error) {
	in, err := t.read(ctx, samples)
	if err != nil {
		return nil, err
	}
	if !embeddings && t.dual != nil && t.dual.remembers(in, t.dual.coefficients.Rows) {
		return t.dual.logitsOf(ctx, in)
	}
	e, err := t.open(ctx, in, embeddings)
	if err != nil {
		return nil, err
	}
	defer e.close()
	rows := mat.NewDense(in.count(), e.width(), nil)
	if err := e.fill(ctx, rows.RawMatrix(), 0); err != nil {
		return nil, err
	}
	return rows, nil
}

// Logits returns a row for each sample, with the score of each class.
func (t *Trained) Logits(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	return t.evaluate(ctx, samples, false)
}

// Embed returns a row for each sample: the features that the last layer reads. A symmetric matrix
// gives its upper triangle, row by row, with the entries off the diagonal times √2.
func (t *Trained) Embed(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	return t.evaluate(ctx, samples, true)
}

// Predict returns the class with the largest logit for each sample; of equal ones, the first.
func (t *Trained) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	logits, err := t.Logits(ctx, samples)
	if err != nil {
		return nil, err
	}
	labels := make([]int, logits.RawMatrix().Rows)
	for i := range labels {
		row := logits.RawRowView(i)
		labels[i] = slices.Index(row, slices.Max(row))
	}
	return labels, nil
}

// Match returns the cosines between the samples' embeddings, of which it holds at most 100 MB.
// An embedding of zeros has the cosine 0.
func (t *Trained) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	in, err := t.read(ctx, samples)
	if err != nil {
		return nil, err
	}
	if t.dual != nil && t.dual.remembers(in, in.count()) {
		return t.dual.cosinesOf(ctx, in)
	}
	return t.cosines(ctx, in)
}

func (t *Trained) cosines(ctx context.Context, in *input) (*mat.Dense, error) {
	e, err := t.open(ctx, in, true)
	if err != nil {
		return nil, err
	}
	defer e.close()
	cosines, err := e.innerProducts(ctx, e, blockBytes)
	if err != nil {
		return nil, err
	}
	factors := make([]float64, in.count())
	for i := range factors {
		if square := cosines.At(i, i); square > 0 {
			factors[i] = 1 / math.Sqrt(square)
		}
	}
	for i, factor := range factors {
		row := cosines.RawRowView(i)
		for j := range row {
			row[j] *= factor * factors[j]
		}
	}
	return cosines, nil
}
