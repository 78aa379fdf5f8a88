// Package hdf5 reads the part of HDF5 that MATLAB writes, and h5py with its default settings.
// Names follow the HDF5 File Format Specification, version 3.
package hdf5

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"repro/internal/formats/array"
)

const signature = "\x89HDF\r\n\x1a\n"

// Address is the place of an object in its file, and so its identity.
type Address uint64

const undefined = Address(math.MaxUint64)

// UnsupportedError names a valid feature that is not read. It spoils only the object that uses it.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) }

// File is an open HDF5 file. It is not safe for concurrent use.
type File struct {
	Root Address // the root group

	data                   []byte // from the superblock on, which is where addresses start
	offsetSize, lengthSize int
	budget                 *array.Budget
	allowance              int64 // bytes of structure that may still be read
	err                    error // the first damage met; every later read gives zeros
	heaps                  map[Address]map[int][]byte
	skipped                []chunk
}

// Detect reports whether data is an HDF5 file.
func Detect(data []byte) bool { return superblock(data) != nil }

// superblock returns data from its superblock on, which may follow a user block such as MATLAB's header.
func superblock(data []byte) []byte {
	for at := 0; at < len(data); at = max(512, 2*at) {
		if bytes.HasPrefix(data[at:], []byte(signature)) {
			return data[at:]
		}
	}
	return nil
}

// Open reads the superblock. Later reads are charged to budget.
func Open(data []byte, budget *array.Budget) (*File, error) {
	// A sound file has each structure read once, so the allowance ends cycles and structures
	// that are shared many times over.
	f := &File{data: superblock(data), budget: budget, allowance: 2*int64(len(data)) + 1<<16, heaps: map[Address]map[int][]byte{}}
	c := f.at(Address(len(signature)))
	version := c.int(1)
	if version < 2 {
		c.skip(4)
	}
	f.offsetSize, f.lengthSize = c.int(1), c.int(1)
	if version > 3 || f.offsetSize != 8 && f.offsetSize != 4 || f.lengthSize != 8 && f.lengthSize != 4 {
		f.failf("the superblock is of an unknown kind")
		return nil, f.err
	}
	switch version {
	case 0, 1:
		c.skip(9 + 4*version + 5*f.offsetSize) // tree settings, four addresses, and the root's name
	default:
		c.skip(1 + 3*f.offsetSize)
	}
	f.Root = c.address()
	return f, f.err
}

func (f *File) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *File) failf(format string, args ...any) {
	f.fail(fmt.Errorf("the HDF5 file is damaged: "+format, args...))
}

var errCutShort = errors.New("the HDF5 file is cut short or damaged; copy it again")

// slice returns size bytes of the file, or nil after failing.
func (f *File) slice(at Address, size uint64) []byte {
	if end := uint64(len(f.data)); uint64(at) > end || size > end-uint64(at) {
		f.fail(errCutShort)
		return nil
	}
	return f.data[at:][:size]
}

// at returns a cursor from an address to the end of the file.
func (f *File) at(address Address) *cursor {
	return &cursor{f, f.data[min(address, Address(len(f.data))):]}
}

// cursor reads little-endian fields. Reading past its end fails the file.
type cursor struct {
	*File
	rest []byte
}

// sub splits off the next n bytes, which are charged when they are read.
func (c *cursor) sub(n int) *cursor {
	if n < 0 || n > len(c.rest) {
		c.fail(errCutShort)
	}
	if c.err != nil {
		return &cursor{File: c.File}
	}
	head := c.rest[:n]
	c.rest = c.rest[n:]
	return &cursor{c.File, head}
}

func (c *cursor) bytes(n int) []byte {
	head := c.sub(n).rest
	if c.allowance -= int64(len(head)); c.allowance < 0 {
		c.failf("its structures form a cycle or overlap")
	}
	return head
}

func (c *cursor) skip(n int) { c.bytes(n) }

func (c *cursor) uint(size int) uint64 {
	var n uint64
	for i, b := range c.bytes(size) {
		n |= uint64(b) << (8 * i)
	}
	return n
}

// int reads a count or size. Absurd ones are capped, so that sums of them cannot overflow.
func (c *cursor) int(size int) int { return int(min(c.uint(size), 1<<48)) }

func (c *cursor) length() int { return c.int(c.lengthSize) }

func (c *cursor) address() Address {
	n := c.uint(c.offsetSize)
	if n == math.MaxUint64>>(64-8*c.offsetSize) {
		return undefined
	}
	return Address(n)
}

func (c *cursor) expect(magic string) {
	if string(c.bytes(len(magic))) != magic {
		c.failf("a %s block is missing", magic)
	}
}

// more reports whether at least n bytes remain and nothing has failed.
func (c *cursor) more(n int) bool { return c.err == nil && len(c.rest) >= n }

// cString returns the text before the first zero byte.
func cString(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}
