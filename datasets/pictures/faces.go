package pictures

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"repro/datasets/internal/face"
	"repro/datasets/internal/inference"
	"repro/datasets/spec"
	"repro/internal/formats/frames"
	"repro/internal/strictyaml"
)

// Faces replaces each frame with one face, aligned to a template, and drops frames without it.
type Faces struct {
	Detector  string   `yaml:"detector" doc:"YuNet's ONNX file."`
	Template  Template `yaml:"template" doc:"Where the face goes: arcface, dlib, or the [x, y] of the eyes, the nose and the mouth's corners. Use the one that the network was trained with."`
	Size      int      `yaml:"size" min:"0" max:"1024" doc:"The side of the aligned picture, in pixels. Default: that of a named template, 112 for arcface and 150 for dlib."`
	Threshold float64  `yaml:"threshold" above:"0" max:"1" doc:"The least score of a face."`
	MaxSide   int      `yaml:"max_side" min:"32" max:"8192" doc:"The detector sees frames shrunk to at most this side. It finds faces of about 10 to 300 pixels."`
	Refine    int      `yaml:"refine" min:"0" max:"5" doc:"How often the five points are found again in an upright close-up."`
	Follow    bool     `yaml:"follow" doc:"Follow one face from frame to frame. If false, take the largest of each, as suits a set of photographs."`

	file *inference.File
}

// NewFaces returns the defaults, to which a detector and a template must be added.
func NewFaces() *Faces { return &Faces{Threshold: 0.7, MaxSide: 640, Refine: 2, Follow: true} }

// Template is a name, or else five points as x and y from the centre of the top left pixel.
type Template struct {
	Name   string
	Points [][]float64
}

func templateNames() []string { return slices.Sorted(maps.Keys(face.Templates)) }

// UnmarshalYAML accepts a name or a list of points.
func (t *Template) UnmarshalYAML(node *strictyaml.Node) error {
	if *t = (Template{}); node.Decode(&t.Name) != nil && node.Decode(&t.Points) != nil {
		return fmt.Errorf("want one of %v, or five points such as [38.3, 51.7]", templateNames())
	}
	return nil
}

// MarshalYAML writes what UnmarshalYAML reads.
func (t Template) MarshalYAML() (any, error) {
	if t.Points == nil {
		return t.Name, nil
	}
	return t.Points, nil
}

// JSONSchema describes what UnmarshalYAML accepts.
func (Template) JSONSchema() map[string]any {
	list := func(count int, items any) map[string]any {
		return map[string]any{"type": "array", "minItems": count, "maxItems": count, "items": items}
	}
	return map[string]any{"anyOf": []any{map[string]any{"enum": templateNames()}, list(5, list(2, map[string]any{"type": "number"}))}}
}

// Validate reports options that do not fit together.
func (f *Faces) Validate() error {
	if f.Detector == "" {
		return errors.New("detector: name YuNet's ONNX file, such as face_detection_yunet_2023mar.onnx from the OpenCV Zoo")
	}
	_, err := f.template()
	return err
}

// template has no default, since a wrong one costs accuracy and shows in no other way.
func (f *Faces) template() (face.Template, error) {
	if f.Template.Points == nil {
		named, ok := face.Templates[f.Template.Name]
		if !ok {
			return named, fmt.Errorf("template: give the one that the network was trained with: one of %v, or five points", templateNames())
		}
		if f.Size > 0 {
			named = named.Resized(f.Size)
		}
		return named, nil
	}
	t := face.Template{Side: f.Size}
	if len(f.Template.Points) != len(t.Points) || slices.ContainsFunc(f.Template.Points, func(p []float64) bool { return len(p) != 2 }) {
		return t, errors.New("template: give five points as [x, y]: the eyes, the nose and the mouth's corners")
	}
	for i, p := range f.Template.Points {
		if t.Points[i] = complex(p[0], p[1]); !(0 <= min(p[0], p[1]) && max(p[0], p[1]) < float64(f.Size)) {
			return t, fmt.Errorf("template: the point %v is outside a picture of size %d; set size to the side that the points are for", p, f.Size)
		}
	}
	if p := t.Points; !p.Usable() || real(p[0]) >= real(p[1]) || real(p[3]) >= real(p[4]) || max(imag(p[0]), imag(p[1])) >= min(imag(p[3]), imag(p[4])) || real(p[1]-p[0]) < 1 {
		return t, errors.New("template: the points must be in pixels and in this order: the eye on the picture's left, the other eye, the nose, the mouth's left corner, its right one")
	}
	return t, nil
}

// Gives implements [spec.PictureStep].
func (*Faces) Gives() string { return spec.GivesPictures }

// Resolve reads the detector's file, and returns the release of ONNX Runtime.
func (f *Faces) Resolve(ctx context.Context, find func(name string) (string, error)) (version string, err error) {
	if f.file, version, err = resolveModel(ctx, f.Detector, find); err != nil {
		return "", err
	}
	return version, face.CheckDetector(f.file)
}

func (f *Faces) install(_ context.Context, e *Extractor) {
	template, _ := f.template() // Validate has passed.
	e.cropper = &cropper{f, template, face.NewDetector(&e.runtime, f.file)}
}

type cropper struct {
	options  *Faces
	template face.Template
	detector face.Detector
}

const detectorBatch = 16

// crop detects and aligns several batches at once. Only the tracking between the two must go frame by frame.
func (c *cropper) crop(ctx context.Context, clip Clip, atOnce int, counts *Counts) Clip {
	type detected struct {
		pictures []*frames.Colour
		faces    [][]face.Face
	}
	type picked struct {
		pictures []*frames.Colour
		points   []face.Points
	}
	detections := mapped(batches(clip, detectorBatch), atOnce, func(batch []*frames.Colour) (detected, error) {
		faces, err := c.detector.Find(ctx, batch, c.options.MaxSide, c.options.Threshold)
		return detected{batch, faces}, err
	})
	picks := func(each func(picked) error) error {
		var tracker face.Tracker
		return detections(func(d detected) error {
			var p picked
			for i, faces := range d.faces {
				if !c.options.Follow {
					tracker = face.Tracker{}
				}
				if f, ok := tracker.Next(faces); ok {
					p.pictures, p.points = append(p.pictures, d.pictures[i]), append(p.points, f.Points)
				}
			}
			counts.Faceless, counts.Restarts = counts.Faceless+len(d.faces)-len(p.points), tracker.Restarts
			if p.points == nil {
				return nil
			}
			return each(p)
		})
	}
	crops := mapped(picks, atOnce, func(p picked) ([]*frames.Colour, error) {
		for range c.options.Refine {
			if err := c.detector.Refine(ctx, p.pictures, p.points); err != nil {
				return nil, err
			}
		}
		for i, picture := range p.pictures {
			p.pictures[i] = c.template.Align(picture, p.points[i])
		}
		return p.pictures, nil
	})
	return func(each func(*frames.Colour) error) error {
		return crops(func(batch []*frames.Colour) error {
			for _, picture := range batch {
				if err := each(picture); err != nil {
					return err
				}
			}
			return nil
		})
	}
}
