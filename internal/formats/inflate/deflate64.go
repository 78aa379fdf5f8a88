package inflate

import (
	"bufio"
	"errors"
	"io"
	"math/bits"
	"slices"
)

var errDeflate64 = errors.New("the Deflate64 data is damaged")

// Deflate64 inflates a raw Deflate64 stream that must fill dst exactly. The format is RFC 1951's,
// except that distance codes 30 and 31 reach back 64 KiB and length code 285 takes 16 extra bits.
// Neither the standard library nor klauspost/compress reads it.
func Deflate64(dst []byte, compressed io.Reader) error {
	d := &deflate64{r: bufio.NewReader(compressed), out: dst[:0:len(dst)]}
	for last := false; !last && !d.failed; {
		last = d.take(1) == 1
		switch d.take(2) {
		case 0:
			d.storedBlock()
		case 1:
			d.codedBlock(fixedLengths[:288], fixedLengths[288:])
		case 2:
			d.codedBlock(d.codeLengths())
		default:
			d.failed = true
		}
	}
	if d.failed || len(d.out) < len(dst) {
		return errDeflate64
	}
	return nil
}

// fixedLengths are the code lengths of the 288 literals and lengths, and then of the 32 distances.
var fixedLengths = slices.Concat(slices.Repeat([]int{8}, 144), slices.Repeat([]int{9}, 112),
	slices.Repeat([]int{7}, 24), slices.Repeat([]int{8}, 8), slices.Repeat([]int{5}, 32))

type deflate64 struct {
	r      *bufio.Reader
	bits   uint64 // read but not used, the next one lowest
	count  int
	out    []byte // has the capacity of the whole result
	failed bool

	literals, distances huffman
}

// fill makes the next 32 bits available, or all that are left.
func (d *deflate64) fill() {
	for ; d.count < 32; d.count += 8 {
		b, err := d.r.ReadByte()
		if err != nil {
			return
		}
		d.bits |= uint64(b) << d.count
	}
}

func (d *deflate64) take(n int) int {
	if d.count < n {
		if d.fill(); d.count < n {
			d.failed = true
			return 0
		}
	}
	value := int(d.bits & (1<<n - 1))
	d.bits, d.count = d.bits>>n, d.count-n
	return value
}

// huffman maps the next bits to their symbol, times 16, plus its length. It has an entry for every
// value of as many bits as the longest code has.
type huffman []uint16

// build assigns the canonical codes of the given lengths, and reports whether there are enough.
func (h *huffman) build(lengths []int) bool {
	longest := slices.Max(lengths)
	*h = append((*h)[:0], make(huffman, 1<<longest)...)
	code := 0
	for length := 1; length <= longest; length, code = length+1, code<<1 {
		for symbol, l := range lengths {
			if l != length {
				continue
			}
			for i := int(bits.Reverse16(uint16(code)) >> (16 - length)); i < len(*h); i += 1 << length {
				(*h)[i] = uint16(symbol<<4 | length)
			}
			if code++; code > 1<<length {
				return false
			}
		}
	}
	return true
}

func (d *deflate64) symbol(h huffman) int {
	if d.count < 15 {
		d.fill()
	}
	entry := int(h[d.bits&uint64(len(h)-1)])
	d.failed = d.failed || entry == 0
	d.take(entry & 15)
	return entry >> 4
}

func (d *deflate64) storedBlock() {
	d.take(d.count % 8)
	size := d.take(16)
	d.failed = size != d.take(16)^0xffff || d.failed || size > cap(d.out)-len(d.out)
	for ; size > 0 && !d.failed; size-- {
		d.out = append(d.out, byte(d.take(8)))
	}
}

// codeLengths reads the header of a block that has codes of its own.
func (d *deflate64) codeLengths() (literals, distances []int) {
	literalCount, distanceCount, lengthCount := 257+d.take(5), 1+d.take(5), 4+d.take(4)
	var ofLengths [19]int
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:lengthCount] {
		ofLengths[symbol] = d.take(3)
	}
	var code huffman
	d.failed = !code.build(ofLengths[:]) || d.failed
	lengths := make([]int, literalCount+distanceCount)
	for i := 0; i < len(lengths) && !d.failed; {
		length, repeats := d.symbol(code), 1
		switch length {
		case 16:
			length, repeats = lengths[max(i-1, 0)], 3+d.take(2)
		case 17:
			length, repeats = 0, 3+d.take(3)
		case 18:
			length, repeats = 0, 11+d.take(7)
		}
		d.failed = d.failed || repeats > len(lengths)-i
		for ; repeats > 0 && !d.failed; i, repeats = i+1, repeats-1 {
			lengths[i] = length
		}
	}
	return lengths[:literalCount], lengths[literalCount:]
}

func (d *deflate64) codedBlock(literalLengths, distanceLengths []int) {
	const endOfBlock, firstLength, longLength = 256, 257, 285
	d.failed = d.failed || !d.literals.build(literalLengths) || !d.distances.build(distanceLengths)
	for !d.failed {
		switch symbol := d.symbol(d.literals); {
		case symbol == endOfBlock:
			return
		case symbol > longLength || len(d.out) == cap(d.out):
			d.failed = true
		case symbol < endOfBlock:
			d.out = append(d.out, byte(symbol))
		case symbol == longLength:
			d.repeat(3 + d.take(16))
		default:
			d.repeat(3 + d.extend(symbol-firstLength, 4))
		}
	}
}

// extend reads the extra bits of a length or distance code. Their number grows by one every step codes.
func (d *deflate64) extend(code, step int) int {
	if code < step {
		return code
	}
	extra := code/step - 1
	return (step+code%step)<<extra + d.take(extra)
}

// repeat reads a distance, and copies length bytes from that far back.
func (d *deflate64) repeat(length int) {
	start := len(d.out) - 1 - d.extend(d.symbol(d.distances), 2)
	if start < 0 || length > cap(d.out)-len(d.out) {
		d.failed = true
		return
	}
	for end := len(d.out) + length; len(d.out) < end; {
		d.out = append(d.out, d.out[start:min(len(d.out), start+end-len(d.out))]...)
	}
}
