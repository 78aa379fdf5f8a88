package pictures

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"repro/datasets/internal/inference"
	"repro/datasets/internal/stream"
	"repro/internal/formats/frames"
)

// ONNX describes each frame by the output of a layer of a network.
type ONNX struct {
	Model    string    `yaml:"model" doc:"The network's ONNX file."`
	Output   string    `yaml:"output" doc:"The name of any layer's result. Default: the network's output."`
	Channels string    `yaml:"channels" enum:"rgb,bgr" doc:"The order in which the network wants the colours. One with a single channel gets grey."`
	Mean     []float64 `yaml:"mean" doc:"Subtracted from the levels 0–255: one number, or one for each channel in that order."`
	Scale    []float64 `yaml:"scale" doc:"What the result is then multiplied by: one number, or one for each channel."`
	Pooling  `yaml:",inline"`
	Batch    int `yaml:"batch" min:"1" max:"1024" doc:"The most frames that the network gets at once."`

	file     *inference.File
	settings inference.Settings
}

// NewONNX returns the defaults, to which a model must be added.
func NewONNX() *ONNX {
	return &ONNX{Channels: "rgb", Mean: []float64{0}, Scale: []float64{1}, Pooling: Pooling{poolNone}, Batch: 8}
}

// Validate reports options that do not fit together.
func (o *ONNX) Validate() error {
	switch {
	case o.Model == "":
		return errors.New("model: name the network's ONNX file")
	case len(o.Mean) != 1 && len(o.Mean) != 3:
		return errors.New("mean: give one number, or one for each of the three channels")
	case len(o.Scale) != 1 && len(o.Scale) != 3 || slices.Contains(o.Scale, 0):
		return errors.New("scale: give one number, or one for each of the three channels, and no 0")
	}
	return nil
}

// Resolve reads the network's file, and returns the release of ONNX Runtime.
func (o *ONNX) Resolve(ctx context.Context, find func(name string) (string, error)) (version string, err error) {
	if o.file, version, err = resolveModel(ctx, o.Model, find); err != nil {
		return "", err
	}
	if o.settings, err = o.fit(o.file); err != nil {
		return "", fmt.Errorf("%s %w", o.file.Path, err)
	}
	return version, nil
}

func (o *ONNX) install(_ context.Context, e *Extractor) {
	file, network := o.file, e.runtime.Network(o.file, o.settings)
	e.describer = &describer{o.Batch, o.Pooling, func(ctx context.Context, pictures []*frames.Colour) (stream.Array, error) {
		// Resizing unasked would hide a template that was made for another network.
		width, height := pictures[0].Width, pictures[0].Height
		if wantWidth, wantHeight := cmp.Or(file.Width, width), cmp.Or(file.Height, height); width != wantWidth || height != wantHeight {
			cure := fmt.Sprintf("resize them with image: {size: [%d, %d]}", wantWidth, wantHeight)
			if e.cropper != nil && len(e.image.Size) == 0 {
				cure = "give faces the template and size that it was trained with"
			}
			return stream.Array{}, fmt.Errorf("%s takes pictures of %s, and these are %d×%d; %s", file.Path, inference.Sizes(file.Width, file.Height), width, height, cure)
		}
		return network.Run(ctx, pictures)
	}}
}

// fit checks the options against the file. Its errors continue a sentence about that.
func (o *ONNX) fit(file *inference.File) (inference.Settings, error) {
	each := func(numbers []float64) []float64 { return slices.Repeat(numbers, file.Channels/len(numbers)) }
	s := inference.Settings{Channels: o.Channels, Mean: each(o.Mean), Scale: each(o.Scale), Outputs: []string{cmp.Or(o.Output, file.Outputs[0])}, Batch: o.Batch}
	if file.Channels == 1 {
		s.Channels = "grey"
	}
	switch {
	case len(s.Mean) == 0 || len(s.Scale) == 0:
		return s, errors.New("takes one grey channel, so mean and scale must be one number each")
	case file.TakesBytes() && (slices.ContainsFunc(o.Mean, func(x float64) bool { return x != 0 }) || slices.ContainsFunc(o.Scale, func(x float64) bool { return x != 1 })):
		return s, errors.New("takes bytes, which cannot be shifted or scaled; leave out mean and scale")
	case o.Output == "" && len(file.Outputs) > 1:
		return s, fmt.Errorf("has several outputs; set output to one of %q", file.Outputs)
	case !file.Has(s.Outputs[0]):
		const shown = 40
		var layers []string
		for _, layer := range file.Layers {
			if layer.Operator != "Constant" {
				layers = append(layers, fmt.Sprintf("%s (%s)", layer.Name, layer.Operator))
			}
		}
		return s, fmt.Errorf("has no layer %q; its last ones are %s", s.Outputs[0], strings.Join(layers[max(0, len(layers)-shown):], ", "))
	}
	return s, nil
}
