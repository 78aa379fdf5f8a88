package steps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"
)

// A skeleton's frame lists its joints one after another: x, y and z of the first, then of the second.

// checkJoints reports frames that are not made of joints, or that lack one of those named.
func checkJoints(frames *mat.Dense, size int, named ...int) error {
	_, features := frames.Dims()
	if features%size != 0 {
		return fmt.Errorf("%d features are not joints of %d columns each; check columns and rows_per_frame", features, size)
	}
	if last := slices.Max(named); last > features/size {
		return fmt.Errorf("there is no joint %d, since %d features make %d joints; check columns and rows_per_frame", last, features, features/size)
	}
	return nil
}

// checkPair reports an option that does not name two joints.
func checkPair(key string, joints []int) error {
	if len(joints) != 2 || joints[0] == joints[1] {
		return fmt.Errorf("%s: needs two different joints, as in [1, 2]", key)
	}
	return nil
}

// joint returns the columns of a joint, counted from 1.
func joint(frame []float64, number, size int) []float64 { return frame[(number-1)*size : number*size] }

// Root removes where the body is, and leaves its pose.
type Root struct {
	Joint int `yaml:"joint" min:"1" doc:"The joint that becomes the origin, counted from 1."`
	Size  int `yaml:"size" min:"1" doc:"The columns of a joint."`
}

// Apply implements [Transform].
func (r *Root) Apply(frames *mat.Dense) (*mat.Dense, error) {
	if err := checkJoints(frames, r.Size, r.Joint); err != nil {
		return nil, err
	}
	moved := mat.DenseCopyOf(frames)
	for t := range frames.RawMatrix().Rows {
		origin := joint(frames.RawRowView(t), r.Joint, r.Size)
		for point := range slices.Chunk(moved.RawRowView(t), r.Size) {
			for k := range point {
				point[k] -= origin[k]
			}
		}
	}
	return moved, nil
}

// Scale removes how tall the body is. It takes the bone's mean length over the sample, since a tracker's varies.
type Scale struct {
	Bone []int `yaml:"bone" min:"1" doc:"The two joints whose mean distance becomes 1, counted from 1."`
	Size int   `yaml:"size" min:"1" doc:"The columns of a joint."`
}

// Validate checks the bone.
func (s *Scale) Validate() error { return checkPair("bone", s.Bone) }

// Apply implements [Transform]. Frames in which the bone is missing, or has no length, do not count.
func (s *Scale) Apply(frames *mat.Dense) (*mat.Dense, error) {
	if err := checkJoints(frames, s.Size, s.Bone...); err != nil {
		return nil, err
	}
	var sum, seen float64
	for t := range frames.RawMatrix().Rows {
		frame := frames.RawRowView(t)
		if length := floats.Distance(joint(frame, s.Bone[0], s.Size), joint(frame, s.Bone[1], s.Size), 2); length > 0 {
			sum, seen = sum+length, seen+1
		}
	}
	if seen == 0 {
		return nil, fmt.Errorf("the joints %d and %d are never apart", s.Bone[0], s.Bone[1])
	}
	var scaled mat.Dense
	scaled.Scale(seen/sum, frames)
	return &scaled, nil
}

// Rotate removes which way the body faces. It turns about the origin, so it usually follows [Root].
type Rotate struct {
	Across    []int `yaml:"across" min:"1" doc:"Two joints, such as the hips. The x axis runs from the first to the second."`
	Up        []int `yaml:"up" min:"1" doc:"Two joints, such as pelvis and neck. The y axis is their direction, at right angles to x."`
	EachFrame bool  `yaml:"each_frame" doc:"Turn each frame to its own axes, which also removes a turn of the body. Default: all by the first frame's."`
}

// Validate checks the joints.
func (r *Rotate) Validate() error {
	return cmp.Or(checkPair("across", r.Across), checkPair("up", r.Up))
}

// Apply implements [Transform]. A frame whose joints give no axes takes those of the last that did, or else of the first.
func (r *Rotate) Apply(frames *mat.Dense) (*mat.Dense, error) {
	if err := checkJoints(frames, 3, slices.Concat(r.Across, r.Up)...); err != nil {
		return nil, err
	}
	var axes [3]r3.Vec
	rows, found := frames.RawMatrix().Rows, false
	for t := 0; t < rows && !found; t++ {
		axes, found = r.axes(frames.RawRowView(t))
	}
	if !found {
		return nil, errors.New("across and up are parallel, or missing, in every frame")
	}
	turned := mat.DenseCopyOf(frames)
	for t := range rows {
		if own, ok := r.axes(frames.RawRowView(t)); ok && r.EachFrame {
			axes = own
		}
		for point := range slices.Chunk(turned.RawRowView(t), 3) {
			p := vector(point)
			point[0], point[1], point[2] = r3.Dot(axes[0], p), r3.Dot(axes[1], p), r3.Dot(axes[2], p)
		}
	}
	return turned, nil
}

func (r *Rotate) axes(frame []float64) (axes [3]r3.Vec, ok bool) {
	direction := func(pair []int) r3.Vec {
		return r3.Unit(r3.Sub(vector(joint(frame, pair[1], 3)), vector(joint(frame, pair[0], 3))))
	}
	const leastSine = 1e-6
	x := direction(r.Across)
	normal := r3.Cross(x, direction(r.Up))
	z := r3.Unit(normal)
	return [3]r3.Vec{x, r3.Cross(z, x), z}, r3.Norm(normal) > leastSine
}

func vector(point []float64) r3.Vec { return r3.Vec{X: point[0], Y: point[1], Z: point[2]} }
