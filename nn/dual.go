package nn

import (
	"context"
	"errors"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/nn/internal/flat"
)

// mostProducts bounds the inner products that a dual keeps of one set of samples: 200 MB.
const mostProducts = 25e6

// dual is the learner for a network in which only the last linear layer learns, by plain steps.
//
// Each step adds multiples of the batch's features to the weights. So with F the features of all training
// samples, in columns, W = c·W₀ + FA, and the logits of features f are c·fᵀW₀ + (fᵀF)A. Once the inner products
// are known, a step changes one row of A for each sample, and no longer touches any features.
type dual struct {
	*step
	features     *evaluation // of the training samples
	weight       *Weight
	start, bias  []float64  // W₀, and the bias, which may be nil
	kept         [1]float64 // c, which weight decay lowers
	coefficients Matrix     // A
	training     overlaps
	buffers      [3][]float64

	// What an observer has asked about other samples, by their key.
	mutex   sync.Mutex
	others  map[string]overlaps
	cosines map[string]*mat.Dense
}

// overlaps holds fᵀF and fᵀW₀, with a row for each of some samples.
type overlaps struct{ products, logits Matrix }

// dualPays reports whether a dual would take the same steps on so many samples, with less work.
func (p *pass) dualPays(samples int) bool {
	o := &p.owner.network.Training
	if !p.owner.network.Fold || p.head.out != p.logits || o.Optimizer != SGD || o.clips() || len(p.updates) > 0 || !p.head.in.IsFixed() {
		return false
	}
	const perFeature = 60 // operations that it takes at least to make a feature and bring it through the cache
	n, features, classes, epochs := float64(samples), p.head.in.Shape().Count(), float64(p.owner.shape.Classes), float64(o.Epochs)
	return n*n <= mostProducts && n*(features+2*epochs*classes) < epochs*features*(4*classes+perFeature)
}

func dualMemory(samples, features int) int64 {
	return 16*int64(samples)*int64(samples) + min(blockBytes, 8*int64(samples)*int64(features))
}

func newDual(ctx context.Context, p *pass, in *input, s *step) (*dual, error) {
	p.Keep(p.head.in)
	d := &dual{step: s, features: &evaluation{pass: p, result: p.head.in, in: in}, weight: p.weightOf(p.head.weight)}
	d.others, d.cosines = map[string]overlaps{}, map[string]*mat.Dense{}
	if p.head.bias != nil {
		d.bias = p.weightOf(p.head.bias).Data
	}
	d.start, d.kept[0], d.coefficients = slices.Clone(d.weight.Data), 1, flat.In(new([]float64), in.count(), d.weight.Shape.Cols)
	var err error
	if d.training, err = d.overlapsOf(ctx, d.features); errors.Is(err, errOverflow) {
		err = errUnfit
	}
	return d, err
}

func (d *dual) overlapsOf(ctx context.Context, e *evaluation) (overlaps, error) {
	products, err := e.innerProducts(ctx, d.features, blockBytes)
	if err != nil {
		return overlaps{}, err
	}
	classes := d.coefficients.Cols
	logits := flat.In(new([]float64), e.in.count(), classes)
	return overlaps{products.RawMatrix(), logits}, e.each(ctx, 0, logits.Rows, func(first int, columns Matrix) {
		linalg.Gemm(blas.Trans, blas.NoTrans, 1, columns, flat.Of(d.start, columns.Rows, classes), 0, flat.Rows(logits, first, columns.Cols))
	})
}

// complete replaces the logits of the starting weights by the present ones.
func (d *dual) complete(o overlaps) {
	linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, o.products, d.coefficients, d.kept[0], o.logits)
	for i := 0; i < o.logits.Rows && d.bias != nil; i++ {
		linalg.Axpy(1, d.bias, flat.Row(o.logits, i))
	}
}

func (d *dual) forward(batch []int) []float64 {
	classes := d.coefficients.Cols
	o := overlaps{flat.In(&d.buffers[0], len(batch), d.coefficients.Rows), flat.In(&d.buffers[1], len(batch), classes)}
	for s, i := range batch {
		copy(flat.Row(o.products, s), flat.Row(d.training.products, i))
		copy(flat.Row(o.logits, s), flat.Row(d.training.logits, i))
	}
	d.complete(o)
	linalg.Transpose(flat.In(&d.buffers[2], classes, len(batch)), o.logits)
	return d.buffers[2]
}

func (d *dual) learn(batch []int, gradient []float64) {
	if d.Decay > 0 {
		for _, data := range [...][]float64{d.kept[:], d.coefficients.Data, d.bias} {
			linalg.Scale(1-d.rate*d.Decay, data)
		}
	}
	for s, i := range batch {
		row := flat.Row(d.coefficients, i)
		for class := range row {
			change := -d.rate * gradient[class*len(batch)+s]
			if row[class] += change; d.bias != nil {
				d.bias[class] += change
			}
		}
	}
}

func (d *dual) state() [][]float64 { return [][]float64{d.kept[:], d.coefficients.Data, d.bias} }

func (*dual) resume() {}

func (d *dual) settle() {
	copy(d.weight.Data, d.start)
	linalg.Scale(d.kept[0], d.weight.Data)
	// Its only error is that of the context.
	_ = d.features.each(context.Background(), 0, d.coefficients.Rows, func(first int, columns Matrix) {
		linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, columns, flat.Rows(d.coefficients, first, columns.Cols), 1, d.weight.Channel(0))
	})
}

// remembers reports whether the dual can keep so many inner products of each sample for the next epoch.
func (*dual) remembers(in *input, products int) bool {
	return in.key != "" && in.count()*products <= mostProducts
}

// cosinesOf returns those of other samples, which are the same in every epoch.
func (d *dual) cosinesOf(ctx context.Context, in *input) (*mat.Dense, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.cosines[in.key] == nil {
		cosines, err := d.features.owner.cosines(ctx, in)
		if err != nil {
			return nil, err
		}
		d.cosines[in.key] = cosines
	}
	return mat.DenseCopyOf(d.cosines[in.key]), nil
}

// logitsOf returns the present logits of other samples, such as the test samples of a curve.
func (d *dual) logitsOf(ctx context.Context, in *input) (*mat.Dense, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	o, found := d.others[in.key]
	if !found {
		t := d.features.owner
		p, err := t.record(mode{}, t.above(ctx, in))
		if err != nil {
			return nil, err
		}
		p.Keep(p.head.in)
		if o, err = d.overlapsOf(ctx, &evaluation{pass: p, result: p.head.in, in: in}); err != nil {
			return nil, err
		}
		d.others[in.key] = o
	}
	o.logits.Data = slices.Clone(o.logits.Data)
	d.complete(o)
	return flat.Dense(o.logits), nil
}
