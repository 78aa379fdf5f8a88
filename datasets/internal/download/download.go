// Package download fetches one file over HTTP, resuming and retrying, and only
// gives it its name once it is whole.
package download

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"

	"repro/internal/atomicfile"
)

// Job is one file to download.
type Job struct {
	URL, Path string
	// SHA256 is the expected checksum, or empty if none is known.
	SHA256 string
	// Check inspects the complete file before it gets its name.
	Check func(file string) error
	// Progress hears the bytes received and expected. The total is -1 if the server does not tell.
	Progress func(done, total int64)
	// Pause is the first wait between attempts, and Patience how long a server may stay silent.
	Pause, Patience time.Duration
}

const attempts = 5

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
	defer lock.Close()
	if _, err := os.Stat(j.Path); err == nil {
		return os.Remove(lock.Path()) // Another process fetched it while this one waited.
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = j.Pause
	_, err := backoff.Retry(ctx, func() (any, error) { return nil, j.attempt(ctx) },
		backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(0))
	if err == nil {
		err = j.accept(ctx)
	}
	_ = os.Remove(lock.Path()) // Windows refuses while it is open, and an idle lock does no harm.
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

func (j Job) attempt(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(j.Patience, func() { cancel(fmt.Errorf("the server sent nothing for %v", j.Patience)) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, j.URL, nil)
	if err != nil {
		return backoff.Permanent(err)
	}
	request.Header.Set("Accept-Encoding", "identity")
	offset, tag := j.resumePoint()
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
		if tag != "" {
			request.Header.Set("If-Range", tag)
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	refusal := fmt.Errorf("the server answered %s", response.Status)
	switch status := response.StatusCode; {
	case status == http.StatusOK:
		offset = 0
	case status == http.StatusPartialContent && strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)):
	case status == http.StatusPartialContent, status == http.StatusRequestedRangeNotSatisfiable:
		j.discard()
		return refusal
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return refusal
	default:
		return backoff.Permanent(refusal)
	}
	return j.receive(response, offset, func() { silence.Reset(j.Patience) })
}

func (j Job) receive(response *http.Response, offset int64, alive func()) error {
	body := bufio.NewReaderSize(response.Body, 1<<16)
	if offset == 0 {
		if start, _ := body.Peek(512); strings.HasPrefix(http.DetectContentType(start), "text/html") {
			return backoff.Permanent(errors.New("the server sent a web page in place of the file"))
		}
		tag := response.Header.Get("ETag")
		if tag == "" || strings.HasPrefix(tag, "W/") {
			tag = response.Header.Get("Last-Modified")
		}
		j.discard()
		if err := atomicfile.WriteBytes(j.version(), []byte(j.URL+"\n"+tag)); err != nil {
			return backoff.Permanent(err)
		}
	}
	file, err := os.OpenFile(j.partial(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return backoff.Permanent(err)
	}
	total := response.ContentLength
	if total >= 0 {
		total += offset
	}
	_, err = io.Copy(writerFunc(func(p []byte) (int, error) {
		n, err := file.Write(p)
		offset += int64(n)
		alive()
		j.Progress(offset, total)
		return n, backoff.Permanent(err)
	}), body)
	return cmp.Or(err, file.Sync(), file.Close())
}

// accept gives the file its name if it passes the checks, and otherwise removes it.
func (j Job) accept(ctx context.Context) error {
	sum, err := Checksum(ctx, j.partial())
	if err == nil && j.SHA256 != "" && !strings.EqualFold(sum, j.SHA256) {
		err = fmt.Errorf("its SHA-256 is %s, but %s was expected; if the file has rightly changed, set download.sha256", sum, j.SHA256)
	}
	if err == nil {
		err = j.Check(j.partial())
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	defer j.discard()
	if err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(j.Path+".sha256", []byte(sum+"  "+filepath.Base(j.Path)+"\n")); err != nil {
		return err
	}
	return os.Rename(j.partial(), j.Path)
}

// Checksum returns the SHA-256 of a file, in hexadecimal.
func Checksum(ctx context.Context, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(writerFunc(func(p []byte) (int, error) {
		n, _ := hash.Write(p)
		return n, ctx.Err()
	}), file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
