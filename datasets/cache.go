package datasets

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
	"gonum.org/v1/gonum/mat"

	"repro/internal/atomicfile"
	"repro/internal/formats/array"
)

// cache keeps entries on disk, each followed by a checksum. One that is absent or damaged is a miss.
type cache struct{ dir, build string }

const checksumBytes = 8

func (c cache) path(key, kind string) string {
	return filepath.Join(c.dir, "datasets", digest(c.build, key)[:32]+kind)
}

func (c cache) store(key, kind string, write func(io.Writer) error) error {
	if c.dir == "" {
		return nil
	}
	return atomicfile.Write(c.path(key, kind), func(w io.Writer) error {
		sum := xxhash.New()
		if err := write(io.MultiWriter(w, sum)); err != nil {
			return err
		}
		_, err := w.Write(sum.Sum(nil))
		return err
	})
}

// load passes read an entry and its size. What read made of it may only be used if load returns true.
func (c cache) load(key, kind string, read func(r io.Reader, size int64) error) bool {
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

func (c cache) storeTable(key string, t *table) error {
	return c.store(key, ".table", func(w io.Writer) error { return gob.NewEncoder(w).Encode(t) })
}

func (c cache) loadTable(key string) (*table, bool) {
	var content []byte
	intact := c.load(key, ".table", func(r io.Reader, size int64) error {
		content = make([]byte, size)
		_, err := io.ReadFull(r, content)
		return err
	})
	var t table
	return &t, intact && gob.NewDecoder(bytes.NewReader(content)).Decode(&t) == nil
}

// storeMatrices writes each matrix as its two sizes and its entries, in 8 bytes each.
func (c cache) storeMatrices(key string, matrices []*mat.Dense) error {
	return c.store(key, ".matrices", func(w io.Writer) error {
		var buffer []byte
		for _, m := range matrices {
			rows, cols := m.Dims()
			buffer = binary.LittleEndian.AppendUint64(buffer[:0], uint64(rows))
			buffer = binary.LittleEndian.AppendUint64(buffer, uint64(cols))
			for i := range rows {
				for _, x := range m.RawRowView(i) {
					buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(x))
				}
			}
			if _, err := w.Write(buffer); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c cache) loadMatrices(key string) (matrices []*mat.Dense, ok bool) {
	ok = c.load(key, ".matrices", func(r io.Reader, size int64) error {
		r = bufio.NewReaderSize(r, 1<<18)
		var buffer bytes.Buffer
		for size > 0 {
			var shape [2]int64
			if err := binary.Read(r, binary.LittleEndian, shape[:]); err != nil {
				return err
			}
			rows, cols := shape[0], shape[1]
			if rows < 1 || cols < 1 || rows > size/8/cols {
				return errors.New("impossible size")
			}
			buffer.Reset()
			if _, err := io.CopyN(&buffer, r, 8*rows*cols); err != nil {
				return err
			}
			data := make([]float64, rows*cols)
			array.Element{Class: 'f', Size: 8}.Decode(data, buffer.Bytes())
			matrices = append(matrices, mat.NewDense(int(rows), int(cols), data))
			size -= 16 + 8*rows*cols
		}
		return nil
	})
	return matrices, ok
}
