// Package files finds a dataset's files and works out which of them make each sample, without decoding any.
//
// [Locate] gives the [Origin]: a folder, an archive or one file. A [Source] opens it, matches its names
// against the patterns or reads the lists, and gathers the files into units, which package decode reads.
package files

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"sync"

	"repro/datasets/internal/filetype"
	"repro/datasets/internal/store"
	"repro/datasets/internal/tree"
	"repro/datasets/spec"
	"repro/internal/checksum"
	"repro/internal/parallel"
	"repro/internal/words"
)

// Source reads the files of an origin. It opens them only if it has to, since a warm cache needs
// no more of an archive than its checksum. Once it has listed its units, it is safe for concurrent use.
type Source struct {
	Origin
	keys    spec.Spec
	folders Folders
	tree    func() (tree.Tree, error)
	opened  tree.Tree
	listed  *Inventory
	// lone holds the files of a dataset that is one unit, which may be large, from their hashing to their decoding.
	lone map[string]File
}

// NewSource returns a source, which must be closed.
func NewSource(ctx context.Context, o Origin, keys spec.Spec, folders Folders) *Source {
	s := &Source{Origin: o, keys: keys, folders: folders}
	s.tree = sync.OnceValues(func() (files tree.Tree, err error) {
		s.opened, err = o.open(ctx)
		return s.opened, err
	})
	return s
}

// Close releases the files.
func (s *Source) Close() {
	if s.opened != nil {
		_ = s.opened.Close() // It was only read.
	}
}

func (s *Source) lister() (*lister, error) {
	files, err := s.tree()
	return &lister{keys: s.keys, folders: s.folders, origin: s.Origin, files: files}, err
}

// List returns the units that the keys describe.
func (s *Source) List() (Inventory, error) { return s.list((*lister).build) }

// ListUnlabelled returns the units that the patterns find at any depth. A single file is one whatever its name.
func (s *Source) ListUnlabelled() (Inventory, error) { return s.list((*lister).buildUnlabelled) }

func (s *Source) list(build func(*lister) error) (Inventory, error) {
	if s.listed == nil {
		l, err := s.lister()
		if err == nil {
			err = build(l)
		}
		if err != nil {
			return Inventory{}, err
		}
		s.listed = &l.Inventory
	}
	return *s.listed, nil
}

// Fingerprint identifies the names and the content of the files at the least cost.
// An archive is hashed as it is, without being opened.
func (s *Source) Fingerprint(ctx context.Context, cache *store.Store) (string, error) {
	switch {
	case s.generate != nil:
		return store.Digest(s.generate.Synth()), nil
	case s.Packed():
		sum, err := Checksum(ctx, cache, s.path)
		for _, name := range s.keys.Lists() {
			content, _, _ := listOnDisk(name, s.Origin, s.folders) // Listing the units reports a list that cannot be read.
			sum = store.Digest(sum, content)
		}
		return sum, err
	}
	found, err := s.List()
	if err != nil {
		return "", err
	}
	return store.Remember(ctx, cache, "fingerprint/"+store.Digest(s.path, found), func() (string, int64, error) {
		lone := map[string]File{}
		hold := func(_ string, f File) {
			if len(found.Units) == 1 {
				lone[f.Name] = f
			}
		}
		err := parallel.ForErr(ctx, len(found.Units), func(i int) (err error) {
			found.Units[i].Digest, err = s.Walk(ctx, found.Units[i], hold, func(_ Part, _ int, f, skeleton File) error {
				hold("", f)
				hold("", skeleton)
				return nil
			})
			return err
		})
		s.lone = lone
		return store.Digest(found), 0, err
	})
}

// Checksum returns a file's SHA-256, which a run works out once.
func Checksum(ctx context.Context, cache *store.Store, path string) (string, error) {
	return store.Remember(ctx, cache, "checksum/"+path, func() (string, int64, error) {
		sum, err := checksum.File(ctx, path)
		return sum, 0, err
	})
}

// File is the name and content of one file.
type File struct {
	Name    string
	Content []byte
	// VideoSum is the SHA-256 of a video that [Source.Walk] passes.
	VideoSum []byte

	// source is set for a video, which has no Content but is read from there as a stream.
	source *Source
	// hashed is the state of a video in a folder when VideoSum was taken.
	hashed fs.FileInfo
}

// Video returns a file that is not read into memory, since it may be of any length.
func (s *Source) Video(name string) File { return File{Name: name, source: s} }

// Read returns one file, with its content unless it is a video.
func (s *Source) Read(name string) (File, error) {
	if filetype.IsVideo(s.keys.Extension(name)) {
		return s.Video(name), nil
	}
	files, err := s.tree()
	if err != nil {
		return File{}, err
	}
	content, err := tree.Read(files, name)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", s.Show(name), err)
	}
	return File{Name: name, Content: content}, nil
}

// Walk reads every file of a unit, the companions first, and returns their digest.
// It fails if the unit has another digest already.
func (s *Source) Walk(ctx context.Context, u Unit, companion func(field string, f File), each func(p Part, i int, f, skeleton File) error) (string, error) {
	sum := sha256.New()
	read := func(name string) (f File, err error) {
		if len(s.lone) > 0 {
			f = s.lone[name]
		} else if name != "" {
			f, err = s.hash(name, sum)
		}
		return f, cmp.Or(ctx.Err(), err)
	}
	for _, field := range words.Keys(u.Companions) {
		f, err := read(u.Companions[field])
		if err != nil {
			return "", err
		}
		companion(field, f)
	}
	for _, p := range u.Parts {
		fmt.Fprintf(sum, "%q %v %d %d\n", p.View, p.Framed, p.First, p.Last)
		skeleton, err := read(p.Skeleton)
		if err != nil {
			return "", err
		}
		for i, name := range p.Files {
			f, err := read(name)
			if err != nil {
				return "", err
			}
			if err := each(p, i, f, skeleton); err != nil {
				return "", fmt.Errorf("%s: %w", s.Show(name), err)
			}
		}
	}
	if len(s.lone) > 0 {
		return s.listed.Units[0].Digest, nil
	}
	digest := hex.EncodeToString(sum.Sum(nil))
	if u.Digest != "" && u.Digest != digest {
		return "", fmt.Errorf("%s has changed since the run began; run it again", s.Show(u.Name))
	}
	return digest, nil
}
