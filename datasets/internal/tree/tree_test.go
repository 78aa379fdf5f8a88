package tree

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"repro/internal/formats/array"
)

// zipOf stores each name as its own content, unless change alters the header.
func zipOf(change func(*zip.FileHeader), names ...string) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range names {
		header := &zip.FileHeader{Name: name}
		create := archive.CreateHeader
		if change != nil {
			change(header)
			create = archive.CreateRaw
		}
		entry, _ := create(header)
		_, _ = entry.Write([]byte(name))
	}
	_ = archive.Close()
	return buffer.Bytes()
}

// tarOf gives regular files their name as content, padded with zeros to their size.
func tarOf(headers ...tar.Header) []byte {
	var buffer bytes.Buffer
	compressed := gzip.NewWriter(&buffer)
	archive := tar.NewWriter(compressed)
	zeros := make([]byte, 1<<20)
	for _, header := range headers {
		if header.Linkname == "" {
			header.Size = max(header.Size, int64(len(header.Name)))
		}
		_ = archive.WriteHeader(&header)
		for _, err := archive.Write([]byte(header.Name)); err == nil; {
			_, err = archive.Write(zeros)
		}
	}
	_ = archive.Close()
	_ = compressed.Close()
	return buffer.Bytes()
}

// readAll returns every file of an archive, and checks that nothing was written beside it.
func readAll(tb testing.TB, content []byte, suffix string) (map[string]string, error) {
	tb.Helper()
	dir := tb.TempDir()
	file := filepath.Join(dir, "archive")
	if err := os.WriteFile(file, content, 0o666); err != nil {
		tb.Fatal(err)
	}
	files, err := Open(tb.Context(), file, suffix)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		tb.Errorf("the folder now holds %v", entries)
	}
	names, _ := files.Names()
	all := map[string]string{}
	for _, name := range names {
		content, err := files.Read(name)
		if err != nil {
			return nil, err
		}
		all[name] = string(content)
	}
	return all, nil
}

func TestArchiveNamesStayInside(t *testing.T) {
	stored := []string{"../../up.csv", "/root.csv", `dir\back.csv`, "./dot.csv", "__MACOSX/dir/x.csv", "dir/._x.csv", ".DS_Store", "dir/Thumbs.db"}
	var headers []tar.Header
	for _, name := range stored {
		headers = append(headers, tar.Header{Name: name})
	}
	for suffix, content := range map[string][]byte{".zip": zipOf(nil, stored...), ".tgz": tarOf(headers...)} {
		got, err := readAll(t, content, suffix)
		if err != nil || len(got) != 4 || got["up.csv"] != stored[0] || got["root.csv"] != stored[1] || got["dir/back.csv"] != stored[2] || got["dot.csv"] != stored[3] {
			t.Errorf("%s: got %q, %v", suffix, got, err)
		}
	}
}

func TestTarHardLink(t *testing.T) {
	got, err := readAll(t, tarOf(tar.Header{Name: "a"}, tar.Header{Name: "b", Typeflag: tar.TypeLink, Linkname: "a"}), ".tgz")
	if err != nil || got["b"] != "a" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFaultyArchives(t *testing.T) {
	flipped := zipOf(nil, "name")
	flipped[30+len("name")] ^= 1
	whole := tarOf(tar.Header{Name: "a"})
	for _, c := range []struct {
		suffix  string
		content []byte
		want    string
	}{
		{".zip", []byte("<html>"), "not a valid zip"},
		{".zip", zipOf(nil, "a", "./a"), "twice"},
		{".zip", flipped, "checksum"},
		{".zip", zipOf(func(h *zip.FileHeader) { h.Flags = 1 }, "a"), "encrypted"},
		{".tgz", whole[:len(whole)-4], "EOF"},
		{".tgz", tarOf(tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}), "a link"},
	} {
		if _, err := readAll(t, c.content, c.suffix); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestInflationIsRefusedInLittleMemory(t *testing.T) {
	claim := func(size uint64) func(*zip.FileHeader) {
		return func(h *zip.FileHeader) { h.Method, h.CompressedSize64, h.UncompressedSize64 = zip.Deflate, 1, size }
	}
	for name, content := range map[string][]byte{
		"huge.zip": zipOf(claim(1<<60), "a"), "impossible.zip": zipOf(claim(FreeBytes/2), "a"),
		"many.zip": zipOf(claim(FreeBytes/2), "a", "b", "c"), "zeros.tgz": tarOf(tar.Header{Name: "a", Size: 3 * FreeBytes}),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readAll(t, content, ArchiveSuffix(name))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || name != "impossible.zip" && !errors.Is(err, array.ErrLimit) || used > 8<<20 {
			t.Errorf("%s: got %v after %d bytes", name, err, used)
		}
	}
}

func TestFolderFollowsLinksWithoutLooping(t *testing.T) {
	root, elsewhere := t.TempDir(), t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(elsewhere, "a.csv"), nil, 0o666), os.Symlink(elsewhere, filepath.Join(root, "linked")),
		os.Symlink(root, filepath.Join(elsewhere, "loop")), os.Symlink("absent", filepath.Join(root, "broken.csv"))); err != nil {
		t.Skipf("needs symbolic links: %v", err)
	}
	if names, err := Folder(root).Names(); err != nil || !slices.Equal(names, []string{"broken.csv", "linked/a.csv"}) {
		t.Errorf("got %q, %v", names, err)
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(zipOf(nil, "a/b.csv"), ".zip")
	f.Add(tarOf(tar.Header{Name: "a/b.csv"}), ".tgz")
	f.Fuzz(func(t *testing.T, content []byte, suffix string) {
		files, _ := readAll(t, content, suffix)
		for name := range files {
			if strings.HasPrefix(name, "/") || slices.Contains(strings.Split(name, "/"), "..") {
				t.Errorf("it holds %q", name)
			}
		}
	})
}
