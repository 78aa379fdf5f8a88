// Package pictures holds the steps that work on a clip's pictures before they are numbers.
//
// The frames stream through three places, a few at a time:
//
//  1. [Faces], if it is a step, replaces each with the aligned face, and drops those without one.
//  2. The dataset's image key resizes and equalises them.
//  3. One of [ONNX], [Command], [HOG] and [LBP] describes each by a row of numbers.
//     Without any, the row is the grey levels.
//
// An [Extractor] runs the steps. Its result for a clip depends on nothing but that clip.
package pictures

import (
	"context"
	"path/filepath"

	"repro/datasets/internal/inference"
	"repro/datasets/internal/store"
	"repro/datasets/internal/stream"
	"repro/datasets/spec"
	"repro/internal/formats/frames"
)

// Step is a pointer to a [Faces], [ONNX], [Command], [HOG] or [LBP].
type Step interface {
	spec.PictureStep
	// install gives a resolved step its place.
	install(ctx context.Context, e *Extractor)
}

// Extractor turns clips into numbers. It is safe for concurrent use, and must be closed.
type Extractor struct {
	image   spec.Image
	cache   *store.Store
	strict  bool
	runtime inference.Runtime
	// cropper is nil without faces, and describer if the rows are grey levels.
	cropper   *cropper
	describer *describer
	program   *program
}

// describer turns a batch of pictures of one size into an array with a row for each.
type describer struct {
	batch int
	Pooling
	run func(ctx context.Context, pictures []*frames.Colour) (stream.Array, error)
}

// New returns the extractor of some resolved steps. It starts no program until a clip needs it.
// If strict is set, the cached results of a program count only if all that it read is known.
func New(ctx context.Context, steps []Step, image spec.Image, cache *store.Store, strict bool) *Extractor {
	e := &Extractor{image: image, cache: cache, strict: strict}
	for _, step := range steps {
		step.install(ctx, e)
	}
	return e
}

// RunsProgram reports whether a step runs the user's program.
func (e *Extractor) RunsProgram() bool { return e.program != nil }

// Close ends the programs that the extractor started.
func (e *Extractor) Close() {
	e.runtime.Close()
	if e.program != nil {
		e.program.close()
	}
}

// resolveModel inspects a step's ONNX file, and finds the files that hold its weights, so that they join the keys.
func resolveModel(ctx context.Context, name string, find func(string) (string, error)) (file *inference.File, version string, err error) {
	path, err := find(name)
	if err != nil {
		return nil, "", err
	}
	if file, err = inference.Inspect(ctx, path); err != nil {
		return nil, "", err
	}
	for _, weights := range file.DataFiles {
		if _, err := find(filepath.Join(filepath.Dir(path), weights)); err != nil {
			return nil, "", err
		}
	}
	version, err = inference.Version(ctx)
	return file, version, err
}
