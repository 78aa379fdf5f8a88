package datasets

import (
	"context"
	"fmt"

	"repro/datasets/internal/decode"
	"repro/datasets/internal/files"
	"repro/datasets/pictures"
	"repro/internal/parallel"
)

// Preview returns a contact sheet of what the models, or the step that describes pictures, will see:
// so many evenly spaced frames of so many evenly spaced clips. It reads no other clip, and runs no network but the detector.
func Preview(ctx context.Context, keys Spec, env Env, clips, frames int) (pictures.Sheet, error) {
	d, p, err := locate(ctx, keys, env)
	if err != nil {
		return nil, err
	}
	defer p.close()
	found, err := p.source.List()
	if err != nil {
		return nil, err
	}
	type clip struct {
		files.Part
		name string
	}
	var all []clip
	for _, u := range found.Units {
		for _, part := range u.Parts {
			all = append(all, clip{part, decode.ClipName(u, part)})
		}
	}
	chosen := pictures.Spread(all, clips)
	sheet := make(pictures.Sheet, len(chosen))
	p.meter.expect(len(chosen))
	p.meter.begin()
	return sheet, parallel.ForErr(ctx, len(chosen), func(i int) (err error) {
		if sheet[i], err = p.extractor.Strip(ctx, chosen[i].name, p.decoder.Clip(ctx, chosen[i].Part), frames); err != nil {
			return fmt.Errorf("%s: %w", d.origin.Show(chosen[i].name), err)
		}
		p.meter.finish()
		return nil
	})
}
