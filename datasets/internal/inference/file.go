package inference

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repro/internal/formats/onnx"
	"repro/internal/memo"
)

// File is a model file whose network takes pictures. It holds none of the weights.
type File struct {
	Path string
	// DataFiles are the files, relative to its folder, that hold weights of it.
	DataFiles []string
	// Width and Height are those of the pictures that it takes, or 0 for any.
	Width, Height int
	Channels      int
	Outputs       []string
	Layers        []onnx.Layer

	channelsLast bool
	dtype        string
	// stamp tells whether any of the files has changed since.
	stamp string
}

// dtypes names the types of input that pictures can be given as, by their numbers in ONNX.
var dtypes = map[int]string{1: "float32", 2: "uint8", 10: "float16", 11: "float64"}

// Inspect reads a model file, once in a run, and checks that its network takes pictures.
func Inspect(ctx context.Context, path string) (*File, error) {
	return memo.Do(ctx, "inference/file/"+path, func() (*File, int64, error) {
		model, stamp, err := read(path)
		if err != nil {
			return nil, 0, err
		}
		in := model.Input
		f := &File{Path: path, DataFiles: model.DataFiles, stamp: stamp, Outputs: model.Outputs, Layers: model.Layers, dtype: dtypes[in.Element]}
		switch isColours := func(size int) bool { return size == 1 || size == 3 }; {
		case f.dtype == "":
			err = fmt.Errorf("%s: its input %s holds neither bytes nor floating-point numbers, so it takes no pictures", path, in.Name)
		case len(in.Shape) == 4 && isColours(in.Shape[1]):
			f.Channels, f.Height, f.Width = in.Shape[1], in.Shape[2], in.Shape[3]
		case len(in.Shape) == 4 && isColours(in.Shape[3]):
			f.Height, f.Width, f.Channels, f.channelsLast = in.Shape[1], in.Shape[2], in.Shape[3], true
		default:
			err = fmt.Errorf("%s: its input %s has the shape %s, and pictures need batch×3×height×width or batch×height×width×3, or 1 in place of 3",
				path, in.Name, Sizes(in.Shape...))
		}
		return f, 0, err
	})
}

// Sizes writes a shape as 3×150×150, with "any" for 0.
func Sizes(shape ...int) string {
	words := make([]string, len(shape))
	for i, size := range shape {
		if words[i] = fmt.Sprint(size); size == 0 {
			words[i] = "any"
		}
	}
	return strings.Join(words, "×")
}

func read(path string) (model *onnx.Model, stamp string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	if model, err = onnx.Read(content); err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	for _, name := range append([]string{filepath.Base(path)}, model.DataFiles...) {
		if !filepath.IsLocal(name) {
			return nil, "", fmt.Errorf("%s keeps its weights in %s, which is outside its folder", path, name)
		}
		info, err := os.Stat(filepath.Join(filepath.Dir(path), name))
		if err != nil {
			return nil, "", fmt.Errorf("%s keeps its weights in another file: %w", path, err)
		}
		stamp += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
	}
	return model, stamp, nil
}

// TakesBytes reports whether the network's input holds whole levels.
func (f *File) TakesBytes() bool { return f.dtype == "uint8" }

// Has reports whether the network has a layer of that name.
func (f *File) Has(layer string) bool {
	return slices.ContainsFunc(f.Layers, func(l onnx.Layer) bool { return l.Name == layer })
}
