package array

import (
	"errors"
	"fmt"
	"slices"
)

// The limits on one file. docs/file-formats.md states them for users.
const (
	MaxElements  = 1 << 28 // numbers and characters: 2 GiB as float64
	MaxBytes     = 1 << 31 // bytes after decompression
	MaxValues    = 1 << 19 // variables, cells, fields and strings
	MaxNameBytes = 1 << 26 // bytes in all names of variables and fields, and in HDF5 strings
	MaxDepth     = 64      // values inside values, and axes of one array
	MaxPixels    = 1 << 25 // pixels in one image or video frame
	MaxSide      = 1 << 16 // pixels on one side, which bounds the work of resizing

	// A sparse matrix is made dense, so its zeros cost memory that the file did not pay for.
	// It may have ZerosPerEntry for each number that it stores, and a file gets FreeZeros more.
	FreeZeros     = 1 << 24
	ZerosPerEntry = 1 << 11

	// MaxDeflateRatio is the most that a deflate stream can expand: 258 bytes in two bits.
	MaxDeflateRatio = 1032
)

// ErrLimit is wrapped by every error that reports a file past a limit.
var ErrLimit = errors.New("over the limit")

// Budget counts what one file has claimed. Readers charge it before they allocate.
// The zero value is a full budget.
type Budget struct {
	elements, bytes, values, names, zeros int64
	trusted                               int64 // elements to allocate on the file's word alone; 0 for any number
}

// Guard runs a reader over a file of size bytes. Once the file has claimed far more memory than
// its size suggests, the reader only checks the rest (see [Budget.Checking]), and runs again
// if all is well. So a small file that fails late has not filled the memory first.
func Guard(size int, read func(*Budget) (Value, error)) (Value, error) {
	budget := &Budget{trusted: 1<<22 + 2*int64(size)}
	value, err := read(budget)
	if err != nil || !budget.Checking() {
		return value, err
	}
	return read(new(Budget))
}

// Checking reports whether the reader must pass over elements instead of keeping them.
// What it returns is then discarded.
func (b *Budget) Checking() bool { return b.trusted > 0 && b.elements > b.trusted }

// Elements charges for an array of numbers or characters, and returns their count.
func (b *Budget) Elements(shape ...int) (int, error) {
	return charge(&b.elements, MaxElements, "numbers", shape)
}

// Values charges for an array of [Value], and returns their count.
func (b *Budget) Values(shape ...int) (int, error) {
	return charge(&b.values, MaxValues, "cells, fields and strings", shape)
}

// Names charges for the bytes of variable or field names.
func (b *Budget) Names(size int64) error {
	if b.names += size; b.names > MaxNameBytes {
		return fmt.Errorf("names and strings are %w of %d bytes in one file", ErrLimit, MaxNameBytes)
	}
	return nil
}

// Inflate charges for compressed bytes that claim to expand to size bytes.
func (b *Budget) Inflate(compressed int, size uint64) error {
	if size > uint64(MaxBytes-b.bytes) {
		return fmt.Errorf("the decompressed data is %w of %d bytes in one file; split the file", ErrLimit, int64(MaxBytes))
	}
	if size > uint64(compressed)*MaxDeflateRatio {
		return fmt.Errorf("the file is damaged: %d compressed bytes cannot hold the %d that they claim", compressed, size)
	}
	b.bytes += int64(size)
	return nil
}

// Zeros charges for the elements of a sparse array that the file does not store.
func (b *Budget) Zeros(elements, stored int) error {
	b.zeros += max(0, int64(elements)-int64(stored)*(ZerosPerEntry+1))
	if b.zeros > FreeZeros {
		return fmt.Errorf("an array of %d elements that stores only %d is %w of %d zeros for each stored number; drop its empty rows and columns",
			elements, stored, ErrLimit, ZerosPerEntry)
	}
	return nil
}

// Sparse charges for the dense form of a matrix that stores some of its elements, and returns their
// count. It charges nothing if it fails, so that the rest of the file can still be read.
func (b *Budget) Sparse(shape []int, stored int) (int, error) {
	after := *b
	count, err := after.Elements(shape...)
	if err == nil {
		err = after.Zeros(count, stored)
	}
	if err == nil {
		*b = after
	}
	return count, err
}

// CheckDepth refuses nesting past MaxDepth, which also ends reference cycles.
func CheckDepth(depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("the nesting is %w of %d levels", ErrLimit, MaxDepth)
	}
	return nil
}

func charge(used *int64, limit int64, what string, shape []int) (int, error) {
	if err := CheckDepth(len(shape)); err != nil {
		return 0, err
	}
	// The other axes of an empty array are bounded too, since callers loop over them.
	count := int64(1)
	for _, n := range shape {
		if n < 0 {
			return 0, fmt.Errorf("the file is damaged: it holds an array of %s", FormatShape(shape))
		}
		count = min(count*min(max(int64(n), 1), limit+1), limit+1)
	}
	if count <= limit && slices.Contains(shape, 0) {
		return 0, nil
	}
	if count > limit-*used {
		return 0, fmt.Errorf("an array of %s takes the file %w of %d %s; split the file", FormatShape(shape), ErrLimit, limit, what)
	}
	*used += count
	return int(count), nil
}
