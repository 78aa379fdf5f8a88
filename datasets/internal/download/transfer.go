package download

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/klauspost/compress/gzip"

	"repro/internal/atomicfile"
)

const (
	attempts    = 5               // in a row that get no further
	longestWait = 5 * time.Minute // that a server may ask for
)

// transfer completes the partial file.
func (j Job) transfer(ctx context.Context) error {
	jar, err := cookiejar.New(nil) // Some servers redirect until their cookie comes back.
	if err != nil {
		return err
	}
	client := &http.Client{Jar: jar}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = j.Pause
	furthest, _ := j.resumePoint()
	failures := 0
	_, err = backoff.Retry(ctx, func() (any, error) {
		err := j.attempt(ctx, client)
		if offset, _ := j.resumePoint(); offset > furthest {
			furthest, failures = offset, 0
			pauses.Reset()
		} else if failures++; failures == attempts {
			return nil, backoff.Permanent(err)
		}
		return nil, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return err
}

// attempt asks once for the rest of the file.
func (j Job) attempt(ctx context.Context, client *http.Client) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(j.Patience, func() { cancel(fmt.Errorf("the server sent nothing for %v", j.Patience)) })
	defer silence.Stop()
	alive := func() { silence.Reset(j.Patience) }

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
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	refusal := fmt.Errorf("the server answered %s", response.Status)
	span, size, _ := strings.Cut(response.Header.Get("Content-Range"), "/") // "bytes 100-199/500"
	total, err := strconv.ParseInt(size, 10, 64)
	if err != nil {
		total = -1
	}
	switch status := response.StatusCode; {
	case status == http.StatusOK:
		return j.receiveFromStart(response, alive)
	case status == http.StatusPartialContent && strings.HasPrefix(span, fmt.Sprintf("bytes %d-", offset)) && !j.compressedInTransit(response):
		if offset, err = j.receive(response.Body, offset, total, alive); err == nil && offset != total {
			return errors.New("the server sent only a part of the file")
		}
		return err
	case status == http.StatusRequestedRangeNotSatisfiable && offset > 0 && offset == total:
		return nil // The partial file is whole already.
	case status == http.StatusPartialContent, status == http.StatusRequestedRangeNotSatisfiable:
		j.discard()
		return refusal
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return withRequestedWait(refusal, response.Header.Get("Retry-After"))
	}
	return backoff.Permanent(refusal)
}

// withRequestedWait makes the next attempt wait as a Retry-After header asks, in seconds or until a date.
func withRequestedWait(refusal error, header string) error {
	wait, err := time.ParseDuration(header + "s")
	if date, dateErr := http.ParseTime(header); dateErr == nil {
		wait, err = time.Until(date).Round(time.Second), nil
	}
	switch {
	case err != nil || wait <= 0:
		return refusal
	case wait > longestWait:
		return backoff.Permanent(fmt.Errorf("%w; try again in %v", refusal, wait))
	}
	return fmt.Errorf("%w; %w", refusal, &backoff.RetryAfterError{Duration: wait})
}

// compressedInTransit reports whether the server compressed the file although it was asked not to.
// Many servers say the same of a file that is stored compressed, which must stay so.
func (j Job) compressedInTransit(response *http.Response) bool {
	return strings.HasSuffix(response.Header.Get("Content-Encoding"), "gzip") && !strings.HasSuffix(strings.ToLower(filepath.Ext(j.Path)), "gz")
}

func (j Job) receiveFromStart(response *http.Response, alive func()) (err error) {
	source, total := io.Reader(response.Body), response.ContentLength
	if j.compressedInTransit(response) {
		if source, err = gzip.NewReader(source); err != nil {
			return err
		}
		total = -1
	}
	body := bufio.NewReaderSize(source, 1<<16)
	start, err := body.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) { // Peek takes the error away, and a later read may see a clean end.
		return err
	}
	if strings.HasPrefix(http.DetectContentType(bytes.TrimPrefix(start, []byte("\ufeff"))), "text/html") {
		return backoff.Permanent(errors.New("the server sent a web page in place of the file"))
	}
	j.discard()
	if !j.compressedInTransit(response) { // Ranges would count the compressed bytes, so that cannot be resumed.
		tag := response.Header.Get("ETag")
		if tag == "" || strings.HasPrefix(tag, "W/") {
			tag = response.Header.Get("Last-Modified")
		}
		if err := atomicfile.WriteBytes(j.version(), []byte(j.URL+"\n"+tag)); err != nil {
			return backoff.Permanent(err)
		}
	}
	_, err = j.receive(body, 0, total, alive)
	return err
}

// receive appends to the partial file, which holds offset bytes, and returns its new size.
func (j Job) receive(body io.Reader, offset, total int64, alive func()) (int64, error) {
	file, err := os.OpenFile(j.partial(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return offset, backoff.Permanent(err)
	}
	_, err = io.Copy(writerFunc(func(p []byte) (int, error) {
		n, err := file.Write(p)
		offset += int64(n)
		alive()
		j.Progress(offset, total)
		return n, backoff.Permanent(err)
	}), body)
	return offset, cmp.Or(err, file.Sync(), file.Close())
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
