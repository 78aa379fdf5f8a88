package bundle

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"repro/internal/checksum"
)

// These bound what a bundle unpacks to. They are far beyond a run of a hundred thousand trials.
const (
	mostBytes = 4 << 30
	mostFiles = 1_000_000
)

// Write zips the bundle.
func (b *Bundle) Write(w io.Writer) error {
	var err error
	if b.Files, err = b.checksums(); err != nil {
		return err
	}
	index, err := json.MarshalIndent(b.Index, "", "  ")
	if err != nil {
		return err
	}
	if err := b.root.WriteFile(indexName, append(index, '\n'), 0o644); err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(b.root.FS()), archive.Close())
}

func (b *Bundle) checksums() (map[string]string, error) {
	sums := map[string]string{}
	return sums, fs.WalkDir(b.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != indexName {
			sums[name], err = checksumIn(b.root.FS(), name)
		}
		return err
	})
}

func checksumIn(folder fs.FS, name string) (string, error) {
	file, err := folder.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return checksum.Of(context.Background(), file)
}

// Is reports whether a file is a bundle, of any version, without unpacking it.
func Is(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	index, _ := readIndex(archive)
	return index.Format == formatName
}

func readIndex(archive fs.FS) (index Index, err error) {
	file, err := archive.Open(indexName)
	if err != nil {
		return index, fmt.Errorf("it has no %s; 'repro bundle' writes one", indexName)
	}
	defer file.Close()
	// The version is looked at first, since a later one may give the other keys new shapes.
	err = json.NewDecoder(io.LimitReader(file, mostFiles*256)).Decode(&index)
	switch {
	case index.Version > version:
		return index, fmt.Errorf("it has format version %d, and this build reads up to %d: upgrade repro", index.Version, version)
	case err == nil && index.Format != formatName:
		return index, fmt.Errorf("the \"format\" of its %s is not %q", indexName, formatName)
	}
	return index, err
}

// Open unpacks a bundle. It writes nothing outside the bundle's own folder, and runs nothing.
func Open(path string) (*Bundle, error) {
	b, err := newBundle()
	if err != nil {
		return nil, err
	}
	if err := b.unpack(path); err != nil {
		return nil, errors.Join(fmt.Errorf("reading the bundle %s: %w", path, err), b.Close())
	}
	return b, nil
}

func (b *Bundle) unpack(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := checkEntries(archive.File); err != nil {
		return err
	}
	if b.Index, err = readIndex(archive); err != nil {
		return err
	}
	for _, entry := range archive.File {
		if entry.Mode().IsDir() {
			continue
		}
		err := b.create(entry.Name, 0o644|entry.Mode()&0o111, func(w io.Writer) error {
			content, err := entry.Open() // it fails past the size that the entry declares
			if err != nil {
				return err
			}
			defer content.Close()
			_, err = io.Copy(w, content)
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	for name, want := range b.Files {
		if sum, _ := checksumIn(b.root.FS(), name); sum != want {
			b.Altered = append(b.Altered, name)
		}
	}
	slices.Sort(b.Altered)
	b.Manifest, err = b.Store.Manifest(b.Name, b.Run)
	return err
}

func checkEntries(entries []*zip.File) error {
	var bytes uint64
	for _, entry := range entries {
		bytes += min(entry.UncompressedSize64, mostBytes+1)
		if !entry.Mode().IsDir() && (!entry.Mode().IsRegular() || !fs.ValidPath(entry.Name)) {
			return fmt.Errorf("%q is no plain file inside it", entry.Name)
		}
	}
	if bytes > mostBytes || len(entries) > mostFiles {
		return fmt.Errorf("it is past the limit of %d GiB or %d files", mostBytes>>30, mostFiles)
	}
	return nil
}
