// Package mattest writes version 5 MAT files for tests.
package mattest

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"unicode/utf16"

	"github.com/klauspost/compress/zlib"

	"repro/internal/formats/array"
)

// Options selects the form of a file. The zero value is uncompressed little-endian doubles.
type Options struct {
	Compress, Single, BigEndian bool
}

// The element types and array classes that Encode writes.
const (
	typeInt8, typeUint16, typeInt32, typeUint32 = 1, 4, 5, 6
	typeSingle, typeDouble                      = 7, 9
	typeMatrix, typeCompressed                  = 14, 15

	classCell, classStruct, classChar, classDouble, classSingle, classFunction = 1, 2, 4, 6, 7, 16
)

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return w
}}

// Encode returns a MAT file whose variables are the fields of the Struct root. A List becomes
// a cell array, a vector a row, and an Unsupported value a function handle.
func Encode(root array.Value, options Options) []byte {
	file := append([]byte("MATLAB 5.0 MAT-file"), bytes.Repeat([]byte{' '}, 105)...)
	file = options.order().AppendUint16(file, 0x0100)
	file = options.order().AppendUint16(file, 'M'<<8|'I')
	for i, name := range root.Names {
		file = append(file, options.Variable(options.matrix(name, root.Items[i]))...)
	}
	return file
}

// Variable returns an array as it is stored at the top level of a file: compressed, if o says so.
func (o Options) Variable(matrix []byte) []byte {
	if !o.Compress {
		return matrix
	}
	var compressed bytes.Buffer
	w := compressors.Get().(*zlib.Writer)
	defer compressors.Put(w)
	w.Reset(&compressed)
	_, _ = w.Write(matrix) // writing to memory cannot fail
	_ = w.Close()
	return append(o.Words(typeCompressed, compressed.Len()), compressed.Bytes()...)
}

// Words encodes 32-bit integers.
func (o Options) Words(words ...int) []byte {
	var data []byte
	for _, word := range words {
		data = o.order().AppendUint32(data, uint32(word))
	}
	return data
}

// Element returns data with its tag and padding.
func (o Options) Element(kind int, data []byte) []byte {
	return slices.Concat(o.Words(kind, len(data)), data, make([]byte, -len(data)&7))
}

// Array returns an array of any class, whether or not the contents fit it.
func (o Options) Array(class int, shape []int, name string, contents ...[]byte) []byte {
	for len(shape) < 2 {
		shape = append([]int{1}, shape...)
	}
	return o.Element(typeMatrix, slices.Concat(
		o.Element(typeUint32, o.Words(class, 0)),
		o.Element(typeInt32, o.Words(shape...)),
		o.Element(typeInt8, []byte(name)),
		slices.Concat(contents...)))
}

func (o Options) order() binary.AppendByteOrder {
	if o.BigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (o Options) matrix(name string, v array.Value) []byte {
	switch v.Kind {
	case array.Numeric:
		return o.numeric(name, v.Array)
	case array.Text:
		var data []byte
		for _, unit := range utf16.Encode([]rune(v.Text)) {
			data = o.order().AppendUint16(data, unit)
		}
		return o.Array(classChar, []int{len(data) / 2}, name, o.Element(typeUint16, data))
	case array.List:
		return o.Array(classCell, v.Shape, name, o.matrices(columnMajor(v.Shape, v.Items)))
	case array.Struct:
		const width = 64
		padded := make([]byte, width*len(v.Names))
		for i, field := range v.Names {
			copy(padded[i*width:][:width-1], field)
		}
		return o.Array(classStruct, nil, name, o.Element(typeInt32, o.Words(width)), o.Element(typeInt8, padded), o.matrices(v.Items))
	}
	return o.Array(classFunction, nil, name)
}

func (o Options) matrices(values []array.Value) []byte {
	var data []byte
	for _, v := range values {
		data = append(data, o.matrix("", v)...)
	}
	return data
}

func (o Options) numeric(name string, a array.Array) []byte {
	order, data := o.order(), make([]byte, 0, 8*len(a.Data))
	for _, x := range columnMajor(a.Shape, a.Data) {
		if o.Single {
			data = order.AppendUint32(data, math.Float32bits(float32(x)))
		} else {
			data = order.AppendUint64(data, math.Float64bits(x))
		}
	}
	if o.Single {
		return o.Array(classSingle, a.Shape, name, o.Element(typeSingle, data))
	}
	return o.Array(classDouble, a.Shape, name, o.Element(typeDouble, data))
}

// columnMajor inverts array.RowMajor: row-major elements are the column-major ones of the transpose.
func columnMajor[T any](shape []int, elements []T) []T {
	reversed := slices.Clone(shape)
	slices.Reverse(reversed)
	return array.RowMajor(reversed, elements)
}
