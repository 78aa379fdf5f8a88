// Package atomicfile writes files that readers see whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Suffix ends the name of a file that is still being written, or whose writer was killed.
const Suffix = ".partial"

// Write creates or replaces the file at path, and its folders, with what write produces.
// On any error, a full disk included, the old file stays as it was.
// A replaced file keeps its mode, and a link keeps pointing at it.
func Write(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	path, old, err := behindLinks(path)
	if err != nil {
		return err
	}
	// Not os.CreateTemp, whose mode 0600 would lock colleagues out of a shared store.
	file, err := os.OpenFile(path+"."+rand.Text()[:8]+Suffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		_ = file.Chmod(old.Mode()) // some shared disks have no modes
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = robustio.Rename(file.Name(), path) // on Windows, it waits for the old file's readers
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

// behindLinks returns the path that a chain of links ends at, and the file there, which is nil if there is none yet.
func behindLinks(path string) (string, fs.FileInfo, error) {
	if _, err := os.Stat(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", nil, err // such as a loop of links
	}
	for {
		target, err := os.Readlink(path)
		if err != nil {
			old, _ := os.Stat(path)
			return path, old, nil
		}
		if !filepath.IsAbs(target) {
			// Not Join, which would cancel a ".." in the target against a folder that is itself a link.
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
}

// WriteBytes is [Write] for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
