package tree

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"

	"repro/internal/formats/array"
)

var errInflates = fmt.Errorf("it inflates %w of %d MiB plus %d times its size; if you trust it, unpack it and name the folder",
	array.ErrLimit, FreeBytes>>20, MaxRatio)

// entryName makes a stored name relative, with forward slashes and no "..".
func entryName(stored string) string {
	return path.Clean("/" + strings.ReplaceAll(stored, `\`, "/"))[1:]
}

func openZip(file string) (Tree, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	t := newIndexed(archive.Close)
	if len(archive.File) > MaxFiles {
		return closing(t, errTooMany)
	}
	room := uint64(FreeBytes + MaxRatio*info.Size())
	for _, entry := range archive.File {
		name := entryName(entry.Name)
		if name == "" || hidden(name) || entry.Mode().IsDir() || strings.HasSuffix(entry.Name, `\`) {
			continue
		}
		if t.Has(name) {
			return closing(t, fmt.Errorf("it holds %s twice", name))
		}
		if entry.UncompressedSize64 > room {
			return closing(t, errInflates)
		}
		room -= entry.UncompressedSize64
		t.add(name, func() ([]byte, error) { return readZipped(entry) })
	}
	return t, nil
}

func readZipped(entry *zip.File) ([]byte, error) {
	const encrypted = 1
	if entry.Flags&encrypted != 0 {
		return nil, errors.New("it is encrypted; unpack the archive and name the folder")
	}
	if err := checkSize(entry.UncompressedSize64); err != nil {
		return nil, err
	}
	var budget array.Budget
	if err := budget.Inflate(int(min(entry.CompressedSize64, array.MaxBytes-1)), entry.UncompressedSize64); err != nil {
		return nil, err
	}
	r, err := entry.Open()
	if err != nil {
		return nil, fmt.Errorf("%w; unpack the archive and name the folder", err)
	}
	defer r.Close()
	content := make([]byte, entry.UncompressedSize64)
	if _, err := io.ReadFull(r, content); err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, r) // The checksum is tested at the end.
	return content, err
}

// openTar copies the content of every entry into one temporary file, since a compressed
// tar can only be read from its start.
func openTar(ctx context.Context, file string, compressed bool) (Tree, error) {
	archive, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	raw := &meter{ctx: ctx, r: archive}
	stream := io.Reader(bufio.NewReaderSize(raw, 1<<16))
	if compressed {
		if stream, err = gzip.NewReader(stream); err != nil {
			return nil, err
		}
	}
	spool, err := os.CreateTemp("", "repro-tar-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, even a killed run leaves nothing behind.
	removed := os.Remove(spool.Name()) == nil
	t := newIndexed(func() error {
		if err := spool.Close(); removed {
			return err
		}
		return os.Remove(spool.Name())
	})
	stream = &meter{ctx: ctx, r: stream, source: raw}
	if err := t.spoolTar(tar.NewReader(stream), &meter{ctx: ctx, source: raw}, spool); err != nil {
		return closing(t, err)
	}
	if _, err := io.Copy(io.Discard, stream); err != nil { // The checksum follows the last entry.
		return closing(t, err)
	}
	return t, nil
}

// spoolTar meters the entries apart from the stream, because sparse ones grow once more.
func (t *indexed) spoolTar(entries *tar.Reader, copied *meter, spool *os.File) error {
	copied.r = entries
	buffered := bufio.NewWriterSize(spool, 1<<20)
	for len(t.files) <= MaxFiles {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return buffered.Flush()
		}
		if err != nil {
			return err
		}
		name := entryName(header.Name)
		switch {
		case name == "" || hidden(name) || header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader:
		case header.Typeflag == tar.TypeLink && t.Has(entryName(header.Linkname)):
			t.add(name, t.files[entryName(header.Linkname)])
		case header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse:
			t.add(name, func() ([]byte, error) {
				return nil, errors.New("it is a link or a device; unpack the archive and name the folder")
			})
		default:
			if err := checkSize(uint64(header.Size)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			offset, size := copied.bytes, header.Size
			if _, err := buffered.ReadFrom(copied); err != nil {
				return err
			}
			t.add(name, func() ([]byte, error) {
				content := make([]byte, size)
				_, err := spool.ReadAt(content, offset)
				return content, err
			})
		}
	}
	return errTooMany
}

// meter counts bytes. It stops once ctx is done, or it has outgrown its source too far.
type meter struct {
	ctx    context.Context
	r      io.Reader
	source *meter
	bytes  int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	if m.source != nil && m.bytes > FreeBytes+MaxRatio*m.source.bytes {
		return 0, errInflates
	}
	n, err := m.r.Read(p)
	m.bytes += int64(n)
	return n, err
}
