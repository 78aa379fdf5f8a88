package datasettest

import (
	"archive/tar"
	"cmp"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"

	"repro/internal/atomicfile"
	"repro/internal/formats/matfile/mattest"
	"repro/internal/parallel"
)

func writeZip(w io.Writer, files iter.Seq2[string, []byte]) error {
	archive := zip.NewWriter(w)
	for name, content := range files {
		entry, err := archive.Create(name)
		if err != nil {
			return err
		}
		if _, err := entry.Write(content); err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeTarGzip(w io.Writer, files iter.Seq2[string, []byte]) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for name, content := range files {
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o666}); err != nil {
			return err
		}
		if _, err := archive.Write(content); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), compressed.Close())
}

// Save writes files to a folder, or to an archive if the path ends in .zip or .tgz.
func Save(path string, files map[string][]byte) error {
	sorted := func(yield func(string, []byte) bool) {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if !yield(name, files[name]) {
				return
			}
		}
	}
	switch filepath.Ext(path) {
	case ".zip":
		return atomicfile.Write(path, func(w io.Writer) error { return writeZip(w, sorted) })
	case ".tgz":
		return atomicfile.Write(path, func(w io.Writer) error { return writeTarGzip(w, sorted) })
	}
	for name, content := range sorted {
		file := filepath.Join(path, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, content, 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// WriteHDM05Sized writes a zip of the size and layout of the entry hdm05: 19,491 compressed MAT
// files of 93×93 single-precision covariances in 130 classes, about 600 MB.
func WriteHDM05Sized(path string) error {
	const samples, classes, whole, clipsEach = 19491, 130, 1168, 16
	clips := make([]clip, samples)
	for i := range clips {
		recording, part := i, ""
		if i >= whole {
			recording, part = whole+(i-whole)/clipsEach, fmt.Sprint("_", (i-whole)%clipsEach+1)
		}
		class := recording % classes
		clips[i] = clip{fmt.Sprintf("feature/action%d/%d%s.mat", class+1, recording/classes+1, part), class, 93}
	}
	files := func(yield func(string, []byte) bool) {
		for some := range slices.Chunk(clips, 256) {
			contents := make([][]byte, len(some))
			parallel.For(len(some), func(i int) {
				contents[i] = encodeMAT(some[i].covariance(), mattest.Options{Single: true, Compress: true})
			})
			for i, c := range some {
				if !yield(c.name, contents[i]) {
					return
				}
			}
		}
	}
	return atomicfile.Write(path, func(w io.Writer) error { return writeZip(w, files) })
}
