// Package inflate reads zlib streams with recycled decompressors, since setting one up
// costs more than inflating a small image or chunk.
package inflate

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
)

var idle = sync.Pool{New: func() any { return new(Reader) }}

// Reader is an open zlib stream.
type Reader struct {
	source bytes.Reader
	zlib   io.Reader
}

// Open starts to inflate a zlib stream. The caller calls Release when it is done.
func Open(compressed []byte) (*Reader, error) {
	r := idle.Get().(*Reader)
	r.source.Reset(compressed)
	var err error
	if resetter, ok := r.zlib.(zlib.Resetter); ok {
		err = resetter.Reset(&r.source, nil)
	} else {
		r.zlib, err = zlib.NewReader(&r.source)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Reader) Read(p []byte) (int, error) { return r.zlib.Read(p) }

// Release recycles r, which must not be used again.
func (r *Reader) Release() {
	r.source.Reset(nil)
	idle.Put(r)
}

// Into inflates a zlib stream that must fill dst exactly.
func Into(dst, compressed []byte) error {
	return whole(compressed, func(r io.Reader) error {
		_, err := io.ReadFull(r, dst)
		return err
	})
}

// Check verifies that a zlib stream inflates to exactly size bytes, without keeping them.
func Check(compressed []byte, size int64) error {
	return whole(compressed, func(r io.Reader) error {
		_, err := io.CopyN(io.Discard, r, size)
		return err
	})
}

func whole(compressed []byte, consume func(io.Reader) error) error {
	r, err := Open(compressed)
	if err != nil {
		return err
	}
	defer r.Release()
	if err := consume(r); err != nil {
		return err
	}
	return ExpectEnd(r)
}

// ExpectEnd checks that a stream has no more data. Reaching the end is also what makes
// a decompressor verify its checksum.
func ExpectEnd(r io.Reader) error {
	switch _, err := io.ReadFull(r, make([]byte, 1)); {
	case err == nil:
		return errors.New("there is more data than the stated size")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}
