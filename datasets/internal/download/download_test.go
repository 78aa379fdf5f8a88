package download

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	content    = bytes.Repeat([]byte{0, 1, 2, 3}, 1000)
	contentSum = fmt.Sprintf("%x", sha256.Sum256(content))
)

func whole(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("ETag", `"new"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

// half promises the whole of a version of the file, and sends half.
func half(tag string, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", tag)
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body[:len(body)/2])
	}
}

// ranged answers a request for the rest with no more than size bytes of it. If it is honest, it
// says so; otherwise it promises the rest and drops the connection.
func ranged(size int, honest bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var first int
		_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &first)
		end, promised := min(first+size, len(content)), len(content)
		if honest {
			promised = end
		}
		w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, promised-1, len(content)))
		w.Header().Set("Content-Length", strconv.Itoa(promised-first))
		w.WriteHeader(http.StatusPartialContent)
		_, _ = w.Write(content[first:end])
	}
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// serve answers each request with the next handler, and then with the last. It returns the ranges asked for.
func serve(t *testing.T, handlers ...http.HandlerFunc) (Job, func() []string) {
	var mu sync.Mutex
	var ranges []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		handler := handlers[min(len(ranges), len(handlers)-1)]
		ranges = append(ranges, r.Header.Get("Range"))
		mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	job := Job{
		URL: server.URL, Path: filepath.Join(t.TempDir(), "data.bin"), Pause: time.Millisecond, Patience: time.Minute,
		Check: func(string) error { return nil }, Progress: func(int64, int64) {},
	}
	return job, func() []string { mu.Lock(); defer mu.Unlock(); return ranges }
}

func wantFiles(t *testing.T, job Job, want ...string) {
	t.Helper()
	entries, _ := os.ReadDir(filepath.Dir(job.Path))
	var names []string
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".lock") {
			names = append(names, entry.Name())
		}
	}
	if !slices.Equal(names, want) {
		t.Errorf("the folder holds %q, want %q", names, want)
	}
}

func wantDownloaded(t *testing.T, job Job, err error) {
	t.Helper()
	got, _ := os.ReadFile(job.Path)
	recorded, _ := os.ReadFile(job.Path + ".sha256")
	if err != nil || !bytes.Equal(got, content) || string(recorded) != contentSum+"  data.bin\n" {
		t.Errorf("got %d bytes, the record %q and %v", len(got), recorded, err)
	}
	wantFiles(t, job, "data.bin", "data.bin.sha256")
}

func TestRecovers(t *testing.T) {
	for name, c := range map[string]struct {
		handlers []http.HandlerFunc
		ranges   []string
	}{
		"at once":            {[]http.HandlerFunc{whole}, []string{""}},
		"busy":               {[]http.HandlerFunc{status(503), status(429), whole}, []string{"", "", ""}},
		"resumed":            {[]http.HandlerFunc{half(`"new"`, content), whole}, []string{"", "bytes=2000-"}},
		"changed in between": {[]http.HandlerFunc{half(`"old"`, make([]byte, 2000)), whole}, []string{"", "bytes=1000-"}},
		"version unknown":    {[]http.HandlerFunc{half("", make([]byte, 2000)), whole}, []string{"", ""}},
		"sent in parts":      {[]http.HandlerFunc{half(`"new"`, content), ranged(1500, true)}, []string{"", "bytes=2000-", "bytes=3500-"}},
		"many drops": {[]http.HandlerFunc{half(`"new"`, content), ranged(350, false)},
			[]string{"", "bytes=2000-", "bytes=2350-", "bytes=2700-", "bytes=3050-", "bytes=3400-", "bytes=3750-"}},
		"range refused": {[]http.HandlerFunc{half(`"new"`, content), status(416), whole}, []string{"", "bytes=2000-", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			job, ranges := serve(t, c.handlers...)
			var last [2]int64
			job.Progress = func(done, total int64) { last = [2]int64{done, total} }
			wantDownloaded(t, job, job.Run(t.Context()))
			if !slices.Equal(ranges(), c.ranges) || last != [2]int64{4000, 4000} {
				t.Errorf("it asked for %q, and last reported %v", ranges(), last)
			}
		})
	}
}

func TestACookieComesBack(t *testing.T) {
	job, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if len(r.Cookies()) > 0 {
			whole(w, r)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
		http.Redirect(w, r, "/", http.StatusFound)
	})
	wantDownloaded(t, job, job.Run(t.Context()))
}

func TestOnlyCompressionInTransitIsUndone(t *testing.T) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_, _ = compressor.Write(content)
	_ = compressor.Close()
	job, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(packed.Bytes())
	})
	wantDownloaded(t, job, job.Run(t.Context()))
	job.Path += ".tgz"
	err := job.Run(t.Context())
	if got, _ := os.ReadFile(job.Path); err != nil || !bytes.Equal(got, packed.Bytes()) {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
}

func TestRequestedWait(t *testing.T) {
	for header, want := range map[string]string{"": "busy", "20": "busy; retry after 20s", "3600": "busy; try again in 1h0m0s", "Mon, 01 Jan 2001 00:00:00 GMT": "busy"} {
		if got := withRequestedWait(errors.New("busy"), header).Error(); got != want {
			t.Errorf("%q gives %q, want %q", header, got, want)
		}
	}
}

func TestAFaultOfThisMachineKeepsTheDownload(t *testing.T) {
	job, ranges := serve(t, whole)
	faulty := job
	faulty.Check = func(file string) error { _, err := os.Stat(file + ".absent"); return err }
	if err := faulty.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "is kept") {
		t.Fatal(err)
	}
	wantDownloaded(t, job, job.Run(t.Context()))
	if !slices.Equal(ranges(), []string{"", "bytes=4000-"}) {
		t.Errorf("it asked for %q", ranges())
	}
}

func TestALaterRunResumes(t *testing.T) {
	job, ranges := serve(t, half(`"new"`, content), whole)
	job.SHA256 = strings.ToUpper(contentSum)
	ctx, cancel := context.WithCancel(t.Context())
	job.Progress = func(int64, int64) { cancel() }
	if err := job.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	wantFiles(t, job, ".data.bin.partial", ".data.bin.version")
	wantDownloaded(t, job, job.Run(t.Context()))
	if ranges()[1] == "" {
		t.Error("it started over")
	}
}

func TestTwoRunsDownloadOnce(t *testing.T) {
	job, ranges := serve(t, whole)
	var errs [2]error
	var both sync.WaitGroup
	for i := range errs {
		both.Go(func() { errs[i] = job.Run(t.Context()) })
	}
	both.Wait()
	wantDownloaded(t, job, errors.Join(errs[:]...))
	if len(ranges()) != 1 {
		t.Errorf("%d requests", len(ranges()))
	}
}

func TestKeepsNothingWrong(t *testing.T) {
	for want, c := range map[string]struct {
		handler http.HandlerFunc
		change  func(*Job)
	}{
		"404":          {status(404), func(*Job) {}},
		"500":          {status(500), func(*Job) {}},
		"web page":     {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "\ufeff<!DOCTYPE html><p>Sign in") }, func(*Job) {}},
		contentSum:     {whole, func(j *Job) { j.SHA256 = strings.Repeat("0", 64) }},
		"no archive":   {whole, func(j *Job) { j.Check = func(string) error { return errors.New("no archive") } }},
		"sent nothing": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, func(j *Job) { j.Patience = 5 * time.Millisecond }},
	} {
		job, _ := serve(t, c.handler)
		c.change(&job)
		if err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		wantFiles(t, job)
	}
}
