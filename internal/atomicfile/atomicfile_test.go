package atomicfile

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

func TestAFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "record.json")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return syscall.ENOSPC
	})
	content, _ := os.ReadFile(path)
	files, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, syscall.ENOSPC) || string(content) != "old" || len(files) != 1 {
		t.Errorf("got the error %v, the content %.10q and the files %v", err, content, files)
	}
}

func TestALinkAndAModeOutliveTheWrite(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need privileges, and files have no modes")
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := errors.Join(os.Symlink("target", link), WriteBytes(link, []byte("old")), os.Chmod(target, 0o600)); err != nil {
		t.Fatal(err)
	}
	err := Write(link, func(w io.Writer) error {
		return errors.Join(json.NewEncoder(w).Encode(make([]int, 1<<17)), io.ErrShortWrite)
	})
	if content, _ := os.ReadFile(target); err == nil || string(content) != "old" {
		t.Errorf("a write that failed with %v left %.10q", err, content)
	}
	if err := WriteBytes(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(target)
	if info, _ := os.Stat(target); string(content) != "new" || info.Mode() != 0o600 {
		t.Errorf("the target holds %q, with the mode %v", content, info.Mode())
	}
	if err := errors.Join(os.Remove(target), os.Symlink("link", target)); err != nil || WriteBytes(link, nil) == nil {
		t.Errorf("a loop of links was written to: %v", err)
	}
}
