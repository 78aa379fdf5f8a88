// Package forms turns the frames of one view into the matrix that a model takes, such as a subspace
// or a covariance, and fits the principal components that may come first.
package forms

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/decode"
	"repro/datasets/spec"
	"repro/internal/linalg"
	"repro/samples"
)

// Converter turns one view of a sample, as its files hold it, into the form that a model sees.
type Converter struct {
	Holds     string
	Center    bool
	EmbedMean bool
}

// ConverterFor returns the converter that the keys describe.
func ConverterFor(keys spec.Spec) Converter {
	return Converter{keys.Content(), keys.Subspace.Center, keys.EmbedMean}
}

// ErrNotUsable marks a number that is too large, or no number at all.
var ErrNotUsable = errors.New("not a number between ±1e100")

// Check reports numbers that no form could be made from.
func (c Converter) Check(data *mat.Dense) error {
	const largest = 1e100 // Sums of squares, and their products, stay finite.
	rows, cols := data.Dims()
	suspects := data.RawMatrix().Data
	if linalg.Dot(suspects, suspects) < largest {
		suspects = nil // That is the usual case, and much quicker to tell.
	}
	for i, x := range suspects {
		if !(math.Abs(x) <= largest) {
			if c.Holds == spec.HoldsFrames {
				return fmt.Errorf("feature %d of frame %d is %g, %w", i%cols+1, i/cols+1, x, ErrNotUsable)
			}
			return fmt.Errorf("its %s holds %g, %w", c.Holds, x, ErrNotUsable)
		}
	}
	switch {
	case spec.IsSquare(c.Holds) && rows != cols:
		return fmt.Errorf("a %s must be square, and this is %d×%d; check holds and axes", c.Holds, rows, cols)
	case spec.IsSquare(c.Holds):
		return CheckCovariance(data)
	case c.Holds == spec.HoldsSubspace && rows >= cols:
		return fmt.Errorf("a basis needs more rows than columns, and this is %d×%d; check holds and axes", cols, rows)
	}
	return nil
}

// CheckCovariance allows for the rounding of single precision and of text.
func CheckCovariance(c *mat.Dense) error {
	raw := c.RawMatrix()
	n, scale := raw.Rows, 0.0
	for i := range n {
		scale = max(scale, raw.Data[i*n+i])
	}
	tolerance := 1e-4 * scale
	for i := range n {
		if raw.Data[i*n+i] < -tolerance {
			return fmt.Errorf("it is no covariance: entry %d of its diagonal is negative", i+1)
		}
		for j := range i {
			if math.Abs(raw.Data[i*n+j]-raw.Data[j*n+i]) > tolerance {
				return fmt.Errorf("it is no covariance: the entries (%d, %d) and (%d, %d) differ; check holds", i+1, j+1, j+1, i+1)
			}
		}
	}
	return nil
}

// Convert leaves data as it is, but the result may share its memory.
func (c Converter) Convert(data *mat.Dense, form samples.Form, order int) (*mat.Dense, error) {
	switch {
	case form == samples.Subspace:
		return c.basis(data, order)
	case form == samples.Frames:
		return data, nil
	case form == samples.Vector || form == samples.Graph:
		mean := meanFrame(data)
		return mat.NewDense(len(mean), 1, mean), nil
	case spec.IsSquare(c.Holds):
		return symmetric(data), nil
	case form == samples.Covariance && c.EmbedMean:
		data = withOnes(data)
	case form == samples.Covariance:
		data = centred(data)
	}
	moment := linalg.Gram(data)
	linalg.Scale(1/float64(data.RawMatrix().Rows), moment.RawMatrix().Data)
	return moment, nil
}

// basis returns a [*linalg.RankError] if the sample spans too little.
func (c Converter) basis(data *mat.Dense, order int) (*mat.Dense, error) {
	rows, _ := data.Dims()
	switch {
	case spec.IsSquare(c.Holds):
		return leadingEigenvectors(symmetric(data), order)
	case c.Holds == spec.HoldsSubspace:
		if data = decode.FrameRange(data, 0, min(rows, order)); rows >= order && orthonormalRows(data) {
			return linalg.Transposed(data), nil
		}
	case c.Center:
		data = centred(data)
	case c.EmbedMean:
		data = withOnes(data)
	}
	basis, _, err := linalg.LeadingSingular(linalg.Transposed(data), order)
	return basis, err
}

// orthonormalRows reports whether a factorisation would improve on the rows by no more than rounding.
func orthonormalRows(a *mat.Dense) bool {
	const tolerance = 1e-14
	for i := range a.RawMatrix().Rows {
		row := a.RawRowView(i)
		if math.Abs(linalg.Dot(row, row)-1) > tolerance {
			return false
		}
		for j := range i {
			if math.Abs(linalg.Dot(row, a.RawRowView(j))) > tolerance {
				return false
			}
		}
	}
	return true
}

func leadingEigenvectors(covariance *mat.Dense, order int) (*mat.Dense, error) {
	const epsilon = 0x1p-52
	n, _ := covariance.Dims()
	values, vectors, err := linalg.Leading(covariance, min(order, n))
	if err != nil {
		return nil, err
	}
	rank := 0
	for rank < len(values) && values[rank] > float64(n)*epsilon*max(values[0], 0) {
		rank++
	}
	if rank < order {
		return nil, &linalg.RankError{Rank: rank}
	}
	return vectors, nil
}

// IsRankError reports whether a sample spans too little for its order.
func IsRankError(err error) bool {
	_, ok := errors.AsType[*linalg.RankError](err)
	return ok
}

// symmetric returns a itself if it is exactly symmetric.
func symmetric(a *mat.Dense) *mat.Dense {
	if mat.Equal(a, a.T()) {
		return a
	}
	s := mat.DenseCopyOf(a)
	linalg.Symmetrize(s)
	return s
}

func meanFrame(frames *mat.Dense) []float64 {
	rows, cols := frames.Dims()
	mean := make([]float64, cols)
	for i := range rows {
		linalg.Axpy(1, frames.RawRowView(i), mean)
	}
	linalg.Scale(1/float64(rows), mean)
	return mean
}

// minus returns the frames less one vector.
func minus(frames *mat.Dense, vector []float64) *mat.Dense {
	shifted := mat.DenseCopyOf(frames)
	for i := range shifted.RawMatrix().Rows {
		linalg.Axpy(-1, vector, shifted.RawRowView(i))
	}
	return shifted
}

// centred subtracts the first frame before the mean. Otherwise the rounding of a large mean
// would add a direction, and frames that are all the same would seem to have rank 1.
func centred(frames *mat.Dense) *mat.Dense {
	shifted := minus(frames, frames.RawRowView(0))
	mean := meanFrame(shifted)
	for i := range shifted.RawMatrix().Rows {
		linalg.Axpy(-1, mean, shifted.RawRowView(i))
	}
	return shifted
}

// withOnes appends 1 to each frame. The second moment of the result is [[C + mmᵀ, m], [mᵀ, 1]].
func withOnes(frames *mat.Dense) *mat.Dense {
	rows, cols := frames.Dims()
	data := make([]float64, 0, rows*(cols+1))
	for i := range rows {
		data = append(append(data, frames.RawRowView(i)...), 1)
	}
	return mat.NewDense(rows, cols+1, data)
}
