package datasets

import (
	"context"
	"crypto/sha256"
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/pattern"
	"repro/internal/formats/array"
)

// decoder turns the files of a unit into samples.
type decoder struct {
	Reading
	origin   origin
	cache    cache
	perClass int
	sources  []fieldSource
	// ignored are the variables that hold labels, not samples.
	ignored  []*pattern.Pattern
	variable *pattern.Pattern
	columns  []columnView
}

func newDecoder(spec Spec, o origin, c cache) *decoder {
	d := &decoder{Reading: spec.Reading, origin: o, cache: c, perClass: spec.PerClass, sources: slices.Collect(spec.fieldSources())}
	if variable, _ := spec.variablePattern(); variable != nil {
		d.variable, _ = pattern.Parse(spec.Variable + ".")
	}
	for _, source := range d.sources {
		name, _ := pattern.Parse(source.from)
		d.ignored = append(d.ignored, name)
	}
	d.columns, _ = spec.columnViews()
	return d
}

// decoded is the content of a unit.
type decoded struct {
	samples []rawSample
	digest  string
	// fileBytes is the size of the unit's files.
	fileBytes int64
}

// rawSample is a sample as its files hold it.
type rawSample struct {
	// suffix follows the unit's name, and tells the sample from the unit's others.
	suffix string
	fields fields
	views  []rawView
}

// rawView holds frames in rows, or a covariance, a transposed basis, or a single row.
type rawView struct {
	name, file string
	data       *mat.Dense
}

// decode reads a unit, and passes its files to sum as [unitReader] does.
func (d *decoder) decode(ctx context.Context, read readFunc, u unit, sum io.Writer) (*decoded, error) {
	r := unitReader{origin: d.origin, content: read, sum: sum}
	b := builder{decoder: d, companions: map[string]file{}, blocks: map[string]block{}}
	err := r.walk(ctx, u, func(field string, f file) { b.companions[field] = f }, func(p part, i int, f, skeleton file) error {
		root, err := d.decodeFile(ctx, f, skeleton)
		if err != nil {
			return err
		}
		return b.addFile(p, i, root, u.Fields)
	})
	if err == nil && u.Companions[truthSource] != "" {
		err = b.cutByTruth()
	}
	return &decoded{samples: b.samples, fileBytes: r.bytes}, err
}

// decodeFile caches resized video, which takes far longer to decode than to read back.
func (d *decoder) decodeFile(ctx context.Context, f, skeleton file) (array.Value, error) {
	if !isVideo(extension(f.name)) || len(d.Image.Size) == 0 {
		return decodeFile(ctx, f, skeleton, d.Image)
	}
	key := digest("video", sha256.Sum256(f.content), d.Image)
	if stored, ok := d.cache.loadMatrices(key); ok && len(stored) == 1 {
		raw := stored[0].RawMatrix()
		return array.NewNumeric([]int{raw.Rows, raw.Cols}, raw.Data), nil
	}
	clip, err := decodeFile(ctx, f, skeleton, d.Image)
	if err == nil && len(clip.Data) > 0 {
		// A cache that cannot be written costs only time, and Open notes it.
		_ = d.cache.storeMatrices(key, []*mat.Dense{mat.NewDense(clip.Shape[0], len(clip.Data)/clip.Shape[0], clip.Data)})
	}
	return clip, err
}
