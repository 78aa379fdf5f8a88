// Package download fetches one file over HTTP, resuming and retrying, and only
// gives it its name once it is whole.
package download

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"repro/internal/atomicfile"
	"repro/internal/checksum"
)

// Job is one file to download.
type Job struct {
	URL, Path string
	// SHA256 is the expected checksum, or empty if none is known.
	SHA256 string
	// Check inspects the complete file before it gets its name. Its error discards the file,
	// unless that is an [*fs.PathError], which is a fault of this machine.
	Check func(file string) error
	// Progress hears the bytes received and expected. The total is -1 if the server does not tell.
	Progress func(done, total int64)
	// Pause is the first wait between attempts, and Patience how long a server may stay silent.
	Pause, Patience time.Duration
}

// Run downloads the file and records its checksum beside it, as sha256sum writes it.
// An interrupted download stays under another name, and the next run resumes it.
func (j Job) Run(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(j.Path), 0o777); err != nil {
		return err
	}
	lock := flock.New(j.hidden(".lock"), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, j.Pause); err != nil {
		return err
	}
	var err error
	if _, absent := os.Stat(j.Path); absent != nil { // Another process may have fetched it while this one waited.
		if err = j.transfer(ctx); err == nil {
			err = j.accept(ctx)
		}
	}
	// Once the file is there, nobody needs the lock. Windows removes it only when no process has it open.
	if lock.Close(); err == nil {
		_ = os.Remove(lock.Path())
	}
	return err
}

// hidden names a working file, which no pattern will take for data.
func (j Job) hidden(suffix string) string {
	return filepath.Join(filepath.Dir(j.Path), "."+filepath.Base(j.Path)+suffix)
}

func (j Job) partial() string { return j.hidden(atomicfile.Suffix) }

// version names the file that says which version of which address the partial file is from.
func (j Job) version() string { return j.hidden(".version") }

func (j Job) discard() {
	_ = os.Remove(j.partial())
	_ = os.Remove(j.version())
}

// resumePoint returns how much of the file is there, and the server's tag for its version.
func (j Job) resumePoint() (offset int64, tag string) {
	saved, _ := os.ReadFile(j.version())
	tag, sameURL := strings.CutPrefix(string(saved), j.URL+"\n")
	info, err := os.Stat(j.partial())
	if err != nil || !sameURL || tag == "" && j.SHA256 == "" {
		return 0, ""
	}
	return info.Size(), tag
}

// accept gives the file its name if it passes the checks, and removes it if it is wrong.
func (j Job) accept(ctx context.Context) error {
	sum, err := checksum.File(ctx, j.partial())
	if err == nil && j.SHA256 != "" && !strings.EqualFold(sum, j.SHA256) {
		err = fmt.Errorf("its SHA-256 is %s, but %s was expected; if the file has rightly changed, set download.sha256", sum, j.SHA256)
	}
	if err == nil {
		err = j.Check(j.partial())
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, local := errors.AsType[*fs.PathError](err); err != nil && !local {
		j.discard()
		return err
	}
	if err == nil {
		err = atomicfile.WriteBytes(j.Path+".sha256", []byte(sum+"  "+filepath.Base(j.Path)+"\n"))
	}
	if err == nil {
		err = os.Rename(j.partial(), j.Path)
	}
	if err != nil {
		return fmt.Errorf("%w; the download is kept as %s", err, j.partial())
	}
	j.discard()
	return nil
}
