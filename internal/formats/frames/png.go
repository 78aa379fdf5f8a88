package frames

import (
	"encoding/binary"
	"hash/crc32"
	"image/png"
	"io"
	"slices"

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

// decodePNG decodes the usual kind of PNG itself, since image/png spends most of its time on a
// small file in setting up zlib. It leaves other kinds, and explaining damage, to that package.
func decodePNG(data []byte) (*Grey, error) {
	if len(data) < pngHeaderEnd || string(data[8:16]) != "\x00\x00\x00\x0dIHDR" {
		return nil, undecodable(png.FormatError("no header"))
	}
	width, height := int(binary.BigEndian.Uint32(data[16:])), int(binary.BigEndian.Uint32(data[20:]))
	depth, colorType, methods := int(data[24]), data[25], string(data[26:29])
	channels := pngChannels[colorType]
	if err := checkSize(width, height, depth*channels, 8*array.MaxDeflateRatio*int64(len(data))); err != nil {
		return nil, err
	}
	const trustedBytes = 1 << 24
	if size := int64(width*height) * int64(depth*channels) / 8; size > trustedBytes {
		if err := inflatesTo(pngPixelData(data), size); err != nil {
			return nil, undecodable(err)
		}
	}
	if depth == 8 && channels > 0 && colorType != pngPaletted && methods == "\x00\x00\x00" {
		if g := decodePlainPNG(pngPixelData(data), width, height, channels); g != nil {
			return g, nil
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

// pngPixelData joins the IDAT chunks. It returns nil if any chunk is damaged.
func pngPixelData(data []byte) []byte {
	var joined []byte
	for rest := data[len(pngSignature):]; len(rest) >= 12; {
		size := int64(binary.BigEndian.Uint32(rest))
		if size > int64(len(rest)-12) || crc32.ChecksumIEEE(rest[4:8+size]) != binary.BigEndian.Uint32(rest[8+size:]) {
			break
		}
		switch kind, content := string(rest[4:8]), rest[8:8+size]; {
		case kind == "IEND":
			return joined
		case kind == "IDAT" && joined == nil:
			joined = slices.Clip(content) // so that appending copies it
		case kind == "IDAT":
			joined = append(joined, content...)
		}
		rest = rest[12+size:]
	}
	return nil
}

// decodePlainPNG decodes 8-bit rows that are not interlaced. It returns nil if they are damaged.
func decodePlainPNG(compressed []byte, width, height, channels int) *Grey {
	stride := 1 + width*channels // each row starts with its filter
	raw := make([]byte, (1+height)*stride)
	if inflate.Into(raw[stride:], compressed) != nil {
		return nil
	}
	g := newGrey(width, height)
	for y := range height {
		above, row := raw[y*stride:][:stride], raw[(y+1)*stride:][:stride]
		if !unfilter(row[0], row[1:], above[1:], channels) {
			return nil
		}
		fromBytes(g.row(y), row[1:], channels)
	}
	return g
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
