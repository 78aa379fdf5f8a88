// Package decode reads the files of a unit into samples: a matrix of frames × features for each view.
package decode

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/files"
	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/datasets/internal/store"
	"repro/datasets/pictures"
	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/formats/delimited"
	"repro/internal/linalg"
)

// Decoder is safe for concurrent use.
type Decoder struct {
	spec.Reading
	// Extraction has no extractor unless there are steps on pictures.
	Extraction Extraction
	// KeepBookkeeping reads columns such as time and id as features, as the first release did.
	KeepBookkeeping bool

	source   *files.Source
	cache    *store.Store
	text     delimited.Options
	perClass int
	sources  []spec.FieldSource
	// ignored are the variables that hold labels, not samples.
	ignored  []*pattern.Pattern
	variable *pattern.Pattern
	// labelling has the same names as ignored, of which some may be columns.
	labelling []string
	spans     []spec.Span
	views     []spec.ColumnView
	// orders has the usual order of each set of column names.
	orders map[Header]Header
	ffmpeg ffmpegVersion
	groups groups
	// shelf is nil unless the run shares decoded frames.
	shelf *store.Shelf
}

// New returns a decoder that passes over the named variables or columns, as well as those that the keys take fields from.
func New(keys spec.Spec, source *files.Source, cache *store.Store, ignored ...string) *Decoder {
	d := &Decoder{Reading: keys.Reading, source: source, cache: cache, perClass: keys.PerClass, sources: slices.Collect(keys.FieldSources())}
	if variable, _ := keys.VariablePattern(); variable != nil {
		d.variable, _ = pattern.Parse(keys.Variable + ".")
	}
	for _, source := range d.sources {
		ignored = append(slices.Clip(ignored), source.From)
	}
	for _, name := range ignored {
		if p, err := pattern.Parse(name); err == nil {
			d.ignored = append(d.ignored, p)
		}
	}
	d.text = delimited.Options{
		Literal: len(d.Columns)+len(d.Views) > 0 || d.FrameNumbers != "" || d.Cut.Column != "",
		Gaps:    slices.ContainsFunc(keys.Steps, func(step spec.Step) bool { return spec.StepKinds.Name(step) == "fill_missing" }),
	}
	d.labelling = ignored
	d.spans, _ = keys.ColumnSpans()
	d.views, _ = keys.ColumnViews()
	return d
}

// Share keeps decoded frames and vectors for the run's other datasets, orders and forms that read files of
// the same fingerprint. Ready-made matrices decode as fast as they are read, so they are not kept.
func (d *Decoder) Share(ctx context.Context, fingerprint string) {
	if d.holdsFeatures() {
		d.shelf = d.cache.Shelf(ctx, store.Digest(fingerprint, d.Reading, d.text, d.perClass, d.sources, d.Extraction.Key))
	}
}

// Unit is what the files of a unit hold. It may be shared, and must not be changed.
type Unit struct {
	Samples []Sample
	// Digest covers the files.
	Digest string
	// Headers are those of the files that have one, and LeftOut the columns that their names show to be no features.
	Headers []Header
	LeftOut []string
	// FFmpeg is the version of that program, if it decoded a file.
	FFmpeg string
	// Clips are the parts that went through steps on pictures.
	Clips []Clip
}

// Clip tells what the steps on pictures did with one video or series of pictures.
type Clip struct {
	Name string
	pictures.Counts
}

// Sample is a sample as its files hold it.
type Sample struct {
	// Suffix follows the unit's name, and tells the sample from the unit's others.
	Suffix string
	Fields spec.Fields
	Views  []View
}

// View holds frames in rows, or a covariance, a transposed basis, or a single row.
type View struct {
	Name, File string
	Data       *mat.Dense
	// Header names the columns that were read, if the file names them.
	Header Header
	// Padding counts the frames that were trimmed from the ends.
	Padding int
	// Pictures is set if the frames come from pictures or video.
	Pictures bool
	// Width is theirs if a frame is still their grey levels, and else 0.
	Width int
}

// Decode reads a unit.
func (d *Decoder) Decode(ctx context.Context, u files.Unit) (*Unit, error) {
	if d.shelf == nil {
		return d.decode(ctx, u)
	}
	key := store.Digest(u.Parts, u.Companions, u.Fields, len(d.orders))
	if kept, ok := d.shelf.Get(key).(*Unit); ok {
		return kept, nil
	}
	decoded, err := d.decode(ctx, u)
	if err == nil {
		d.shelf.Put(key, decoded, decoded.bytes())
	}
	return decoded, err
}

func (d *Decoder) decode(ctx context.Context, u files.Unit) (*Unit, error) {
	if d.Extraction.Extractor != nil {
		return d.extract(ctx, u)
	}
	b := builder{Decoder: d, companions: map[string]files.File{}, blocks: map[string]block{}}
	widths := map[string]int{}
	digest, err := d.source.Walk(ctx, u, func(field string, f files.File) { b.companions[field] = f }, func(p files.Part, i int, f, skeleton files.File) error {
		root, err := d.decodeFile(ctx, f, skeleton)
		if err != nil {
			return err
		}
		kind := d.Extension(f.Name)
		if filetype.IsVideo(kind) {
			b.unit.FFmpeg = d.FFmpeg(ctx)
		}
		if filetype.IsVideo(kind) || filetype.IsPicture(kind) {
			widths[f.Name] = root.Shape[2]
		}
		return b.addFile(p, i, root, u.Fields)
	})
	if err != nil {
		return nil, err
	}
	return b.finish(u, digest, widths)
}

// finish returns the unit. Widths has that of the pictures in each file whose frames are grey levels.
func (b *builder) finish(u files.Unit, digest string, widths map[string]int) (_ *Unit, err error) {
	if len(widths) > 0 && len(b.spans)+len(b.views) == 0 && b.RowsPerFrame <= 1 && b.Content() == spec.HoldsFrames {
		for _, s := range b.unit.Samples {
			for v := range s.Views {
				s.Views[v].Width = widths[s.Views[v].File]
			}
		}
	}
	if u.Companions[spec.TruthSource] != "" {
		err = b.cutByTruth()
	}
	decoded := b.unit
	decoded.Digest = digest
	return &decoded, err
}

func (u *Unit) bytes() (n int64) {
	for _, s := range u.Samples {
		for _, v := range s.Views {
			n += linalg.Bytes(v.Data)
		}
	}
	return n
}

// decodeFile caches resized video, which takes far longer to decode than to read back.
func (d *Decoder) decodeFile(ctx context.Context, f, skeleton files.File) (array.Value, error) {
	if filetype.IsText(d.Extension(f.Name)) {
		return filetype.TextReader(d.text)(f.Content)
	}
	if !filetype.IsVideo(filetype.Extension(f.Name)) || len(d.Image.Size) == 0 {
		return File(ctx, f, skeleton, d.Image)
	}
	stored, err := d.cache.Matrices(ctx, store.Digest("video", f.VideoSum, d.Image, d.FFmpeg(ctx)), store.Disk, func() ([]*mat.Dense, error) {
		clip, err := File(ctx, f, skeleton, d.Image)
		if err != nil {
			return nil, err
		}
		return []*mat.Dense{mat.NewDense(clip.Shape[0], len(clip.Data)/clip.Shape[0], clip.Data)}, nil
	})
	if err != nil {
		return array.Value{}, err
	}
	raw := stored[0].RawMatrix()
	return array.NewNumeric([]int{raw.Rows, d.Image.Size[1], d.Image.Size[0]}, raw.Data), nil
}
