package reads

import (
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"repro/internal/atomicfile"
	"repro/internal/checksum"
)

// hashCache spares a run from reading a library's hundreds of megabytes again, as Git's index does.
type hashCache struct {
	path    string
	hashing singleflight.Group

	load  sync.Once
	mu    sync.Mutex
	known map[string]hashed
	dirty bool
}

type hashed struct {
	Version version
	Sum     string
}

// version tells one content of a file from another. Changed is the time of any change, which no tool can set back.
type version struct {
	Size, Modified, Changed int64
}

// newHashCache keeps nothing on disk if dir is empty.
func newHashCache(dir string) *hashCache {
	c := &hashCache{known: map[string]hashed{}}
	if dir != "" {
		c.path = filepath.Join(dir, hashNames([]string{"file hashes"})+".gob")
	}
	return c
}

// of returns the hash of a file, or "" if there is no such file to read.
func (c *hashCache) of(path string) string {
	c.load.Do(func() {
		if file, err := os.Open(c.path); err == nil {
			defer file.Close()
			_ = gob.NewDecoder(file).Decode(&c.known) // It is only a cache.
		}
	})
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	now := version{info.Size(), info.ModTime().UnixNano(), changeTime(info).UnixNano()}
	c.mu.Lock()
	known := c.known[path]
	c.mu.Unlock()
	if known.Version == now {
		return known.Sum
	}
	// A file that is this fresh could change again within the same tick of a disk's clock.
	if time.Since(changeTime(info)) < 2*time.Second {
		sum, _ := hashFile(path)
		return sum
	}
	sum, _, _ := c.hashing.Do(path, func() (any, error) {
		sum, err := hashFile(path)
		if err == nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.known[path], c.dirty = hashed{now, sum}, true
		}
		return sum, nil
	})
	return sum.(string)
}

func (c *hashCache) save() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dirty && c.path != "" {
		c.dirty = false
		_ = atomicfile.Write(c.path, func(w io.Writer) error { return gob.NewEncoder(w).Encode(c.known) }) // It is only a cache.
	}
}

func hashFile(path string) (string, error) { return checksum.File(context.Background(), path) }

func hashNames(names []string) string {
	if len(names) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(names, "/")))
	return hex.EncodeToString(sum[:16])
}
