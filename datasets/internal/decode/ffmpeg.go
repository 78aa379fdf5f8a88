package decode

import (
	"cmp"
	"context"
	"sync"

	"repro/datasets/internal/store"
	"repro/internal/formats/video"
)

type ffmpegVersion struct {
	once sync.Once
	text string
}

// FFmpeg returns the version of the program that decodes video, on which the frames depend. Where there is
// none, as on some nodes of a cluster, it returns the version that last filled the cache, so that its frames serve.
func (d *Decoder) FFmpeg(ctx context.Context) string {
	const key = "ffmpeg"
	d.ffmpeg.once.Do(func() {
		var last string
		d.cache.Load(key, &last)
		now, _ := store.Remember(ctx, d.cache, key, func() (string, int64, error) {
			version, err := video.Version(ctx)
			return version, 0, err
		})
		if d.ffmpeg.text = cmp.Or(now, last); d.ffmpeg.text != last {
			_ = d.cache.Save(key, now) // Open notes a cache that cannot be written.
		}
	})
	return d.ffmpeg.text
}
