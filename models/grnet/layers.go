package grnet

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models/internal/lanes"
	"repro/models/internal/sgd"
)

// This file states the paper's layers. Each returns its output and its backward pass.

// backward turns the gradient of the loss by a layer's output into that by its input.
type backward func(gradient *mat.Dense) *mat.Dense

// Shares of the largest eigenvalue of OrthMap's input.
const (
	// Two eigenvalues this close are tied, and no gradient flows between their vectors.
	tied = 1e-10
	// An eigenvalue this small is rounding, and its vector is replaced by zeros.
	vanishing = 1e-14
)

// reOrth is Eq. 4, the Q of X = QR, with the backward pass of Eq. 15.
// A column that depends on those before it becomes zero.
func reOrth(x *mat.Dense) (*mat.Dense, backward) {
	q, r := linalg.QR(x)
	_, order := x.Dims()
	rounding := lanes.Dependent * mat.Norm(x, 2)
	for j := range order {
		if r.At(j, j) <= rounding {
			return reOrthWithout(x, j)
		}
	}
	return q, func(gradient *mat.Dense) *mat.Dense {
		// (I − QQᵀ)G + Q(QᵀG)_bsym is G − QS, where S mirrors the upper triangle of QᵀG.
		s := linalg.Mul(gradient.T(), q)
		linalg.MirrorLower(s)
		out := linalg.Mul(q, s)
		out.Sub(gradient, out)
		upper := blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: order, Stride: r.RawMatrix().Stride, Data: r.RawMatrix().Data}
		blas64.Trsm(blas.Right, blas.Trans, 1, upper, out.RawMatrix())
		return out
	}
}

func reOrthWithout(x *mat.Dense, column int) (*mat.Dense, backward) {
	rows, order := x.Dims()
	if order == 1 {
		zero := mat.NewDense(rows, 1, nil)
		return zero, func(*mat.Dense) *mat.Dense { return zero }
	}
	others := mat.NewDense(order, order-1, nil)
	for j := range order - 1 {
		if j < column {
			others.Set(j, j, 1)
		} else {
			others.Set(j+1, j, 1)
		}
	}
	q, back := reOrth(linalg.Mul(x, others))
	return linalg.Mul(q, others.T()), func(gradient *mat.Dense) *mat.Dense {
		return linalg.Mul(back(linalg.Mul(gradient, others)), others.T())
	}
}

// projMap is Eq. 5, XXᵀ.
func projMap(x *mat.Dense) (*mat.Dense, backward) {
	return linalg.Gram(x.T()), func(gradient *mat.Dense) *mat.Dense {
		var both mat.Dense
		both.Add(gradient, gradient.T())
		return linalg.Mul(&both, x)
	}
}

// poolWithin is Eq. 6 over 2×2 patches.
func poolWithin(x *mat.Dense) (*mat.Dense, backward) { return poolPatches(x, 2) }

// poolRows averages pairs of rows. If X is a factor of M = XXᵀ, this is a factor of poolWithin(M).
func poolRows(x *mat.Dense) (*mat.Dense, backward) { return poolPatches(x, 1) }

// poolPatches averages patches of two rows and the given number of columns.
func poolPatches(x *mat.Dense, width int) (*mat.Dense, backward) {
	rows, cols := x.Dims()
	share := 1 / float64(2*width)
	pooled := mat.NewDense(rows/2, cols/width, nil)
	for i := range rows {
		means := pooled.RawRowView(i / 2)
		for j, value := range x.RawRowView(i) {
			means[j/width] += share * value
		}
	}
	return pooled, func(gradient *mat.Dense) *mat.Dense {
		out := mat.NewDense(rows, cols, nil)
		out.Apply(func(i, j int, _ float64) float64 { return share * gradient.At(i/2, j/width) }, out)
		return out
	}
}

// poolAcross is Eq. 6 over channels. Its backward pass gives the gradient by each of them.
func poolAcross(xs []*mat.Dense) (*mat.Dense, backward) {
	share := 1 / float64(len(xs))
	mean := mat.DenseCopyOf(xs[0])
	for _, x := range xs[1:] {
		mean.Add(mean, x)
	}
	mean.Scale(share, mean)
	return mean, func(gradient *mat.Dense) *mat.Dense {
		var out mat.Dense
		out.Scale(share, gradient)
		return &out
	}
}

// orthMap is Eq. 7, the leading eigenvectors of a symmetric matrix, with the backward pass of Eq. 16.
// Unless exactBasis is set, what follows must depend only on their span. The terms between two
// of them then cancel, and are left out.
func orthMap(x *mat.Dense, order int, exactBasis bool) (*mat.Dense, backward) {
	n, _ := x.Dims()
	values, u, err := linalg.Eigen(x)
	if err != nil { // the training has diverged, which NaN tells the loss
		values, u = make([]float64, n), mat.NewDense(n, n, nil)
		floats.AddConst(math.NaN(), u.RawMatrix().Data)
	}
	leading := mat.DenseCopyOf(u.Slice(0, n, 0, order))
	leading.Apply(func(_, j int, value float64) float64 {
		if err == nil && values[j] <= vanishing*values[0] {
			return 0
		}
		return value
	}, leading)
	return leading, func(gradient *mat.Dense) *mat.Dense {
		inner := linalg.Mul(u.T(), gradient)
		inner.Apply(func(j, i int, value float64) float64 {
			if gap := values[i] - values[j]; (exactBasis || j >= order) && math.Abs(gap) > tied*values[0] {
				return value / gap
			}
			return 0
		}, inner)
		out := linalg.Mul(linalg.Mul(u, inner), leading.T())
		linalg.Symmetrize(out)
		return out
	}
}

// fixSigns makes the largest entry of each column positive, for a linear layer that reads a basis.
func fixSigns(x *mat.Dense) (*mat.Dense, backward) {
	_, order := x.Dims()
	signs := mat.NewDense(order, order, nil)
	for j := range order {
		column := mat.Col(nil, j, x)
		signs.Set(j, j, math.Copysign(1, floats.Max(column)+floats.Min(column)))
	}
	flip := func(m *mat.Dense) *mat.Dense { return linalg.Mul(m, signs) }
	return flip(x), flip
}

// packSymmetric returns a column that holds a symmetric matrix in packed form: see [sgd.Pack].
func packSymmetric(x *mat.Dense) (*mat.Dense, backward) {
	n, _ := x.Dims()
	packed := mat.NewDense(lanes.Packed(n), 1, nil)
	sgd.Pack(packed.RawMatrix().Data, 1, x.RawMatrix())
	return packed, func(gradient *mat.Dense) *mat.Dense {
		out := mat.NewDense(n, n, nil)
		sgd.Unpack(out.RawMatrix(), gradient.RawMatrix().Data, gradient.RawMatrix().Stride)
		return out
	}
}

// flatten returns a column that holds a matrix row by row.
func flatten(x *mat.Dense) (*mat.Dense, backward) {
	rows, cols := x.Dims()
	return mat.NewDense(rows*cols, 1, mat.DenseCopyOf(x).RawMatrix().Data), func(gradient *mat.Dense) *mat.Dense {
		return mat.NewDense(rows, cols, mat.Col(nil, 0, gradient))
	}
}
