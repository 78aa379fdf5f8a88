// Package tree reads the files of a folder, a zip or tar archive, or memory, in one way.
// Names use forward slashes. No archive entry is ever written to disk under its own name.
package tree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"repro/internal/formats/array"
)

// The limits on a tree. An archive may inflate to FreeBytes, plus MaxRatio times its own size.
const (
	MaxFiles  = 1 << 22
	FreeBytes = 64 << 20
	MaxRatio  = 300
)

// Tree is a set of files. It is safe for concurrent use.
type Tree interface {
	// Names lists the files, sorted, without those that operating systems hide.
	Names() ([]string, error)
	// Dir lists the files directly in a folder, by their full names. The root is ".".
	Dir(name string) []string
	Has(name string) bool
	Read(name string) ([]byte, error)
	Close() error
}

// ArchiveSuffixes are the endings of the archives that [Open] reads.
var ArchiveSuffixes = []string{".zip", ".tar.gz", ".tgz", ".tar"}

// ArchiveSuffix returns the one of [ArchiveSuffixes] that the name ends with, or "".
func ArchiveSuffix(name string) string {
	for _, suffix := range ArchiveSuffixes {
		if strings.HasSuffix(strings.ToLower(name), suffix) {
			return suffix
		}
	}
	return ""
}

// Open reads the archive at a path, as the kind that the suffix names.
func Open(ctx context.Context, file, suffix string) (Tree, error) {
	if suffix == ".zip" {
		return openZip(file)
	}
	return openTar(ctx, file, suffix != ".tar")
}

// Memory returns a tree of the given files.
func Memory(files map[string][]byte) Tree {
	t := newIndexed(func() error { return nil })
	for name, content := range files {
		t.add(name, func() ([]byte, error) { return content, nil })
	}
	return t
}

// hidden reports names that hold a file manager's notes, not the user's data.
func hidden(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.HasPrefix(part, ".") || part == "__MACOSX" || strings.EqualFold(part, "Thumbs.db") || strings.EqualFold(part, "desktop.ini") {
			return true
		}
	}
	return false
}

var errTooMany = fmt.Errorf("%w of %d files", array.ErrLimit, MaxFiles)

func checkSize(size uint64) error {
	if size > array.MaxBytes {
		return fmt.Errorf("its %d bytes are %w of 2 GiB for one file", size, array.ErrLimit)
	}
	return nil
}

// indexed is a tree whose names are all known.
type indexed struct {
	files map[string]func() ([]byte, error)
	dirs  map[string][]string
	close func() error
}

func newIndexed(closer func() error) *indexed {
	return &indexed{map[string]func() ([]byte, error){}, map[string][]string{}, closer}
}

// add enters a file, or replaces one of the same name.
func (t *indexed) add(name string, read func() ([]byte, error)) {
	if !t.Has(name) {
		t.dirs[path.Dir(name)] = append(t.dirs[path.Dir(name)], name)
	}
	t.files[name] = read
}

func (t *indexed) Names() ([]string, error) { return slices.Sorted(maps.Keys(t.files)), nil }
func (t *indexed) Dir(name string) []string { return slices.Sorted(slices.Values(t.dirs[name])) }
func (t *indexed) Has(name string) bool     { return t.files[name] != nil }
func (t *indexed) Close() error             { return t.close() }

func (t *indexed) Read(name string) ([]byte, error) {
	if !t.Has(name) {
		return nil, fs.ErrNotExist
	}
	return t.files[name]()
}

// closing returns err together with any failure to close t.
func closing(t Tree, err error) (Tree, error) { return nil, errors.Join(err, t.Close()) }
