package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
)

const defaultOrder = 10

// offered lists the forms that each kind of file can give.
var offered = map[string][]Form{
	holdsFrames:     {FormSubspace, FormCovariance, FormMoment, FormVector},
	holdsCovariance: {FormSubspace, FormCovariance},
	holdsSubspace:   {FormSubspace},
	holdsVector:     {FormVector},
	holdsGraph:      {FormGraph},
}

func (r Reading) offers(form Form) bool { return slices.Contains(offered[r.holds()], form) }

func (r Reading) errNotOffered(form Form) error {
	if r.offers(form) {
		return nil
	}
	if r.holds() == holdsFrames {
		return fmt.Errorf("the files hold frames, not a %s", form)
	}
	return fmt.Errorf("the files hold a %s for each sample, from which no %s can be made", r.holds(), form)
}

// order returns the order for a view, given the rows of its data.
func (s Spec) order(view string, rows int) int {
	for _, name := range sortedKeys(s.Subspace.Orders) {
		if canonical(name) == canonical(view) {
			return s.Subspace.Orders[name]
		}
	}
	if s.holds() == holdsSubspace {
		return cmp.Or(s.Subspace.Order, rows)
	}
	return cmp.Or(s.Subspace.Order, defaultOrder)
}

// converter turns one view of a sample, as its files hold it, into the form that a model sees.
type converter struct {
	Holds     string
	Center    bool
	EmbedMean bool
}

func (s Spec) converter() converter { return converter{s.holds(), s.Subspace.Center, s.EmbedMean} }

var errNotUsable = errors.New("not a number between ±1e100")

// check reports numbers that no form could be made from.
func (c converter) check(data *mat.Dense) error {
	const largest = 1e100 // Sums of squares, and their products, stay finite.
	rows, cols := data.Dims()
	suspects := data.RawMatrix().Data
	if linalg.Dot(suspects, suspects) < largest {
		suspects = nil // That is the usual case, and much quicker to tell.
	}
	for i, x := range suspects {
		if !(math.Abs(x) <= largest) {
			if c.Holds == holdsFrames {
				return fmt.Errorf("feature %d of frame %d is %g, %w", i%cols+1, i/cols+1, x, errNotUsable)
			}
			return fmt.Errorf("its %s holds %g, %w", c.Holds, x, errNotUsable)
		}
	}
	switch {
	case c.Holds == holdsCovariance && rows != cols:
		return fmt.Errorf("a covariance must be square, and this is %d×%d; check holds and axes", rows, cols)
	case c.Holds == holdsCovariance:
		return checkCovariance(data)
	case c.Holds == holdsSubspace && rows >= cols:
		return fmt.Errorf("a basis needs more rows than columns, and this is %d×%d; check holds and axes", cols, rows)
	}
	return nil
}

// checkCovariance allows for the rounding of single precision and of text.
func checkCovariance(c *mat.Dense) error {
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

// convert leaves data as it is, but the result may share its memory.
func (c converter) convert(data *mat.Dense, form Form, order int) (*mat.Dense, error) {
	switch {
	case form == FormSubspace:
		return c.basis(data, order)
	case form == FormVector || form == FormGraph:
		mean := meanFrame(data)
		return mat.NewDense(len(mean), 1, mean), nil
	case c.Holds == holdsCovariance:
		return symmetric(data), nil
	case form == FormCovariance && c.EmbedMean:
		data = withOnes(data)
	case form == FormCovariance:
		data = centred(data)
	}
	moment := linalg.Gram(data)
	linalg.Scale(1/float64(data.RawMatrix().Rows), moment.RawMatrix().Data)
	return moment, nil
}

// basis returns a [*linalg.RankError] if the sample spans too little.
func (c converter) basis(data *mat.Dense, order int) (*mat.Dense, error) {
	rows, _ := data.Dims()
	switch {
	case c.Holds == holdsCovariance:
		return leadingEigenvectors(symmetric(data), order)
	case c.Holds == holdsSubspace:
		if data = frameRange(data, 0, min(rows, order)); rows >= order && orthonormalRows(data) {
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

func isRankError(err error) bool {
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

// window returns the bounds of the i-th sub-clip of a sequence, which is at least the given length if it can be.
// Without sub-clips, it is the whole sequence.
func (c Clips) window(i, frames, least int) (first, end int) {
	if c.Count == 0 {
		return 0, frames
	}
	length := min(frames, max(least, roundUp(c.Length, frames)))
	if c.Count == 1 {
		first = (frames - length) / 2
	} else {
		first = i * (frames - length) / (c.Count - 1)
	}
	return first, first + length
}

// resolved spells out the defaults.
func (c Clips) resolved() Clips {
	if c.Count == 0 {
		return Clips{}
	}
	return Clips{c.Count, cmp.Or(c.Length, 0.5)}
}

// roundUp returns a share of n, rounded up, without being misled by 0.7·10 = 7.000000000000001.
func roundUp(share float64, n int) int { return max(1, int(math.Ceil(share*float64(n)-1e-9))) }
