package frames

import (
	"encoding/binary"
	"hash/crc32"
	"image/png"
	"io"
	"sync"

	"repro/internal/formats/array"
	"repro/internal/formats/inflate"
)

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	pngHeaderEnd = 33 // the signature and the IHDR chunk
	pngPaletted  = 3
)

// pngChannels gives the samples in a pixel for each colour type.
var pngChannels = [256]int{0: 1, 2: 3, pngPaletted: 1, 4: 2, 6: 4}

// pngBuffers is the memory of one PNG, which its picture goes on reading.
type pngBuffers struct{ compressed, rows []byte }

var idlePNGBuffers = sync.Pool{New: func() any { return new(pngBuffers) }}

// decode decodes the usual kind of PNG itself, since image/png spends most of its time on a
// small file in setting up zlib. It leaves other kinds, and explaining damage, to that package.
func (b *pngBuffers) decode(data []byte) (picture, error) {
	if len(data) < pngHeaderEnd || string(data[8:16]) != "\x00\x00\x00\x0dIHDR" {
		return picture{}, undecodable(png.FormatError("no header"))
	}
	width, height := int(binary.BigEndian.Uint32(data[16:])), int(binary.BigEndian.Uint32(data[20:]))
	depth, colorType, methods := int(data[24]), data[25], string(data[26:29])
	channels := pngChannels[colorType]
	if err := checkSize(width, height, depth*channels, 8*array.MaxDeflateRatio*int64(len(data))); err != nil {
		return picture{}, err
	}
	const trustedBytes = 1 << 24
	if size := int64(width*height) * int64(depth*channels) / 8; size > trustedBytes {
		if err := inflatesTo(b.pixelData(data), size); err != nil {
			return picture{}, undecodable(err)
		}
	}
	if depth == 8 && channels > 0 && colorType != pngPaletted && methods == "\x00\x00\x00" {
		if p, ok := b.decodePlain(b.pixelData(data), width, height, channels); ok {
			return p, nil
		}
	}
	return decodeWith(data, png.Decode)
}

// inflatesTo checks that a stream holds at least size bytes, before memory is spent on them.
func inflatesTo(compressed []byte, size int64) error {
	r, err := inflate.Open(compressed)
	if err != nil {
		return err
	}
	defer r.Release()
	_, err = io.CopyN(io.Discard, r, size)
	return err
}

// pixelData joins the IDAT chunks. It returns nil if any chunk is damaged.
func (b *pngBuffers) pixelData(data []byte) []byte {
	joined := reuse(&b.compressed, len(data))[:0]
	for rest := data[len(pngSignature):]; len(rest) >= 12; {
		size := int64(binary.BigEndian.Uint32(rest))
		if size > int64(len(rest)-12) || crc32.ChecksumIEEE(rest[4:8+size]) != binary.BigEndian.Uint32(rest[8+size:]) {
			break
		}
		switch string(rest[4:8]) {
		case "IEND":
			return joined
		case "IDAT":
			joined = append(joined, rest[8:8+size]...)
		}
		rest = rest[12+size:]
	}
	return nil
}

// decodePlain decodes 8-bit rows that are not interlaced. It returns false if they are damaged.
func (b *pngBuffers) decodePlain(compressed []byte, width, height, channels int) (picture, bool) {
	stride := 1 + width*channels // each row starts with its filter
	raw := reuse(&b.rows, (1+height)*stride)
	clear(raw[:stride])
	if inflate.Into(raw[stride:], compressed) != nil {
		return picture{}, false
	}
	for y := range height {
		above, row := raw[y*stride:][:stride], raw[(y+1)*stride:][:stride]
		if !unfilter(row[0], row[1:], above[1:], channels) {
			return picture{}, false
		}
	}
	return picture{width, height, interleaved(raw[stride+1:], stride, channels)}, true
}

// unfilter adds each byte's prediction from its left, upper and upper-left neighbours.
func unfilter(filter byte, row, above []byte, step int) bool {
	const none, sub, up, average, paeth = 0, 1, 2, 3, 4
	above = above[:len(row)]
	switch filter {
	case none:
	case sub:
		for i := step; i < len(row); i++ {
			row[i] += row[i-step]
		}
	case up:
		for i, b := range above {
			row[i] += b
		}
	case average:
		for channel := range step {
			left := 0
			for i := channel; i < len(row); i += step {
				row[i] += byte((left + int(above[i])) / 2)
				left = int(row[i])
			}
		}
	case paeth:
		for i := range step {
			row[i] += above[i]
		}
		for i := step; i < len(row); i++ {
			row[i] += paethPredictor(int(row[i-step]), int(above[i]), int(above[i-step]))
		}
	default:
		return false
	}
	return true
}

// paethPredictor returns the neighbour nearest to left + up − corner. It is written to compile
// without branches, which noisy images would mispredict.
func paethPredictor(left, up, corner int) byte {
	low, high := min(left, up), max(left, up)
	threshold := 3*corner - left - up
	nearest := corner
	if high <= threshold {
		nearest = low
	}
	if threshold <= low {
		nearest = high
	}
	return byte(nearest)
}
