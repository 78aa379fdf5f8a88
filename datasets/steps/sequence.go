package steps

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/array"
)

// Velocity replaces T frames with the T − 1 differences between neighbours.
type Velocity struct {
	Positions bool `yaml:"positions" doc:"Put the later frame before each difference, which doubles the features."`
}

// Apply implements [Transform].
func (v *Velocity) Apply(frames *mat.Dense) (*mat.Dense, error) {
	rows, cols := frames.Dims()
	if rows < 2 {
		return nil, errors.New("it needs two frames; drop shorter samples with keep: {min_frames: 2}")
	}
	later := frames.Slice(1, rows, 0, cols)
	var change, both mat.Dense
	if change.Sub(later, frames.Slice(0, rows-1, 0, cols)); !v.Positions {
		return &change, nil
	}
	both.Augment(later, &change)
	return &both, nil
}

// Resample gives every sample one length. It keeps the first and last frames, and interpolates linearly between.
type Resample struct {
	Frames int `yaml:"frames" min:"0" max:"100000" doc:"The number of frames to give each sample, at least 2."`
}

// Validate checks that the length is given.
func (r *Resample) Validate() error {
	if r.Frames < 2 {
		return errors.New("frames: needs a length of at least 2, as in resample: {frames: 50}")
	}
	return nil
}

// Apply implements [Transform].
func (r *Resample) Apply(frames *mat.Dense) (*mat.Dense, error) {
	rows, cols := frames.Dims()
	if r.Frames > array.MaxElements/cols {
		return nil, fmt.Errorf("%d frames of %d features are more than the limit of 2^28 numbers", r.Frames, cols)
	}
	resampled := mat.NewDense(r.Frames, cols, nil)
	for t := range r.Frames {
		before, rest := t*(rows-1)/(r.Frames-1), t*(rows-1)%(r.Frames-1)
		frame := resampled.RawRowView(t)
		if copy(frame, frames.RawRowView(before)); rest > 0 {
			for j, next := range frames.RawRowView(before + 1) {
				frame[j] = between(frame[j], next, rest, r.Frames-1)
			}
		}
	}
	return resampled, nil
}

// between returns the point that is part of whole steps along the way from a to b.
func between(a, b float64, part, whole int) float64 { return a + (b-a)*(float64(part)/float64(whole)) }

// FillMissing mends what a tracker lost: values that are NaN, and frames that are all zeros.
// It interpolates each feature linearly, and repeats the nearest value at either end.
type FillMissing struct{}

// Apply implements [Transform].
func (*FillMissing) Apply(frames *mat.Dense) (*mat.Dense, error) {
	rows, cols := frames.Dims()
	filled := mat.DenseCopyOf(frames)
	data := filled.RawMatrix().Data
	last := slices.Repeat([]int{-1}, cols) // for each feature, the last frame that had it
	for t := range rows {
		frame := frames.RawRowView(t)
		if !slices.ContainsFunc(frame, func(x float64) bool { return x != 0 }) {
			continue
		}
		for j, x := range frame {
			if math.IsNaN(x) {
				continue
			}
			for gap := last[j] + 1; gap < t; gap++ {
				if data[gap*cols+j] = x; last[j] >= 0 {
					data[gap*cols+j] = between(data[last[j]*cols+j], x, gap-last[j], t-last[j])
				}
			}
			last[j] = t
		}
	}
	for j, t := range last {
		if t < 0 {
			return nil, fmt.Errorf("feature %d is missing from every frame; leave it out with columns, or the sample with keep.except", j+1)
		}
		for gap := t + 1; gap < rows; gap++ {
			data[gap*cols+j] = data[t*cols+j]
		}
	}
	return filled, nil
}
