package datasets

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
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
	// hashed holds the file of a dataset that is one file, from its hashing to its decoding.
	hashed atomic.Pointer[hashedFile]
}

type hashedFile struct {
	content []byte
	digest  string
}

// digest hashes a unit. If it is the dataset's only file, decode will not read and hash it again.
func (s *source) digest(ctx context.Context, files tree.Tree, u unit, alone bool) (string, error) {
	var last []byte
	reads := 0
	sum, err := digestOf(ctx, s.decoder.origin, func(name string) (_ []byte, err error) {
		last, err = files.Read(name)
		reads++
		return last, err
	}, u)
	if err == nil && alone && reads == 1 {
		s.hashed.Store(&hashedFile{last, sum})
	}
	return sum, err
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
	content, err := s.decodeAnew(ctx, u)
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

func (s *source) decodeAnew(ctx context.Context, u unit) (*decoded, error) {
	if f := s.hashed.Swap(nil); f != nil {
		content, err := s.decoder.decode(ctx, func(string) ([]byte, error) { return f.content, nil }, u, io.Discard)
		content.digest = f.digest
		return content, err
	}
	files, err := s.files()
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	content, err := s.decoder.decode(ctx, files.Read, u, sum)
	content.digest = hex.EncodeToString(sum.Sum(nil))
	return content, err
}

func (d *decoded) bytes() (n int64) {
	for _, s := range d.samples {
		for _, v := range s.views {
			n += linalg.Bytes(v.data)
		}
	}
	return n
}
