package tree

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/bodgit/sevenzip"
	"github.com/klauspost/compress/gzip"
	"github.com/mholt/archives"
)

// openSpooled copies the content of every entry into one temporary file, since a tar, 7z or RAR
// archive can only be read quickly from its start.
func openSpooled(ctx context.Context, file, suffix string) (Tree, error) {
	spool, err := os.CreateTemp("", "repro-archive-")
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder with room for the archive's content", err)
	}
	// Where an open file can be removed, even a killed run leaves nothing behind.
	removed := os.Remove(spool.Name()) == nil
	t := newIndexed(func() error {
		if err := spool.Close(); removed {
			return err
		}
		return os.Remove(spool.Name())
	})
	buffered := bufio.NewWriterSize(spool, 1<<20)
	if err = t.unpack(ctx, file, suffix, buffered, spool); err == nil {
		err = buffered.Flush()
	}
	if err != nil {
		return closing(t, err)
	}
	return t, nil
}

// unpack writes the entries' contents one after another, and enters each as a stretch of spool.
func (t *indexed) unpack(ctx context.Context, file, suffix string, to io.Writer, spool io.ReaderAt) error {
	var written int64
	return extract(ctx, file, suffix, func(entry archives.FileInfo, room int64) error {
		name := entryName(entry.NameInArchive)
		header, _ := entry.Header.(*tar.Header)
		switch {
		case name == "" || hidden(name) || entry.IsDir():
		case len(t.files) == MaxFiles:
			return errTooMany
		case header != nil && header.Typeflag == tar.TypeLink && t.Has(entryName(entry.LinkTarget)):
			t.add(name, t.files[entryName(entry.LinkTarget)])
		case !entry.Mode().IsRegular() || entry.LinkTarget != "":
			t.add(name, func() (io.ReadCloser, int64, error) {
				return nil, 0, errors.New("it is a link or a device; unpack the archive and name the folder")
			})
		default:
			offset := written
			size, err := copyEntry(ctx, to, entry, room-written)
			written += size
			t.add(name, func() (io.ReadCloser, int64, error) {
				return io.NopCloser(io.NewSectionReader(spool, offset, size)), size, nil
			})
			return err
		}
		return nil
	})
}

func copyEntry(ctx context.Context, to io.Writer, entry archives.FileInfo, room int64) (int64, error) {
	if entry.Size() > room {
		return 0, errInflates
	}
	r, err := entry.Open()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	sum := crc32.NewIEEE() // The 7z library leaves this check to its callers.
	size, err := io.Copy(to, io.TeeReader(&meter{ctx, r, room}, sum))
	header, _ := entry.Header.(sevenzip.FileHeader)
	if err == nil && (size < entry.Size() || header.CRC32 != 0 && header.CRC32 != sum.Sum32()) {
		err = errors.New("its checksum is wrong, so the archive is damaged")
	}
	return size, err
}

// extract visits the entries in order, and tells visit how many bytes the archive may inflate to.
func extract(ctx context.Context, file, suffix string, visit func(entry archives.FileInfo, room int64) error) error {
	archive, err := os.Open(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	info, err := archive.Stat()
	if err != nil {
		return err
	}
	room := FreeBytes + MaxRatio*info.Size()
	handle := func(_ context.Context, entry archives.FileInfo) error { return visit(entry, room) }
	switch suffix {
	case ".7z":
		return archives.SevenZip{}.Extract(ctx, archive, handle)
	case ".rar":
		return archives.Rar{}.Extract(ctx, archive, handle)
	}
	plain, err := decompress(ctx, archive)
	if err != nil {
		return err
	}
	defer plain.Close()
	stream := &meter{ctx, plain, room}
	if err := (archives.Tar{}).Extract(ctx, stream, handle); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, stream); err != nil && !isPadding(err) { // The checksum follows the last entry.
		return err
	}
	return nil
}

// decompress goes by a tar's content, since browsers unpack a .tar.gz and keep its name.
func decompress(ctx context.Context, archive *os.File) (io.ReadCloser, error) {
	buffered := bufio.NewReaderSize(archive, 1<<16)
	for _, format := range []archives.Compression{archives.Gz{}, archives.Bz2{}, archives.Xz{}} {
		if match, err := format.Match(ctx, "", io.NewSectionReader(archive, 0, 512)); err == nil && match.ByStream {
			return format.OpenReader(buffered)
		}
	}
	return io.NopCloser(buffered), nil
}

// isPadding recognises a gzip or bzip2 stream that ended well and is not followed by another.
// bsdtar pads its output with zeros.
func isPadding(err error) bool {
	return errors.Is(err, gzip.ErrHeader) || strings.HasSuffix(err.Error(), "invalid stream magic")
}

// meter is a reader that stops once ctx is done, or it has given more than room bytes.
type meter struct {
	ctx  context.Context
	r    io.Reader
	room int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	if m.room < 0 {
		return 0, errInflates
	}
	n, err := m.r.Read(p)
	m.room -= int64(n)
	return n, err
}
