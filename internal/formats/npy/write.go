package npy

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"repro/internal/formats/array"
)

// Data is an array to be written. It refers to the caller's elements and does not copy them.
type Data struct {
	dtype string
	shape []int
	// encode writes the elements and returns their count. w keeps any error until it is flushed.
	encode func(w *bufio.Writer) int
}

// Floats returns a float64 array of row-major values.
func Floats(shape []int, values []float64) Data {
	return FloatBlocks(shape, slices.Values([][]float64{values}))
}

// FloatBlocks returns a float64 array whose row-major values arrive in blocks,
// so that they never have to be in memory together.
func FloatBlocks(shape []int, blocks iter.Seq[[]float64]) Data {
	return Data{"<f8", shape, func(w *bufio.Writer) (count int) {
		for block := range blocks {
			for _, value := range block {
				writeWord(w, math.Float64bits(value))
			}
			count += len(block)
		}
		return count
	}}
}

// Ints returns an int64 array of row-major values.
func Ints(shape, values []int) Data {
	return Data{"<i8", shape, func(w *bufio.Writer) int {
		for _, value := range values {
			writeWord(w, uint64(value))
		}
		return len(values)
	}}
}

// Strings returns a vector of Unicode strings, which NumPy loads without pickle.
func Strings(values []string) Data {
	width := 1
	for _, value := range values {
		width = max(width, utf8.RuneCountInString(value))
	}
	return Data{"<U" + strconv.Itoa(width), []int{len(values)}, func(w *bufio.Writer) int {
		padded := make([]rune, width)
		for _, value := range values {
			clear(padded)
			copy(padded, []rune(value))
			_ = binary.Write(w, binary.LittleEndian, padded)
		}
		return len(values)
	}}
}

func writeWord(w *bufio.Writer, word uint64) {
	if w.Available() < 8 {
		_ = w.Flush()
	}
	_, _ = w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), word))
}

// Write writes an NPY file.
func Write(w io.Writer, data Data) error {
	buffered := bufio.NewWriterSize(w, 32<<10)
	_, _ = buffered.Write(data.header())
	if count := data.encode(buffered); count != array.Count(data.shape) {
		return fmt.Errorf("npy: %d values do not make an array of %s", count, array.FormatShape(data.shape))
	}
	return buffered.Flush()
}

func (d Data) header() []byte {
	var shape strings.Builder
	for _, n := range d.shape {
		fmt.Fprintf(&shape, "%d,", n)
	}
	dictionary := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", d.dtype, shape.String())
	const prefixLength, alignment = 10, 64
	dictionary += strings.Repeat(" ", alignment-1-(prefixLength+len(dictionary))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(dictionary))), dictionary...)
}

// Archive writes an NPZ file, uncompressed like numpy.savez. The same arrays give the same bytes.
type Archive struct {
	zip *zip.Writer
}

// NewArchive starts an NPZ file on w.
func NewArchive(w io.Writer) *Archive { return &Archive{zip.NewWriter(w)} }

// Add writes one named array.
func (a *Archive) Add(name string, data Data) error {
	zipEpoch := time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)
	member, err := a.zip.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store, Modified: zipEpoch})
	if err == nil {
		err = Write(member, data)
	}
	if err != nil {
		return fmt.Errorf("writing array %s: %w", name, err)
	}
	return nil
}

// Close finishes the archive. It does not close the underlying writer.
func (a *Archive) Close() error { return a.zip.Close() }
