package graph

import "fmt"

// Shape is the size of a node: a matrix of Rows × Cols in each channel.
type Shape struct {
	Channels, Rows, Cols int
	// Batched says that each sample has such matrices of its own. A weight is not batched.
	Batched bool
}

// Matrices returns the shape of so many matrices that all samples share.
func Matrices(channels, rows, cols int) Shape { return Shape{channels, rows, cols, false} }

// With returns the shape with matrices of another size.
func (s Shape) With(rows, cols int) Shape {
	s.Rows, s.Cols = rows, cols
	return s
}

// Size returns the number of entries, for one sample.
func (s Shape) Size() int { return s.Channels * s.Rows * s.Cols }

// Count is [Shape.Size] in floating point, which sizes that have not been checked cannot overflow.
func (s Shape) Count() float64 { return float64(s.Channels) * float64(s.Rows) * float64(s.Cols) }

// String gives the size as "16 × 60×10", or as "60×10" if there is one channel.
func (s Shape) String() string {
	if s.Channels == 1 {
		return fmt.Sprintf("%d×%d", s.Rows, s.Cols)
	}
	return fmt.Sprintf("%d × %d×%d", s.Channels, s.Rows, s.Cols)
}

// Index is the place of an entry, counted from 0.
type Index struct{ Channel, Row, Col int }

func (s Shape) offset(at Index) int { return (at.Channel*s.Rows+at.Row)*s.Cols + at.Col }

// each visits the entries in the order of their offsets.
func (s Shape) each(visit func(at Index)) {
	for c := range s.Channels {
		for i := range s.Rows {
			for j := range s.Cols {
				visit(Index{c, i, j})
			}
		}
	}
}

// ShapeError is what a primitive panics with if its operands do not fit.
type ShapeError string

func (e ShapeError) Error() string { return string(e) }

func require(holds bool, format string, args ...any) {
	if !holds {
		panic(ShapeError(fmt.Sprintf(format, args...)))
	}
}

func (x *Node) requireSquare(what string) int {
	require(x.shape.Rows == x.shape.Cols, "%s needs square matrices, not %v", what, x.shape)
	return x.shape.Rows
}
