package grnet

import (
	"math"

	"repro/models/internal/lanes"
)

// unit is what the backward pass needs of one output channel of four samples.
// Its matrices are transposed: each row is a basis vector.
type unit struct {
	bases    lanes.Matrix // for each merged channel [Qᵀ | R⁻ᵀ], or the input if it is not normalised
	halved   lanes.Matrix
	singular singular
	result   lanes.Matrix // a view of the last of those that the stage uses
	signs    lanes.Matrix
}

type unitScratch struct {
	gradient, wider, small, strip lanes.Matrix
	singular                      singularScratch
}

func (u *unit) forward(s *stageRun, in, out lanes.Group, w *unitScratch) {
	q := s.order
	u.bases.Resize(s.merged*q, s.rows+q)
	for c := range s.merged {
		in.From(c * s.rows * q).Load(u.bases.Slice(c*q, 0, q, s.rows))
		if s.normalize {
			lanes.Orthonormalize(u.bases.Slice(c*q, 0, q, s.rows+q))
		}
	}
	u.result = u.bases.Slice(0, 0, s.merged*q, s.rows)
	if s.halve {
		u.halved.Resize(q, s.dim())
		halve(u.halved, u.result)
		u.result = u.halved
	}
	if s.singular {
		u.result = u.singular.forward(u.result, q, &w.singular)
	}
	switch {
	case !s.last:
		out.Store(u.result)
	case s.projMap:
		out.StoreProduct(u.result, u.result, &w.strip)
	default:
		u.findSigns()
		w.gradient.Resize(q, s.dim())
		u.flip(w.gradient, u.result)
		out.Store(w.gradient)
	}
}

// backward writes to in the gradient by what forward read there, given that by its output in out.
func (u *unit) backward(s *stageRun, in, out lanes.Group, w *unitScratch) {
	q := s.order
	w.gradient.Resize(q, s.dim())
	gradient := w.gradient
	if s.last && s.projMap {
		out.MulSymmetric(gradient, u.result, &w.strip)
	} else {
		out.Load(gradient)
	}
	if s.last && !s.projMap {
		u.flip(gradient, gradient)
	}
	if s.singular {
		gradient = u.singular.backward(gradient, s.exactBasis, &w.singular)
	}
	if s.halve {
		w.wider.Resize(q, s.rows)
		unhalve(w.wider, gradient)
		gradient = w.wider
	}
	for c := range s.merged {
		part := gradient.Slice(c*q, 0, q, s.rows)
		if s.normalize {
			part = throughQR(part, u.bases.Slice(c*q, 0, q, s.rows), u.bases.Slice(c*q, s.rows, q, q), w)
		}
		in.From(c * s.rows * q).Store(part)
	}
}

// throughQR is the backward pass of [reOrth], transposed: R⁻¹(Gᵀ − S·Qᵀ). It overwrites the gradient.
func throughQR(gradient, basis, inverse lanes.Matrix, w *unitScratch) lanes.Matrix {
	q := basis.Rows
	w.small.Resize(q, q)
	lanes.Mul(w.small, gradient, basis.T())
	for i := range q {
		lower := w.small.Row(i)[:i+1]
		lanes.Scale(lower, lanes.All(-1), lower)
		for j, value := range lower {
			*w.small.At(j, i) = value
		}
	}
	lanes.MulAdd(gradient.T(), basis.T(), w.small)
	w.strip.Resize(q, basis.Cols)
	lanes.Mul(w.strip.T(), gradient.T(), inverse)
	return w.strip
}

// halve sets each entry of dst to the mean of two neighbours in a row of src.
func halve(dst, src lanes.Matrix) {
	for i := range dst.Rows {
		means, row := dst.Row(i), src.Row(i)
		for j := range means {
			for l := range lanes.Width {
				means[j][l] = (row[2*j][l] + row[2*j+1][l]) / 2
			}
		}
	}
}

// unhalve is the backward pass of halve.
func unhalve(dst, src lanes.Matrix) {
	for i := range dst.Rows {
		row := dst.Row(i)
		for j, value := range src.Row(i) {
			row[2*j], row[2*j+1] = value, value
		}
		lanes.Scale(row, lanes.All(0.5), row)
	}
}

// findSigns chooses the signs of [fixSigns].
func (u *unit) findSigns() {
	u.signs.Resize(u.result.Rows, 1)
	for i := range u.result.Rows {
		row := u.result.Row(i)
		for l := range lanes.Width {
			low, high := row[0][l], row[0][l]
			for j := range row {
				low, high = min(low, row[j][l]), max(high, row[j][l])
			}
			u.signs.At(i, 0)[l] = math.Copysign(1, low+high)
		}
	}
}

func (u *unit) flip(dst, src lanes.Matrix) {
	for i := range src.Rows {
		lanes.Scale(dst.Row(i), *u.signs.At(i, 0), src.Row(i))
	}
}
