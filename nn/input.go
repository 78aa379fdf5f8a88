package nn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/nn/graph"
	"repro/nn/internal/flat"
)

// Conditioning says how covariances and moments enter a network. Other forms enter as they are.
type Conditioning struct {
	Ridge     float64 `yaml:"ridge" min:"0" max:"1" doc:"The share of its trace that is added to each covariance's diagonal."`
	Normalize bool    `yaml:"normalize" doc:"Scale each covariance to a mean eigenvalue of 1, so that its units do not matter."`
}

// DefaultConditioning makes every covariance positive definite, in whatever units.
func DefaultConditioning() Conditioning { return Conditioning{Ridge: 1e-3, Normalize: true} }

func (c Conditioning) apply(x *mat.Dense) graph.Sample {
	const lifted = 1e-12 // a matrix of zeros has no logarithm
	sample, trace := graph.Sample{Matrix: x.RawMatrix()}, mat.Trace(x)
	d := float64(sample.Matrix.Rows)
	switch {
	case trace == 0 && (!c.Normalize || c.Ridge == 0):
		sample.Ridge = lifted
	case trace == 0:
		sample.Ridge = c.Ridge * d
	case c.Normalize:
		sample.Scale, sample.Ridge = d/trace, c.Ridge*d
	default:
		sample.Scale, sample.Ridge = 1, c.Ridge*trace
	}
	return sample
}

// Samples is the Value that the first layer gets.
type Samples struct {
	Form models.Form
	pass *pass
}

// Kind names the form.
func (s Samples) Kind() string { return string(s.Form) + "s" }

// Shape returns the size of a sample, with a channel for each view that is read.
func (s Samples) Shape() graph.Shape { return s.pass.input.Shape() }

// Tensor returns the samples, conditioned if they are covariances or moments.
func (s Samples) Tensor() *graph.Node { return s.pass.input }

// Semidefinite reports whether the samples are covariances or moments.
func (s Samples) Semidefinite() bool { return semidefinite(s.Form) }

func semidefinite(form models.Form) bool { return form == models.Covariance || form == models.Moment }

// Above reports whether it is known that no conditioned sample has an eigenvalue below a threshold.
// The network is recorded again for samples that give another answer.
func (s Samples) Above(threshold float64) bool {
	p := s.pass
	if c := p.owner.network.Conditioning; c.Normalize && c.Ridge*float64(s.Shape().Rows) >= threshold {
		return true
	}
	if _, asked := p.answers[threshold]; !asked {
		p.answers[threshold] = p.above != nil && p.above(threshold)
	}
	return p.answers[threshold]
}

var errNoSamples = errors.New("there are no samples, or one of them is nil")

// ShapeOf is [models.Samples.Shape], with an error if there are no samples.
func ShapeOf(samples models.Samples, classes int) (models.Shape, error) {
	if samples.Len() == 0 || slices.ContainsFunc(samples.Views, func(v models.View) bool { return len(v.Items) == 0 || slices.Contains(v.Items, nil) }) {
		return models.Shape{}, errNoSamples
	}
	return samples.Shape(classes), nil
}

// chooseViews returns the shape with only the views that the network reads.
func (n *Network) chooseViews(shape models.Shape) (models.Shape, error) {
	if n.View != AllViews || len(shape.Views) == 0 {
		view, err := models.OneView{View: n.View}.PickShape(shape)
		if err != nil {
			return shape, err
		}
		shape.Views = []models.ViewShape{view}
	}
	first := shape.Views[0]
	for _, view := range shape.Views {
		if view.Rows != first.Rows || view.Cols != first.Cols {
			return shape, fmt.Errorf("view: channels must have one size, but %q is %d×%d and %q is %d×%d",
				first.Name, first.Rows, first.Cols, view.Name, view.Rows, view.Cols)
		}
	}
	switch form := n.Layers.Reads(); {
	case shape.Form != form:
		return shape, fmt.Errorf("the network reads samples of form %s, not %s", form, shape.Form)
	case min(first.Rows, first.Cols, shape.Classes) < 1:
		return shape, fmt.Errorf("a network cannot sort samples of %d×%d into %d classes", first.Rows, first.Cols, shape.Classes)
	case form == models.Subspace && first.Cols > first.Rows:
		return shape, fmt.Errorf("a basis of %d×%d has more columns than rows; give it as dimension × order", first.Rows, first.Cols)
	case semidefinite(form) && first.Rows != first.Cols:
		return shape, fmt.Errorf("a sample of form %s must be square, not %d×%d", form, first.Rows, first.Cols)
	}
	return shape, nil
}

// input is a set of samples that have been checked.
type input struct {
	samples  []graph.Sample // each sample's channels in turn
	channels int
	key      string // of their content, or empty
}

func (in *input) count() int { return len(in.samples) / in.channels }

