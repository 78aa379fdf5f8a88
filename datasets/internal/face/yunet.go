// Package face finds faces with YuNet (Wu, Peng and Yu, 2023), follows one through a clip, and
// aligns it to a template.
package face

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"repro/datasets/internal/inference"
	"repro/internal/formats/frames"
)

// Points are the eyes, the nose and the corners of the mouth, those on the picture's left first.
// Each is x + iy in pixels, from the centre of the top left one.
type Points [5]complex128

// Box is an upright rectangle.
type Box struct{ Left, Top, Width, Height float64 }

// Face is what the detector finds.
type Face struct {
	Box
	Points Points
	Score  float64
}

func (b Box) area() float64 { return b.Width * b.Height }

// overlap returns the area of the intersection over that of the union.
func (b Box) overlap(c Box) float64 {
	width := min(b.Left+b.Width, c.Left+c.Width) - max(b.Left, c.Left)
	height := min(b.Top+b.Height, c.Top+c.Height) - max(b.Top, c.Top)
	if width <= 0 || height <= 0 {
		return 0
	}
	return width * height / (b.area() + c.area() - width*height)
}

// sameFace is the overlap above which two boxes are taken for one face.
const sameFace = 0.3

// YuNet has a grid of cells for each stride. Its outputs hold these numbers for each cell.
var (
	strides = [...]int{8, 16, 32}
	heads   = [...]struct {
		name string
		size int
	}{{"cls", 1}, {"obj", 1}, {"bbox", 4}, {"kps", 10}}
)

const (
	numbersPerCell = 16
	// The sides of YuNet's input are multiples of its longest stride.
	multiple = 32
)

func outputs() (names []string) {
	for _, stride := range strides {
		for _, head := range heads {
			names = append(names, fmt.Sprint(head.name, "_", stride))
		}
	}
	return names
}

// CheckDetector reports a model that is not YuNet.
func CheckDetector(file *inference.File) error {
	for _, name := range outputs() {
		if !file.Has(name) {
			return fmt.Errorf("%s is not a YuNet detector of 2023 or later: it has no output %s, only %q", file.Path, name, file.Outputs)
		}
	}
	return nil
}

// Detector finds faces.
type Detector struct{ network *inference.Network }

// NewDetector returns the detector in a file that has passed [CheckDetector].
func NewDetector(runtime *inference.Runtime, file *inference.File) Detector {
	// YuNet is all convolutions, so even a file that was exported for one size takes any.
	return Detector{runtime.Network(file, inference.Settings{
		Channels: "bgr", Mean: []float64{0, 0, 0}, Scale: []float64{1, 1, 1}, Outputs: outputs(), Multiple: multiple, Batch: 1,
	})}
}

// Find returns the faces in each of some pictures of one size, the surest first. It looks at
// them shrunk by the least whole factor that brings their longer side within maxSide.
func (d Detector) Find(ctx context.Context, pictures []*frames.Colour, maxSide int, threshold float64) ([][]Face, error) {
	width, height := pictures[0].Width, pictures[0].Height
	factor := (max(width, height)-1)/maxSide + 1
	found := make([][]Face, len(pictures))
	if min(width, height)/factor < strides[0] {
		return found, nil
	}
	padded := func(side int) int { return (side/factor + multiple - 1) / multiple * multiple }
	inputs := pictures
	if factor > 1 {
		inputs = make([]*frames.Colour, len(pictures))
		for i, picture := range pictures {
			inputs[i] = shrink(picture, image.Rect(0, 0, width, height), factor)
		}
	}
	output, err := d.network.Run(ctx, inputs)
	if err != nil {
		return nil, err
	}
	size := 0
	for _, stride := range strides {
		size += numbersPerCell * padded(width) / stride * padded(height) / stride
	}
	if len(output.Data) != size*len(pictures) {
		return nil, fmt.Errorf("the detector gives %d numbers for a picture for which YuNet gives %d", len(output.Data)/len(pictures), size)
	}
	for i := range found {
		found[i] = suppress(decode(output.Data[i*size:][:size], padded(width), padded(height), factor, threshold))
	}
	return found, nil
}

// decode turns the outputs for a picture that was shrunk by a factor into faces in the original.
func decode(output []float32, width, height, factor int, threshold float64) (faces []Face) {
	for _, stride := range strides {
		columns := width / stride
		cells := columns * (height / stride)
		classes, objects, boxes, points := output[:cells], output[cells:2*cells], output[2*cells:6*cells], output[6*cells:]
		output = output[numbersPerCell*cells:]
		step, shift := float64(stride*factor), float64(factor-1)/2
		for cell, class := range classes {
			squared := float64(min(max(class, 0), 1)) * float64(min(max(objects[cell], 0), 1))
			if !(squared >= threshold*threshold) {
				continue
			}
			place := func(offsets []float32) complex128 {
				return complex((float64(cell%columns)+float64(offsets[0]))*step+shift, (float64(cell/columns)+float64(offsets[1]))*step+shift)
			}
			centre := place(boxes[4*cell:])
			w, h := step*math.Exp(float64(boxes[4*cell+2])), step*math.Exp(float64(boxes[4*cell+3]))
			f := Face{Box: Box{real(centre) - w/2, imag(centre) - h/2, w, h}, Score: math.Sqrt(squared)}
			for j := range f.Points {
				f.Points[j] = place(points[10*cell+2*j:])
			}
			if f.Points.Usable() {
				faces = append(faces, f)
			}
		}
	}
	return faces
}

// suppress keeps the surest of the boxes that show one face.
func suppress(faces []Face) (kept []Face) {
	slices.SortStableFunc(faces, func(a, b Face) int { return cmp.Compare(b.Score, a.Score) })
	for _, f := range faces {
		if !f.among(kept) {
			kept = append(kept, f)
		}
	}
	return kept
}

func (b Box) among(faces []Face) bool {
	return slices.ContainsFunc(faces, func(f Face) bool { return f.overlap(b) > sameFace })
}
