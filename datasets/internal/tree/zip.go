package tree

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/encoding/charmap"

	"repro/internal/formats/array"
	"repro/internal/formats/inflate"
)

// methodDeflate64 is what Windows Explorer compresses large archives with.
const methodDeflate64 = 9

// openZip reads the archive in place.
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
		name := zipName(entry.Name)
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
		t.add(name, func() (io.ReadCloser, int64, error) { return openZipped(entry) })
	}
	return t, nil
}

func openZipped(entry *zip.File) (io.ReadCloser, int64, error) {
	const encrypted = 1
	if entry.Flags&encrypted != 0 {
		return nil, 0, errors.New("it is encrypted; unpack the archive and name the folder")
	}
	if err := checkSize(entry.UncompressedSize64); err != nil {
		return nil, 0, err
	}
	switch entry.Method {
	case methodDeflate64:
		return openDeflate64(entry)
	case zip.Store, zip.Deflate: // Other methods can expand further.
		if err := new(array.Budget).Inflate(int(min(entry.CompressedSize64, array.MaxBytes-1)), entry.UncompressedSize64); err != nil {
			return nil, 0, err
		}
	}
	r, err := entry.Open()
	if err != nil {
		return nil, 0, fmt.Errorf("%w; unpack the archive and name the folder", err)
	}
	return r, int64(entry.UncompressedSize64), nil
}

func openDeflate64(entry *zip.File) (io.ReadCloser, int64, error) {
	content := make([]byte, entry.UncompressedSize64)
	r, err := entry.OpenRaw()
	if err == nil {
		err = inflate.Deflate64(content, r)
	}
	if err == nil && crc32.ChecksumIEEE(content) != entry.CRC32 {
		err = zip.ErrChecksum
	}
	if err != nil {
		return nil, 0, err
	}
	return inMemory(content)
}

// zipName decodes a stored name. The format's own encoding is code page 437, but many
// programs write UTF-8 without setting the flag that says so.
func zipName(stored string) string {
	if !utf8.ValidString(stored) {
		stored, _ = charmap.CodePage437.NewDecoder().String(stored) // Every byte has a character.
	}
	return entryName(stored)
}
