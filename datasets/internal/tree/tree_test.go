package tree

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"repro/internal/formats/array"
	"repro/internal/testenv"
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
		content, err := Read(files, name)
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

func TestZipNamesInCodePage437(t *testing.T) {
	got, err := readAll(t, zipOf(nil, "l\x84uft/a", "löst/a"), ".zip")
	if err != nil || got["läuft/a"] == "" || got["löst/a"] == "" {
		t.Errorf("got %q, %v", got, err)
	}
}

// The large file repeats from further back, and for longer, than plain Deflate can say.
func TestArchivesOfOtherPrograms(t *testing.T) {
	noise := make([]byte, 50_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	want := map[string]string{"d/large": strings.Repeat(string(noise), 3) + strings.Repeat("0", 1000), "d/small": "1,2\n", "d/empty": ""}
	t.Chdir(t.TempDir())
	for name, content := range want {
		if err := errors.Join(os.MkdirAll("d", 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	for name, command := range map[string]string{
		"padded.tgz": "bsdtar czf - d", "padded.tar.bz2": "bsdtar cjf - d", "padded.tar.xz": "bsdtar cJf - d", "plain.tar.gz": "bsdtar cf - d",
		"a.7z": "7z a a.7z d", "stored.7z": "7z a -mx=0 stored.7z d",
		"deflate64.zip": "7z a -mm=Deflate64 deflate64.zip d", "bzip2.zip": "7z a -mm=BZip2 bzip2.zip d",
	} {
		t.Run(name, func(t *testing.T) {
			words := strings.Fields(command)
			archive, err := exec.Command(testenv.Program(t, words[0]), words[1:]...).Output()
			if err == nil && slices.Contains(words, name) {
				archive, err = os.ReadFile(name)
			}
			if err != nil {
				t.Fatal(err)
			}
			wantArchive(t, archive, name, want)
		})
	}
}

// wantArchive checks an archive's files, and that damage to the middle of it is noticed.
func wantArchive(t *testing.T, archive []byte, name string, want map[string]string) {
	t.Helper()
	if got, err := readAll(t, archive, ArchiveSuffix(name)); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %.20q, %v", got, err)
	}
	if _, err := readAll(t, archive[:len(archive)/2], ArchiveSuffix(name)); err == nil {
		t.Error("half of the archive was accepted")
	}
	archive[len(archive)/2]++
	if _, err := readAll(t, archive, ArchiveSuffix(name)); err == nil && name != "plain.tar.gz" { // A tar has no checksum of its own.
		t.Error("a changed byte was accepted")
	}
}

// No free program writes RAR, so this builds an uncompressed archive of version 4.
func TestRAR(t *testing.T) {
	le := binary.LittleEndian
	block := func(kind byte, flags uint16, fields []byte) []byte {
		body := append(le.AppendUint16(le.AppendUint16([]byte{kind}, flags), uint16(7+len(fields))), fields...)
		return append(le.AppendUint16(nil, uint16(crc32.ChecksumIEEE(body))), body...)
	}
	const name, hasData = `d\a.csv`, 0x8000
	content := strings.Repeat("1,2\n", 100)
	fields, _ := binary.Append(nil, le, struct {
		Packed, Size    uint32
		System          byte
		Sum, Time       uint32
		Version, Method byte
		NameSize        uint16
		Attributes      uint32
	}{Packed: 400, Size: 400, System: 2, Sum: crc32.ChecksumIEEE([]byte(content)), Version: 20, Method: '0', NameSize: uint16(len(name))})
	archive := slices.Concat([]byte("Rar!\x1a\x07\x00"), block('s', 0, make([]byte, 6)), block('t', hasData, append(fields, name...)), []byte(content), block('{', 0, nil))
	wantArchive(t, archive, "a.rar", map[string]string{"d/a.csv": content})
}

func TestVerifyNeedsNoTemporaryFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a.tgz")
	t.Setenv("TMPDIR", file+".absent")
	if err := errors.Join(os.WriteFile(file, tarOf(tar.Header{Name: "a"}), 0o666), Verify(t.Context(), file, ".tgz")); err != nil {
		t.Error(err)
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
