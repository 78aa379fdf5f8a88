package child

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Folder is a private temporary folder for a program's input and output.
type Folder struct {
	// Path is absolute.
	Path string
	lock *flock.Flock
}

const lockFile = ".lock"

var firstFolder sync.Once

// NewFolder makes a folder, and the first time also removes those that a killed process left.
func NewFolder() (*Folder, error) {
	firstFolder.Do(removeAbandoned)
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	path, err := os.MkdirTemp(parent, folderPrefix())
	if err != nil {
		return nil, err
	}
	f := &Folder{path, flock.New(filepath.Join(path, lockFile))}
	_, _ = f.lock.TryLock() // Where a disk has no locks, no folder passes for abandoned either.
	return f, nil
}

// Close deletes the folder and all in it.
func (f *Folder) Close() error {
	return errors.Join(f.lock.Unlock(), os.RemoveAll(f.Path))
}

// folderPrefix differs between machines, which may share a temporary folder without sharing locks.
func folderPrefix() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("repro-%08x-", crc32.ChecksumIEEE([]byte(host)))
}

// removeAbandoned deletes the folders whose lock nobody holds.
func removeAbandoned() {
	const timeToLock = time.Minute
	entries, _ := os.ReadDir(os.TempDir()) // Making a folder will report what is wrong.
	prefix := folderPrefix()
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		path := filepath.Join(os.TempDir(), entry.Name())
		f := Folder{path, flock.New(filepath.Join(path, lockFile))}
		if info, err := os.Stat(f.lock.Path()); err != nil || time.Since(info.ModTime()) < timeToLock {
			continue
		}
		if free, _ := f.lock.TryLock(); free {
			_ = f.Close() // It may be another user's.
		}
	}
}
