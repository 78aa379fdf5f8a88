package array

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"sync"

	"repro/internal/bulk"
)

var readBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// Element is the binary form of one number in a file.
type Element struct {
	Class     byte // 'f' for floating point, 'i' for signed and 'u' for unsigned integers, as in NumPy
	Size      int  // in bytes
	BigEndian bool
}

// Valid reports whether Decode knows the form.
func (e Element) Valid() bool {
	integer := e.Class == 'i' || e.Class == 'u'
	return integer && e.Size == 1 || (integer || e.Class == 'f') && (e.Size == 2 || e.Size == 4 || e.Size == 8)
}

// Read decodes the next count numbers of r. The form must be Valid.
func (e Element) Read(r io.Reader, count int) ([]float64, error) {
	buffer := readBuffers.Get().(*[32 << 10]byte)
	defer readBuffers.Put(buffer)
	numbers := bulk.Make[float64](count)
	for part := range slices.Chunk(numbers, len(buffer)/e.Size) {
		if _, err := io.ReadFull(r, buffer[:len(part)*e.Size]); err != nil {
			return nil, err
		}
		e.Decode(part, buffer[:])
	}
	return numbers, nil
}

// Decode fills dst from the first len(dst)·Size bytes of src. The form must be Valid.
func (e Element) Decode(dst []float64, src []byte) {
	if e.BigEndian && e.Size > 1 {
		e.decodeSwapped(dst, src)
		return
	}
	le := binary.LittleEndian
	switch e {
	case Element{Class: 'f', Size: 8}:
		for i := range dst {
			dst[i] = math.Float64frombits(le.Uint64(src[8*i : 8*i+8]))
		}
	case Element{Class: 'f', Size: 4}:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(le.Uint32(src[4*i : 4*i+4])))
		}
	case Element{Class: 'f', Size: 2}:
		for i := range dst {
			dst[i] = halfToFloat(le.Uint16(src[2*i:]))
		}
	case Element{Class: 'u', Size: 1}:
		for i, b := range src[:len(dst)] {
			dst[i] = float64(b)
		}
	default:
		e.decodeIntegers(dst, src)
	}
}

func (e Element) decodeIntegers(dst []float64, src []byte) {
	unused := 64 - 8*e.Size
	for i := range dst {
		var bits uint64
		for k, b := range src[i*e.Size : (i+1)*e.Size] {
			bits |= uint64(b) << (8 * k)
		}
		if e.Class == 'i' {
			dst[i] = float64(int64(bits<<unused) >> unused)
		} else {
			dst[i] = float64(bits)
		}
	}
}

func (e Element) decodeSwapped(dst []float64, src []byte) {
	little := Element{Class: e.Class, Size: e.Size}
	var buffer [4096]byte
	for part := range slices.Chunk(dst, len(buffer)/e.Size) {
		n := copy(buffer[:len(part)*e.Size], src)
		for number := range slices.Chunk(buffer[:n], e.Size) {
			slices.Reverse(number)
		}
		little.Decode(part, buffer[:n])
		src = src[n:]
	}
}

// halfToFloat converts an IEEE 754 binary16 number.
func halfToFloat(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	magnitude := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		magnitude = math.Inf(1)
	case exponent == 0x1f:
		return math.NaN()
	}
	if bits>>15 == 1 {
		return -magnitude
	}
	return magnitude
}
