package nn

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/nn/graph"
	"repro/nn/internal/flat"
)

// Weight is a matrix for each channel that a network keeps.
type Weight struct {
	// Name is the layer's type, its number among those of that type, and the layer's word for it, as in "bimap2.w".
	Name  string
	Shape graph.Shape
	// On is where training moves it. It is nil for a state, such as a running mean.
	On Manifold
	// Data holds the channels' matrices one after the other, each row by row.
	Data []float64

	start   Init
	ordinal int
}

// Channel returns one matrix, in place.
func (w *Weight) Channel(c int) Matrix { return flat.Nth(w.Data, c, w.Shape.Rows, w.Shape.Cols) }

func (w *Weight) draw(ctx context.Context, env models.Env) error {
	w.Data = make([]float64, w.Shape.Size())
	return parallel.ForErr(ctx, w.Shape.Channels, func(c int) error {
		w.start(flat.Dense(w.Channel(c)), Draw{env, w.Name, w.ordinal, c})
		return nil
	})
}

// Init fills one channel of a weight, which holds zeros, with its starting value.
type Init func(w *mat.Dense, d Draw)

// Draw says which matrix an [Init] fills.
type Draw struct {
	Env  models.Env
	Name string
	// Layer counts from 0 among the layers of one type.
	Layer, Channel int
}

// Rand returns the matrix's own random stream. Layers of other types do not change it, so ablations stay paired.
func (d Draw) Rand() *rand.Rand { return d.Env.Rand("initialisation/"+d.Name, d.Channel) }

// Filled starts every entry at one value.
func Filled(value float64) Init {
	return func(w *mat.Dense, _ Draw) { fill(w, func() float64 { return value }) }
}

// Uniform starts every entry at random within ±bound.
func Uniform(bound float64) Init {
	return func(w *mat.Dense, d Draw) {
		rng := d.Rand()
		fill(w, func() float64 { return bound * (2*rng.Float64() - 1) })
	}
}

// Identity starts with ones on the diagonal.
func Identity(w *mat.Dense, _ Draw) {
	rows, cols := w.Dims()
	for i := range min(rows, cols) {
		w.Set(i, i, 1)
	}
}

// Orthonormal starts with random orthonormal rows.
func Orthonormal(w *mat.Dense, d Draw) { FillOrthonormal(w, d.Rand()) }

// FillOrthonormal is [Orthonormal] from a given stream.
func FillOrthonormal(w *mat.Dense, rng *rand.Rand) {
	rows, cols := w.Dims()
	linalg.Transpose(w.RawMatrix(), linalg.RandomOrthonormal(rng, cols, rows).RawMatrix())
}

func fill(w *mat.Dense, next func() float64) {
	data := w.RawMatrix().Data
	for i := range data {
		data[i] = next()
	}
}
