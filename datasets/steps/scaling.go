package steps

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// UnitLength divides each frame by its Euclidean length. A frame of zeros stays as it is.
type UnitLength struct{}

// Apply implements [Transform].
func (*UnitLength) Apply(frames *mat.Dense) (*mat.Dense, error) {
	scaled := mat.DenseCopyOf(frames)
	for t := range scaled.RawMatrix().Rows {
		frame := scaled.RawRowView(t)
		if length := floats.Norm(frame, 2); length > 0 {
			for j := range frame {
				frame[j] /= length
			}
		}
	}
	return scaled, nil
}

// Standardize subtracts each feature's mean over all training frames, and divides by its standard deviation,
// which is taken over the number of frames, not one less. A feature that never varies is only centred.
type Standardize struct{}

// NewFit implements [Learner].
func (*Standardize) NewFit() Fit { return &moments{} }

// ApplyLearned implements [Learner]. It takes the means, and then the deviations.
func (*Standardize) ApplyLearned(learned []float64, frames *mat.Dense) (*mat.Dense, error) {
	rows, cols := frames.Dims()
	if len(learned) != 2*cols {
		return nil, fmt.Errorf("it was fitted on %d features, not %d", len(learned)/2, cols)
	}
	scaled := mat.DenseCopyOf(frames)
	for t := range rows {
		floats.Sub(scaled.RawRowView(t), learned[:cols])
		floats.Div(scaled.RawRowView(t), learned[cols:])
	}
	return scaled, nil
}

// moments follows Welford's method, which a large mean does not upset. It passes over missing values.
type moments struct{ count, mean, squares []float64 }

func (m *moments) Add(frames *mat.Dense) error {
	rows, cols := frames.Dims()
	if m.count == nil {
		m.count, m.mean, m.squares = make([]float64, cols), make([]float64, cols), make([]float64, cols)
	}
	for t := range rows {
		for j, x := range frames.RawRowView(t) {
			if change := x - m.mean[j]; !math.IsNaN(x) {
				m.count[j]++
				m.mean[j] += change / m.count[j]
				m.squares[j] += change * (x - m.mean[j])
			}
		}
	}
	return nil
}

func (m *moments) Learned() ([]float64, error) {
	const rounding = 1e-13 // A smaller deviation, as a share of the mean, is only the noise of earlier arithmetic.
	learned := slices.Clone(m.mean)
	for j, squares := range m.squares {
		deviation := math.Sqrt(squares / m.count[j])
		if !(deviation > rounding*math.Abs(m.mean[j])) {
			deviation = 1
		}
		learned = append(learned, deviation)
	}
	return learned, nil
}
