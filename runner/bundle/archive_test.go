package bundle

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// testdata/v1.zip is a bundle of synthetic results in format version 1. It must never be rewritten.
const sample = "testdata/v1.zip"

func TestVersion1OpensWhole(t *testing.T) {
	b, err := Open(sample)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	keys := slices.Collect(b.Manifest.Keys)
	if records := b.Store.GetAll(keys); len(records) != 4 || len(keys) != 4 || b.Altered != nil {
		t.Errorf("%d records for %d keys; altered: %v", len(records), len(keys), b.Altered)
	}
	source, err := b.Source(nil, nil)
	if err != nil || !bytes.Contains(source.Text, []byte("synthetic-actions")) || !slices.Equal(source.Set, []string{"seed=2"}) {
		t.Errorf("the experiment is %+v: %v", source, err)
	}
}

// withEntry returns the sample with one more entry, in place of any of its name.
func withEntry(t testing.TB, header zip.FileHeader, content string) []byte {
	original, err := zip.OpenReader(sample)
	if err != nil {
		t.Fatal(err)
	}
	defer original.Close()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, entry := range original.File {
		if entry.Name != header.Name {
			_ = archive.Copy(entry) // Close repeats any error
		}
	}
	create := archive.CreateHeader
	if header.UncompressedSize64 > 0 {
		create = archive.CreateRaw
	}
	if w, err := create(&header); err == nil {
		_, _ = w.Write([]byte(content))
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// openInside opens a bundle with all temporary files in one folder, and fails if any is left there or beside it.
func openInside(t *testing.T, content []byte) error {
	dir := t.TempDir()
	path, temporary := filepath.Join(dir, "b.zip"), filepath.Join(dir, "tmp")
	if os.WriteFile(path, content, 0o666) != nil || os.Mkdir(temporary, 0o777) != nil {
		t.Fatal("cannot set up", dir)
	}
	t.Setenv("TMPDIR", temporary)
	b, err := Open(path)
	if err == nil {
		err = b.Close()
	}
	beside, _ := os.ReadDir(dir)
	if left, _ := os.ReadDir(temporary); len(left) > 0 || len(beside) != 2 {
		t.Errorf("it left %v and %v", left, beside)
	}
	return err
}

func TestUnpackingStaysInItsFolder(t *testing.T) {
	link := zip.FileHeader{Name: "project/up"}
	link.SetMode(fs.ModeSymlink | 0o777)
	for name, test := range map[string]struct {
		header        zip.FileHeader
		content, want string
	}{
		"a parent":      {zip.FileHeader{Name: "../../escaped"}, "x", "no plain file"},
		"a hidden one":  {zip.FileHeader{Name: "project/../../escaped"}, "x", "no plain file"},
		"from the root": {zip.FileHeader{Name: filepath.ToSlash(t.TempDir()) + "/escaped"}, "x", "no plain file"},
		"a link":        {link, "../..", "no plain file"},
		"a bomb":        {zip.FileHeader{Name: "big", UncompressedSize64: 1 << 40}, "x", "past the limit"},
		"a false size":  {zip.FileHeader{Name: "big", UncompressedSize64: 1, CompressedSize64: 3}, "xyz", "big: "},
		"a later one":   {zip.FileHeader{Name: indexName}, `{"format": "repro-bundle", "version": 9, "files": 1}`, "upgrade repro"},
		"another zip":   {zip.FileHeader{Name: indexName}, `{"version": 1}`, `"format"`},
	} {
		t.Run(name, func(t *testing.T) {
			if err := openInside(t, withEntry(t, test.header, test.content)); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(indexName, `{"format": "repro-bundle", "version": 1, "name": "../x", "run": "../y", "files": {"../z": ""}}`)
	f.Add("project/more.py", "pass")
	f.Fuzz(func(t *testing.T, name, content string) {
		_ = openInside(t, withEntry(t, zip.FileHeader{Name: name}, content))
	})
}
