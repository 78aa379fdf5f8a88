// Package store is every cache of package datasets. It keeps results in memory for a run, and on disk
// between runs. Keys must cover all that a result depends on, and results must not be changed.
package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/memo"
)

// Store is safe for concurrent use. A disk that cannot be written costs only time.
type Store struct {
	disk disk
	// own serves callers whose context has no memory that a whole run shares.
	own *memo.Cache
}

const ownBytes = 1 << 30

// New returns a store that keeps its files in dir, or none if dir is empty.
// It never reads what a store of another build wrote.
func New(dir, build string) *Store { return &Store{disk{dir, build}, memo.New(ownBytes)} }

// Dir returns the folder of the files, or "".
func (s *Store) Dir() string { return s.disk.dir }

// Digest hashes plain data. JSON sorts the keys of maps, so equal data gives equal text.
func Digest(parts ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(parts); err != nil {
		panic(err) // Options are validated as finite, and nothing else can fail to encode.
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Remember computes a value once in a run. Compute also returns its size in memory.
func Remember[T any](ctx context.Context, s *Store, key string, compute func() (T, int64, error)) (T, error) {
	return memo.Do(s.own.AttachUnlessAny(ctx), "datasets/"+key, compute)
}

// Save writes plain data to disk.
func (s *Store) Save(key string, value any) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(value); err != nil {
		return err
	}
	return s.disk.store(key, ".gob", seal(content.Bytes()))
}

// Load reads what Save wrote, and reports whether it was there and whole.
func (s *Store) Load(key string, value any) bool {
	var content []byte
	intact := s.disk.load(key, ".gob", func(r io.Reader, size int64) error {
		content = make([]byte, size)
		_, err := io.ReadFull(r, content)
		return err
	})
	return intact && gob.NewDecoder(bytes.NewReader(content)).Decode(value) == nil
}

// Place says where matrices are kept.
type Place int

// Memory lasts for a run, and Disk for all runs. They may be combined.
const (
	Memory Place = 1 << iota
	Disk
)

// Matrices returns the matrices that are kept under a key, or computes and keeps them.
func (s *Store) Matrices(ctx context.Context, key string, in Place, compute func() ([]*mat.Dense, error)) ([]*mat.Dense, error) {
	fetch := func() ([]*mat.Dense, error) {
		if in&Disk == 0 || s.disk.dir == "" {
			return compute()
		}
		if matrices, ok := s.disk.loadMatrices(key); ok {
			return matrices, nil
		}
		matrices, err := compute()
		if err != nil {
			return nil, err
		}
		sealed := sealMatrices(matrices) // now, so that a model that changes its input cannot spoil later runs
		if write := func() { _ = s.disk.store(key, matricesFile, sealed) }; in&Memory != 0 {
			behind(ctx, write) // This run has them without the file.
		} else {
			write()
		}
		return matrices, nil
	}
	if in&Memory == 0 {
		return fetch()
	}
	return Remember(ctx, s, "matrices/"+key, func() (matrices []*mat.Dense, bytes int64, err error) {
		if matrices, err = fetch(); err != nil {
			return nil, 0, err
		}
		for _, m := range matrices {
			bytes += linalg.Bytes(m)
		}
		return matrices, bytes, nil
	})
}

// HasMatrices reports whether the disk has an entry under a key. It may yet prove damaged.
func (s *Store) HasMatrices(key string) bool {
	_, err := os.Stat(s.disk.path(key, matricesFile))
	return s.disk.dir != "" && err == nil
}

// Shelf keeps the first values that it is given, until it is full. That suits a series that is read
// again and again from its start, which would push everything else out of the run's memory, and itself too.
type Shelf struct {
	values sync.Map
	room   atomic.Int64
}

const shelfBytes = 192 << 20

// Shelf returns the run's shelf for a key.
func (s *Store) Shelf(ctx context.Context, key string) *Shelf {
	shelf, _ := Remember(ctx, s, "shelf/"+key, func() (*Shelf, int64, error) {
		empty := &Shelf{}
		empty.room.Store(shelfBytes)
		return empty, shelfBytes, nil
	})
	return shelf
}

// Get returns the value under a key, or nil.
func (s *Shelf) Get(key string) any {
	value, _ := s.values.Load(key)
	return value
}

// Put keeps a value of so many bytes, if there is room.
func (s *Shelf) Put(key string, value any, bytes int64) {
	if s.room.Add(-bytes) >= 0 {
		s.values.Store(key, value)
	}
}
