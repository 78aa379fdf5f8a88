package pictures

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/stream"
	"repro/internal/formats/frames"
)

// Result is what a clip becomes.
type Result struct {
	// Data has a row for each frame that is left, or is their second moment. It is nil if none is left.
	Data *mat.Dense
	// Width is that of the pictures if the rows are grey levels, and else 0.
	Width int
	Counts
}

// Counts tell what happened to a clip's frames.
type Counts struct {
	// Faceless counts those of the frames that were dropped.
	Frames, Faceless int
	// Restarts counts the times that the face was lost, and the largest taken in its place.
	Restarts int
}

// Extract takes a clip through all steps. It is one of a group of so many that are extracted at once,
// and that share the batches in memory.
func (e *Extractor) Extract(ctx context.Context, clip Clip, group int) (Result, error) {
	atOnce := max(1, lookahead/group)
	var r Result
	var g gatherer
	var err error
	if clip = e.cropped(ctx, clip, atOnce, &r.Counts); e.describer == nil {
		err = clip(func(picture *frames.Colour) error {
			grey := e.grey(picture)
			r.Width = grey.Width
			return g.addRow([]int{grey.Width, grey.Height}, grey.Pix)
		})
	} else {
		g.pool = e.describer.Pool
		treated := func(each func(*frames.Colour) error) error {
			return clip(func(picture *frames.Colour) error { return each(e.treated(picture)) })
		}
		err = mapped(batches(treated, e.describer.batch), atOnce, func(batch []*frames.Colour) (stream.Array, error) {
			return e.describer.run(ctx, batch)
		})(g.addBatch)
	}
	if err != nil {
		return Result{}, err
	}
	if r.Data = g.matrix(); r.Data != nil && e.program != nil {
		e.program.vouch()
	}
	return r, nil
}

func (e *Extractor) cropped(ctx context.Context, clip Clip, atOnce int, counts *Counts) Clip {
	counted := func(each func(*frames.Colour) error) error {
		return clip(func(picture *frames.Colour) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			counts.Frames++
			return each(picture)
		})
	}
	if e.cropper == nil {
		return counted
	}
	return e.cropper.crop(ctx, counted, atOnce, counts)
}

func (e *Extractor) grey(picture *frames.Colour) *frames.Grey {
	grey := picture.Grey()
	if size := e.image.Size; len(size) == 2 {
		grey = grey.Resize(size[0], size[1])
	}
	if e.image.Equalize {
		grey = grey.Equalize()
	}
	return grey
}

// treated is [Extractor.grey] in colour, which only equalising takes away.
func (e *Extractor) treated(picture *frames.Colour) *frames.Colour {
	switch size := e.image.Size; {
	case e.image.Equalize:
		return e.grey(picture).Colour()
	case len(size) == 2 && (size[0] != picture.Width || size[1] != picture.Height):
		return picture.Resize(size[0], size[1])
	}
	return picture
}
