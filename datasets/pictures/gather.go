package pictures

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/inference"
	"repro/datasets/internal/stream"
	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/linalg"
)

// Pooling is the option of steps whose output may be a map, with channels at many positions.
type Pooling struct {
	Pool string `yaml:"pool" enum:"none,mean,moment" doc:"For a map of channels × height × width, or positions × channels: flatten it, average the positions, or keep only the clip's mean of xxᵀ over positions and frames."`
}

// The values of Pooling.Pool.
const (
	poolNone   = "none"
	poolMean   = "mean"
	poolMoment = "moment"
)

// Gives implements [spec.PictureStep].
func (p Pooling) Gives() string {
	if p.Pool == poolMoment {
		return spec.HoldsMoment
	}
	return spec.HoldsFrames
}

var errLongClip = errors.New("the frames hold more than 2^28 numbers; make them smaller with image: {size: [width, height]}, or describe them by fewer")

// gatherer joins the descriptions of a clip's frames.
type gatherer struct {
	pool string
	// shape is that which every frame must have.
	shape  []int
	frames int
	rows   []float64
	// moment is the sum of xxᵀ over so many positions.
	moment    *mat.Dense
	positions int
}

func (g *gatherer) addBatch(batch stream.Array) error {
	shape := batch.Shape[1:]
	row := make([]float64, len(batch.Data)/batch.Shape[0])
	for frame := range slices.Chunk(batch.Data, len(row)) {
		for i, x := range frame {
			if row[i] = float64(x); !(math.Abs(row[i]) <= math.MaxFloat32) {
				return fmt.Errorf("the description of frame %d holds %g; check the network, and the mean and scale of its input", g.frames+1, x)
			}
		}
		var err error
		switch g.pool {
		case poolMean:
			x := byPosition(row, shape)
			positions, channels := x.Dims()
			mean := linalg.Mul(mat.NewDense(1, positions, slices.Repeat([]float64{1 / float64(positions)}, positions)), x)
			err = g.addRow([]int{channels}, mean.RawRowView(0))
		case poolMoment:
			err = g.addMoment(byPosition(row, shape))
		default:
			err = g.addRow(shape, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// byPosition shows a frame's numbers as positions × channels.
func byPosition(numbers []float64, shape []int) mat.Matrix {
	switch len(shape) {
	case 0, 1:
		return mat.NewDense(1, len(numbers), numbers)
	case 2:
		return mat.NewDense(shape[0], shape[1], numbers)
	}
	return mat.NewDense(shape[0], len(numbers)/shape[0], numbers).T()
}

func (g *gatherer) count(shape []int) error {
	if g.frames++; g.frames == 1 {
		g.shape = shape
	}
	if !slices.Equal(shape, g.shape) {
		return fmt.Errorf("frame %d gives %s numbers, but the first gives %s; image: {size: [width, height]} gives pictures one size",
			g.frames, inference.Sizes(shape...), inference.Sizes(g.shape...))
	}
	return nil
}

func (g *gatherer) addRow(shape []int, row []float64) error {
	if len(g.rows)+len(row) > array.MaxElements {
		return errLongClip
	}
	g.rows = append(g.rows, row...)
	return g.count(shape)
}

func (g *gatherer) addMoment(x mat.Matrix) error {
	positions, channels := x.Dims()
	if channels > array.MaxElements/channels {
		return fmt.Errorf("the moment of %d channels has more than 2^28 numbers; choose an output with fewer", channels)
	}
	if err := g.count([]int{channels}); err != nil {
		return err
	}
	if g.positions += positions; g.moment == nil {
		g.moment = linalg.Gram(x)
	} else {
		g.moment.Add(g.moment, linalg.Gram(x))
	}
	return nil
}

func (g *gatherer) matrix() *mat.Dense {
	switch {
	case g.moment != nil:
		g.moment.Scale(1/float64(g.positions), g.moment)
		return g.moment
	case g.frames == 0:
		return nil
	}
	return mat.NewDense(g.frames, len(g.rows)/g.frames, g.rows)
}
