package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/files"
	"repro/datasets/internal/filetype"
	"repro/datasets/internal/store"
	"repro/datasets/pictures"
	"repro/internal/formats/array"
	"repro/internal/formats/frames"
	"repro/internal/formats/video"
)

// Extraction is the steps on pictures, through which a decoder then takes every clip.
type Extraction struct {
	*pictures.Extractor
	// Key covers all that a result depends on, but for the clip and the key image.
	Key string
	// Begin, if not nil, is called for each clip that is not in the cache.
	Begin func()
}

// extract is decode for a dataset with steps on pictures.
func (d *Decoder) extract(ctx context.Context, u files.Unit) (_ *Unit, err error) {
	b := builder{Decoder: d, companions: map[string]files.File{}, blocks: map[string]block{}}
	walk := func() (err error) {
		u.Digest, err = d.digest(ctx, u, func(field string, f files.File) { b.companions[field] = f })
		return err
	}
	if u.Digest == "" || len(u.Companions) > 0 { // Otherwise a cached clip costs no reading of its files.
		if err := walk(); err != nil {
			return nil, err
		}
	}
	widths := map[string]int{}
	for i, p := range u.Parts {
		key, ffmpeg := d.clipKey(ctx, u, i)
		b.unit.FFmpeg = cmp.Or(ffmpeg, b.unit.FFmpeg)
		r, err := d.cachedResult(ctx, key, func() (pictures.Result, error) {
			if d.Extraction.Begin != nil {
				d.Extraction.Begin()
			}
			r, err := d.extractClip(ctx, key, p)
			if err != nil {
				return r, fmt.Errorf("%s: %w", d.source.Show(ClipName(u, p)), err)
			}
			return r, walk() // It fails if a file is no longer what the key says.
		})
		if err != nil {
			return nil, err
		}
		widths[p.Files[0]] = r.Width
		if err := b.addClip(u, p, r); err != nil {
			return nil, fmt.Errorf("%s: %w", d.source.Show(ClipName(u, p)), err)
		}
	}
	return b.finish(u, u.Digest, widths)
}

// digest hashes a unit's files, and passes on its companions.
func (d *Decoder) digest(ctx context.Context, u files.Unit, companion func(field string, f files.File)) (string, error) {
	return d.source.Walk(ctx, u, companion, func(files.Part, int, files.File, files.File) error { return nil })
}

// clipKey returns the key of a part of a unit that has its digest, and the version of ffmpeg if that decodes it.
func (d *Decoder) clipKey(ctx context.Context, u files.Unit, part int) (key, ffmpeg string) {
	if filetype.IsVideo(d.Extension(u.Parts[part].Files[0])) {
		ffmpeg = d.FFmpeg(ctx)
	}
	return store.Digest("clip", u.Digest, part, d.Extraction.Key, d.Image, ffmpeg), ffmpeg
}

// ClipName names a part of a unit in messages.
func ClipName(u files.Unit, p files.Part) string {
	switch {
	case !p.Framed && len(u.Parts) > 1:
		return p.Files[0]
	case len(u.Parts) > 1:
		return u.Name + " (view " + p.View + ")"
	}
	return u.Name
}

// cachedResult keeps a result as a row of its whole numbers, and then its matrix if it has one.
func (d *Decoder) cachedResult(ctx context.Context, key string, compute func() (pictures.Result, error)) (r pictures.Result, err error) {
	numbers := []*int{&r.Width, &r.Frames, &r.Faceless, &r.Restarts}
	stored, err := d.cache.Matrices(ctx, key, store.Disk, func() (matrices []*mat.Dense, err error) {
		if r, err = compute(); err != nil {
			return nil, err
		}
		matrices = []*mat.Dense{mat.NewDense(1, len(numbers), nil)}
		for i, n := range numbers {
			matrices[0].Set(0, i, float64(*n))
		}
		if r.Data != nil {
			matrices = append(matrices, r.Data)
		}
		return matrices, nil
	})
	if err != nil {
		return r, err
	}
	for i, n := range numbers {
		*n = int(stored[0].At(0, i))
	}
	if len(stored) > 1 {
		r.Data = stored[1]
	}
	return r, nil
}

// addClip gives a part to the unit's one sample. A clip without a face adds only its counts.
func (b *builder) addClip(u files.Unit, p files.Part, r pictures.Result) error {
	b.unit.Clips = append(b.unit.Clips, Clip{ClipName(u, p), r.Counts})
	g := grid{nil}
	if r.Data != nil {
		g[0] = []*mat.Dense{r.Data}
	}
	p.First, p.Last, p.Framed = 0, 0, false // The clip was cut and gathered already.
	if err := b.addGrid(g, table{}, p, Variable{}, false); err != nil {
		return err
	}
	return b.label(array.Value{}, Variable{}, u.Fields, table{}, g)
}

var errEnough = errors.New("the last listed frame has been read")

// Clip streams the frames of a part in colour, within the bounds that a list gives it.
func (d *Decoder) Clip(ctx context.Context, p files.Part) pictures.Clip {
	return func(each func(*frames.Colour) error) error {
		count := 0
		listed := func(picture *frames.Colour) (err error) {
			if count++; count >= p.First {
				err = each(picture)
			}
			if err == nil && count == p.Last {
				return errEnough
			}
			return err
		}
		for _, name := range p.Files {
			if err := d.readColour(ctx, name, p.Framed, listed); errors.Is(err, errEnough) {
				return nil
			} else if err != nil {
				return err
			}
		}
		if max(p.First, p.Last) > count {
			return errTooFewFrames(p, count)
		}
		return nil
	}
}

func (d *Decoder) readColour(ctx context.Context, name string, framed bool, each func(*frames.Colour) error) error {
	f, err := d.source.Read(name)
	switch kind := d.Extension(name); {
	case err != nil:
		return err
	case filetype.IsVideo(kind) && !framed:
		return f.OnDisk(func(path string) error { return video.ReadColour(ctx, path, each) })
	case !filetype.IsPicture(kind):
		return fmt.Errorf("a clip must be a video or pictures, and this has a %s file", kind)
	}
	picture, err := frames.DecodeColour(f.Content)
	if err != nil && framed {
		return fmt.Errorf("%s: %w", path.Base(name), err)
	} else if err != nil {
		return err
	}
	return each(picture)
}
