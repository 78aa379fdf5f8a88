package decode

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"repro/datasets/internal/files"
	"repro/datasets/internal/filetype"
	"repro/datasets/pictures"
	"repro/internal/formats/video"
)

// groups lets short videos share a start of ffmpeg. A clip gives the same result in a group as alone.
type groups struct {
	// size is how many videos suit a group, going by how long the last ones took. It is 0 until one has been extracted.
	size   atomic.Int64
	failed atomic.Bool
	// results holds those of a group by their keys, until their units are decoded.
	results sync.Map
}

// A group's results are cached, and show in the progress, only once it has ended. So it is meant to
// take groupTime at most, and is given up after groupLimit, as when long videos follow a short one.
const (
	largestGroup = 8
	groupTime    = 4 * time.Second
	groupLimit   = 4 * groupTime
)

func (g *groups) measure(began time.Time, videos int) {
	g.size.Store(min(largestGroup, int64(videos)*int64(groupTime)/max(1, int64(time.Since(began)))))
}

// member is a video of a group.
type member struct {
	key  string
	file files.File
}

// mayGroup reports whether a part is a whole video. With the user's program no part is grouped, so that its crash names the clip.
func (d *Decoder) mayGroup(p files.Part) bool {
	return filetype.IsVideo(d.Extension(p.Files[0])) && !p.Framed && p.First+p.Last == 0 && !d.Extraction.RunsProgram() && !d.groups.failed.Load()
}

// GroupSize returns how many of the first units are now worth passing to [Decoder.ExtractGroup]. It is at least 1.
func (d *Decoder) GroupSize(units []files.Unit) int {
	return max(1, min(len(units), int(d.groups.size.Load())/max(1, len(units[0].Parts))))
}

// ExtractGroup extracts the uncached videos of some units together, ahead of [Decoder.Decode].
// A failure cannot be pinned on one of them, so it only ends all grouping, and Decode meets it again.
func (d *Decoder) ExtractGroup(ctx context.Context, units []files.Unit) {
	size := int(d.groups.size.Load())
	if size < 2 {
		return
	}
	members, err := d.uncached(ctx, units)
	for group := range slices.Chunk(members, size) {
		if err == nil {
			err = d.extractTogether(ctx, group)
		}
	}
	if err != nil {
		d.groups.failed.Store(true)
	}
}

func (d *Decoder) uncached(ctx context.Context, units []files.Unit) (members []member, err error) {
	for _, u := range units {
		for i, p := range u.Parts {
			if !d.mayGroup(p) {
				continue
			}
			if u.Digest == "" {
				if u.Digest, err = d.digest(ctx, u, func(string, files.File) {}); err != nil {
					return nil, err
				}
			}
			if key, _ := d.clipKey(ctx, u, i); !d.cache.HasMatrices(key) {
				members = append(members, member{key, d.source.Video(p.Files[0])})
			}
		}
	}
	return members, nil
}

func (d *Decoder) extractTogether(ctx context.Context, group []member) error {
	began, results := time.Now(), make([]pictures.Result, len(group))
	reading, cancel := context.WithTimeout(ctx, groupLimit) // The steps do not get it, since it would end their programs.
	defer cancel()
	err := onDisk(group, nil, func(paths []string) error {
		return video.ReadTogether(reading, paths, func(i int, clip pictures.Clip) (err error) {
			results[i], err = d.Extraction.Extract(ctx, clip, len(group))
			return err
		})
	})
	if err != nil {
		return err
	}
	d.groups.measure(began, len(group))
	for i, m := range group {
		d.groups.results.Store(m.key, results[i])
	}
	return nil
}

// onDisk is [files.File.OnDisk] for a whole group. It adds their paths to those given.
func onDisk(group []member, paths []string, use func(paths []string) error) error {
	if len(group) == 0 {
		return use(paths)
	}
	return group[0].file.OnDisk(func(path string) error { return onDisk(group[1:], append(paths, path), use) })
}

// extractClip returns what a group has left under the key, or else extracts the part alone.
func (d *Decoder) extractClip(ctx context.Context, key string, p files.Part) (pictures.Result, error) {
	kept, _ := d.groups.results.LoadAndDelete(key)
	if r, ok := kept.(pictures.Result); ok {
		return r, nil
	}
	if d.mayGroup(p) {
		defer d.groups.measure(time.Now(), 1)
	}
	return d.Extraction.Extract(ctx, d.Clip(ctx, p), 1)
}