// read checks that samples are like those that the network was laid out for.
func (t *Trained) read(ctx context.Context, samples models.Samples) (*input, error) {
	form, n := t.shape.Form, samples.Len()
	if samples.Form != form {
		return nil, fmt.Errorf("the network reads samples of form %s, not %s", form, samples.Form)
	}
	if n == 0 {
		return nil, errNoSamples
	}
	in, chosen := &input{channels: len(t.shape.Views)}, models.Samples{Form: form}
	in.samples = make([]graph.Sample, n*in.channels)
	for c, want := range t.shape.Views {
		choice := models.OneView{View: want.Name}
		if len(samples.Views) == 1 && samples.Views[0].Name == "" && in.channels == 1 {
			choice.View = ""
		} else if want.Name == "" && len(samples.Views) == in.channels {
			choice.View = samples.Views[c].Name
		}
		view, err := choice.Pick(samples)
		if err == nil {
			err = checkView(ctx, form, view, want, n)
		}
		if err != nil {
			return nil, err
		}
		for i, x := range view.Items {
			sample := graph.Sample{Matrix: x.RawMatrix(), Scale: 1}
			if semidefinite(form) {
				sample = t.network.apply(x)
			}
			in.samples[i*in.channels+c] = sample
		}
		chosen.Views = append(chosen.Views, view)
	}
	in.key = chosen.Key()
	return in, ctx.Err()
}

func checkView(ctx context.Context, form models.Form, view models.View, want models.ViewShape, n int) error {
	if err := view.Fits(form, want, n); err != nil {
		return err
	}
	// Curves would otherwise read every entry of the test samples after each epoch.
	_, err := models.Share(ctx, view.Key, "valid for a network", func() (bool, int64, error) {
		var buffers parallel.Scratch[[]float64]
		return true, 0, parallel.ForErr(ctx, n, func(i int) error {
			buffer := buffers.Get()
			defer buffers.Put(buffer)
			switch x := view.Items[i]; {
			case !linalg.Finite(x):
				return fmt.Errorf("sample %d holds NaN or an infinity", i+1)
			case form == models.Subspace && !orthonormal(x.RawMatrix(), buffer):
				return fmt.Errorf("the columns of sample %d are not orthonormal; pass the Q of its QR decomposition", i+1)
			case semidefinite(form):
				return CheckSemidefinite(x, i)
			}
			return nil
		})
	})
	return err
}

func orthonormal(basis Matrix, buffer *[]float64) bool {
	const tolerance = 1e-3 // wide enough for bases that were stored in single precision or as text
	gram := flat.In(buffer, basis.Cols, basis.Cols)
	linalg.GemmSerial(blas.Trans, blas.NoTrans, 1, basis, basis, 0, gram)
	for i := range basis.Cols {
		gram.Data[i*basis.Cols+i]--
	}
	return math.Sqrt(linalg.Dot(gram.Data, gram.Data)) <= tolerance*float64(basis.Cols)
}

// CheckSemidefinite tells most square matrices that are not symmetric and positive semidefinite, at next to
// no cost, from the diagonal, the first row and the first column. Its error calls x sample i+1.
func CheckSemidefinite(x *mat.Dense, i int) error {
	const largestTrace = 1e150 // keeps the squares of the entries finite
	trace := mat.Trace(x)
	for j, value := range x.RawRowView(0) {
		if tolerance := 1e-5 * trace; x.At(j, j) < -tolerance || math.Abs(value-x.At(j, 0)) > tolerance {
			return fmt.Errorf("sample %d is not a symmetric positive semidefinite matrix", i+1)
		}
	}
	if trace > largestTrace || trace > 0 && trace < 1/largestTrace {
		return fmt.Errorf("sample %d has the trace %g, too far from 1 to compute with; rescale the data", i+1, trace)
	}
	return nil
}

// above returns the function that answers [Samples.Above]. If ctx ends, it says no, which is always safe.
func (t *Trained) above(ctx context.Context, in *input) func(float64) bool {
	return func(threshold float64) bool {
		stage := fmt.Sprint("eigenvalues above ", threshold, t.network.Conditioning)
		answer, err := models.Share(ctx, in.key, stage, func() (bool, int64, error) {
			var low atomic.Bool
			err := parallel.ForErr(ctx, len(in.samples), func(i int) error {
				if !low.Load() && !sampleAbove(in.samples[i], threshold) {
					low.Store(true)
				}
				return nil
			})
			return !low.Load(), 0, err
		})
		return answer && err == nil
	}
}

func sampleAbove(x graph.Sample, threshold float64) bool {
	if x.Ridge >= threshold {
		return true
	}
	var shifted mat.Dense
	shifted.SetRawMatrix(x.Matrix)
	shifted = *mat.DenseCopyOf(&shifted)
	linalg.Scale(x.Scale, shifted.RawMatrix().Data)
	for i := range x.Matrix.Rows {
		shifted.Set(i, i, shifted.At(i, i)+x.Ridge-threshold)
	}
	_, err := linalg.Cholesky(&shifted)
	return err == nil
}
