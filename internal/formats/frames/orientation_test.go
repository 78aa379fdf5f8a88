package frames_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"repro/internal/formats/formattest"
	"repro/internal/formats/frames"
)

// orientedFiles holds the rows 10 20 30 and 40 50 60 in each format that can say how to turn them.
func orientedFiles(orientation uint16) map[string][]byte {
	order := binary.BigEndian
	stored := &image.Gray{Pix: []byte{10, 20, 30, 40, 50, 60}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)}
	const width, height, bits, photometric, offset, turn, length = 256, 257, 258, 262, 273, 274, 279
	tiff := slices.Concat([]byte("MM\x00*\x00\x00\x00\x0e"), stored.Pix, []byte{0, 7})
	for _, tag := range [][2]uint16{{width, 3}, {height, 2}, {bits, 8}, {photometric, 1}, {offset, 8}, {turn, orientation}, {length, 6}} {
		tiff, _ = binary.Append(tiff, order, []uint16{tag[0], 3, 0, 1, tag[1], 0})
	}
	tiff = append(tiff, 0, 0, 0, 0)

	// EXIF data is a TIFF file.
	var j, p bytes.Buffer
	_, _ = jpeg.Encode(&j, stored, &jpeg.Options{Quality: 100}), png.Encode(&p, stored)
	segment, chunk := append([]byte("Exif\x00\x00"), tiff...), append([]byte("eXIf"), tiff...)
	const pngHeader = 33
	return map[string][]byte{
		"TIFF": tiff,
		"JPEG": slices.Concat([]byte("\xff\xd8\xff\xe1"), order.AppendUint16(nil, uint16(2+len(segment))), segment, j.Bytes()[2:]),
		"PNG": slices.Insert(p.Bytes(), pngHeader,
			slices.Concat(order.AppendUint32(nil, uint32(len(tiff))), order.AppendUint32(chunk, crc32.ChecksumIEEE(chunk)))...),
	}
}

// The expected pictures are those of Pillow's ImageOps.exif_transpose.
func TestPicturesAreTurnedUpright(t *testing.T) {
	for orientation, want := range [][]float64{
		0: {10, 20, 30, 40, 50, 60}, // not valid
		1: {10, 20, 30, 40, 50, 60},
		2: {30, 20, 10, 60, 50, 40},
		3: {60, 50, 40, 30, 20, 10},
		4: {40, 50, 60, 10, 20, 30},
		5: {10, 40, 20, 50, 30, 60},
		6: {40, 10, 50, 20, 60, 30},
		7: {60, 30, 50, 20, 40, 10},
		8: {30, 60, 20, 50, 10, 40},
	} {
		for format, file := range orientedFiles(uint16(orientation)) {
			for _, got := range []*frames.Grey{formattest.Must(t, frames.Decode, file), formattest.Must(t, frames.DecodeColour, file).Grey()} {
				if got.Width != 3-orientation/5 || floats.Distance(got.Pix, want, 2) > 3 {
					t.Errorf("a %s with orientation %d gives %v, %d wide", format, orientation, got.Pix, got.Width)
				}
			}
		}
	}
}
