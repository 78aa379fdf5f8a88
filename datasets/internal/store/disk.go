package store

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/cespare/xxhash/v2"
	"gonum.org/v1/gonum/mat"

	"repro/internal/bulk"
)

// disk keeps entries as files, each followed by a checksum. One that is absent or damaged is a miss.
type disk struct{ dir, build string }

const (
	checksumBytes = 8
	cacheBuffer   = 1 << 18
	matricesFile  = ".matrices"
)

func (c disk) path(key, kind string) string {
	return filepath.Join(c.dir, "datasets", Digest(c.build, key)[:32]+kind)
}

// entry is the content of a file in pieces, of which the last is the checksum.
type entry [][]byte

// seal makes an entry of pieces, which it does not copy. If one is changed before it is stored, the entry is a miss.
func seal(pieces ...[]byte) entry {
	sum := xxhash.New()
	for _, piece := range pieces {
		_, _ = sum.Write(piece) // A hash never fails.
	}
	return append(pieces, sum.Sum(nil))
}

// store writes in place and does not wait for the disk, since the checksum tells an unfinished entry.
func (c disk) store(key, kind string, e entry) error {
	if c.dir == "" {
		return nil
	}
	path := c.path(key, kind)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	_ = os.Remove(path) // A damaged entry may be a colleague's, which can be removed but not written to.
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, cacheBuffer)
	for _, piece := range e {
		_, _ = buffered.Write(piece) // Flush reports its error.
	}
	if err = cmp.Or(buffered.Flush(), file.Close()); err != nil {
		_ = os.Remove(path) // It would only take up a disk that may be full.
	}
	return err
}

// load passes read an entry and its size. What read made of it may only be used if load returns true.
func (c disk) load(key, kind string, read func(r io.Reader, size int64) error) bool {
	if c.dir == "" {
		return false
	}
	file, err := os.Open(c.path(key, kind))
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() < checksumBytes {
		return false
	}
	size, sum := info.Size()-checksumBytes, xxhash.New()
	if read(io.TeeReader(io.LimitReader(file, size), sum), size) != nil {
		return false
	}
	stored, err := io.ReadAll(file)
	return err == nil && bytes.Equal(stored, sum.Sum(nil))
}

// sealMatrices gives each matrix as its two sizes and its entries, in 8 bytes each.
// The matrices must have no gaps between their rows.
func sealMatrices(matrices []*mat.Dense) entry {
	var pieces [][]byte
	for _, m := range matrices {
		raw := m.RawMatrix()
		shape := binary.NativeEndian.AppendUint64(binary.NativeEndian.AppendUint64(nil, uint64(raw.Rows)), uint64(raw.Cols))
		pieces = append(pieces, shape, Bytes(raw.Data[:raw.Rows*raw.Cols]))
	}
	return seal(pieces...)
}

// Bytes returns the memory of some numbers, without copying it.
func Bytes(numbers []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), 8*len(numbers))
}

func (c disk) loadMatrices(key string) (matrices []*mat.Dense, ok bool) {
	ok = c.load(key, matricesFile, func(r io.Reader, size int64) error {
		r = bufio.NewReaderSize(r, cacheBuffer)
		// One block holds all, since Go would round the size of each up.
		block := bulk.Make[float64](int(size / 8))
		for size > 0 {
			var shape [2]int64
			if err := binary.Read(r, binary.NativeEndian, shape[:]); err != nil {
				return err
			}
			rows, cols := shape[0], shape[1]
			if rows < 1 || cols < 1 || rows > size/8/cols {
				return errors.New("impossible size")
			}
			data := block[: rows*cols : rows*cols]
			block = block[rows*cols:]
			if _, err := io.ReadFull(r, Bytes(data)); err != nil {
				return err
			}
			matrices = append(matrices, mat.NewDense(int(rows), int(cols), data))
			size -= 16 + 8*rows*cols
		}
		return nil
	})
	return matrices, ok
}
