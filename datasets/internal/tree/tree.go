// Package tree reads the files of a folder, an archive, or memory, in one way.
// Names use forward slashes. No archive entry is ever written to disk under its own name.
package tree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"repro/internal/bulk"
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
	// Open returns a file's content as a stream, and its size. A checksum is tested at the stream's end.
	Open(name string) (io.ReadCloser, int64, error)
	Close() error
}

// Read returns the whole of a file.
func Read(t Tree, name string) ([]byte, error) {
	r, size, err := t.Open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if err := checkSize(uint64(size)); err != nil {
		return nil, err
	}
	content := bulk.Make[byte](int(size))
	if _, err := io.ReadFull(r, content); err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, r)
	return content, err
}

// ArchiveSuffixes are the endings of the archives that [Open] reads.
var ArchiveSuffixes = []string{".zip", ".tar.gz", ".tgz", ".tar", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".7z", ".rar"}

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
	return openSpooled(ctx, file, suffix)
}

// Verify returns an error if the archive is cut short or of another kind. It writes nothing.
func Verify(ctx context.Context, file, suffix string) error {
	if suffix != ".zip" {
		return newIndexed(nil).unpack(ctx, file, suffix, io.Discard, nil)
	}
	t, err := openZip(file)
	if err != nil {
		return err
	}
	return t.Close()
}

// Memory returns a tree of the given files.
func Memory(files map[string][]byte) Tree {
	t := newIndexed(func() error { return nil })
	for name, content := range files {
		t.add(name, func() (io.ReadCloser, int64, error) { return inMemory(content) })
	}
	return t
}

func inMemory(content []byte) (io.ReadCloser, int64, error) {
	return io.NopCloser(bytes.NewReader(content)), int64(len(content)), nil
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

var errInflates = fmt.Errorf("it inflates %w of %d MiB plus %d times its size; if you trust it, unpack it and name the folder",
	array.ErrLimit, FreeBytes>>20, MaxRatio)

// entryName makes a stored name relative, with forward slashes and no "..".
func entryName(stored string) string {
	return path.Clean("/" + strings.ReplaceAll(stored, `\`, "/"))[1:]
}

func checkSize(size uint64) error {
	if size > array.MaxBytes {
		return fmt.Errorf("its %d bytes are %w of 2 GiB for one file", size, array.ErrLimit)
	}
	return nil
}

// opener is [Tree.Open] for one file.
type opener func() (io.ReadCloser, int64, error)

// indexed is a tree whose names are all known.
type indexed struct {
	files map[string]opener
	dirs  map[string][]string
	close func() error
}

func newIndexed(closer func() error) *indexed {
	return &indexed{map[string]opener{}, map[string][]string{}, closer}
}

// add enters a file, or replaces one of the same name.
func (t *indexed) add(name string, open opener) {
	if !t.Has(name) {
		t.dirs[path.Dir(name)] = append(t.dirs[path.Dir(name)], name)
	}
	t.files[name] = open
}

func (t *indexed) Names() ([]string, error) { return slices.Sorted(maps.Keys(t.files)), nil }
func (t *indexed) Dir(name string) []string { return slices.Sorted(slices.Values(t.dirs[name])) }
func (t *indexed) Has(name string) bool     { return t.files[name] != nil }
func (t *indexed) Close() error             { return t.close() }

func (t *indexed) Open(name string) (io.ReadCloser, int64, error) {
	if !t.Has(name) {
		return nil, 0, fs.ErrNotExist
	}
	return t.files[name]()
}

// closing returns err together with any failure to close t.
func closing(t Tree, err error) (Tree, error) { return nil, errors.Join(err, t.Close()) }
