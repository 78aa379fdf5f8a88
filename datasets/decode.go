package datasets

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/pattern"
	"repro/datasets/internal/tree"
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

// unitReader reads a unit's files, and hashes them in the order in which they are read.
type unitReader struct {
	origin origin
	files  tree.Tree
	hash   hash.Hash
	bytes  int64
}

func (r *unitReader) read(name string) (file, error) {
	if name == "" {
		return file{}, nil
	}
	content, err := r.files.Read(name)
	if err != nil {
		return file{}, fmt.Errorf("%s: %w", r.origin.show(name), err)
	}
	fmt.Fprintln(r.hash, extension(name), len(content))
	r.hash.Write(content)
	r.bytes += int64(len(content))
	return file{name, content}, nil
}

// walk reads every file of a unit, and returns their digest. Companions come before the parts.
func (r *unitReader) walk(ctx context.Context, u unit, companion func(field string, f file), each func(p part, i int, f, skeleton file) error) (string, error) {
	r.hash = sha256.New()
	for _, field := range sortedKeys(u.Companions) {
		f, err := r.read(u.Companions[field])
		if err != nil {
			return "", err
		}
		companion(field, f)
	}
	for _, p := range u.Parts {
		fmt.Fprintf(r.hash, "%q %v %d %d\n", p.View, p.Framed, p.First, p.Last)
		skeleton, err := r.read(p.Skeleton)
		if err != nil {
			return "", err
		}
		for i, name := range p.Files {
			f, err := r.read(name)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return "", err
			}
			if err := each(p, i, f, skeleton); err != nil {
				return "", fmt.Errorf("%s: %w", r.origin.show(name), err)
			}
		}
	}
	return hex.EncodeToString(r.hash.Sum(nil)), nil
}

// digestOf hashes a unit's files without decoding them.
func digestOf(ctx context.Context, o origin, files tree.Tree, u unit) (string, error) {
	r := unitReader{origin: o, files: files}
	return r.walk(ctx, u, func(string, file) {}, func(part, int, file, file) error { return nil })
}

func (d *decoder) decode(ctx context.Context, files tree.Tree, u unit) (*decoded, error) {
	r := unitReader{origin: d.origin, files: files}
	b := builder{decoder: d, companions: map[string]file{}, blocks: map[string]block{}}
	sum, err := r.walk(ctx, u, func(field string, f file) { b.companions[field] = f }, func(p part, i int, f, skeleton file) error {
		root, err := d.decodeFile(ctx, f, skeleton)
		if err != nil {
			return err
		}
		return b.addFile(p, i, root, u.Fields)
	})
	if err == nil && u.Companions[truthSource] != "" {
		err = b.cutByTruth()
	}
	return &decoded{b.samples, sum, r.bytes}, err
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
