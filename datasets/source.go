package datasets

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"repro/datasets/internal/tree"
	"repro/internal/linalg"
	"repro/internal/memo"
)

// source decodes units during one pass over the data. It opens the files only if it has to.
type source struct {
	decoder *decoder
	files   func() (tree.Tree, error)
	opened  tree.Tree
	// shelf is nil unless the run shares decoded frames.
	shelf *shelf
}

func newSource(ctx context.Context, spec Spec, o origin, c cache) *source {
	s := &source{decoder: newDecoder(spec, o, c)}
	s.files = sync.OnceValues(func() (files tree.Tree, err error) {
		s.opened, err = o.open(ctx)
		return s.opened, err
	})
	return s
}

func (s *source) close() {
	if s.opened != nil {
		_ = s.opened.Close() // It was only read.
	}
}

// shelf keeps decoded frames for the run's other datasets, orders and forms, while it has room.
type shelf struct {
	units sync.Map
	room  atomic.Int64
}

const shelfBytes = 192 << 20

// share lets the source use the run's shelf for files with the given fingerprint.
// Ready-made matrices decode as fast as they are read, so they get none.
func (s *source) share(ctx context.Context, fingerprint string) {
	d := s.decoder
	if d.holds() != holdsFrames {
		return
	}
	key := "datasets/shelf/" + digest(fingerprint, d.Reading, d.perClass, fmt.Sprint(d.sources))
	s.shelf, _ = memo.Do(ctx, key, func() (*shelf, int64, error) {
		empty := &shelf{}
		empty.room.Store(shelfBytes)
		return empty, shelfBytes, nil
	})
}

// decode returns a unit's samples, which the caller must not change.
func (s *source) decode(ctx context.Context, u unit) (*decoded, error) {
	var key string
	if s.shelf != nil {
		key = digest(u.Parts, u.Companions, u.Fields)
		if content, ok := s.shelf.units.Load(key); ok {
			return content.(*decoded), nil
		}
	}
	files, err := s.files()
	if err != nil {
		return nil, err
	}
	content, err := s.decoder.decode(ctx, files, u)
	switch {
	case err != nil:
		return nil, err
	case u.Digest != "" && u.Digest != content.digest:
		return nil, fmt.Errorf("%s has changed since the run began; run it again", s.decoder.origin.show(u.Name))
	case s.shelf != nil && s.shelf.room.Add(-content.bytes()) >= 0:
		s.shelf.units.Store(key, content)
	}
	return content, nil
}

func (d *decoded) bytes() (n int64) {
	for _, s := range d.samples {
		for _, v := range s.views {
			n += linalg.Bytes(v.data)
		}
	}
	return n
}
