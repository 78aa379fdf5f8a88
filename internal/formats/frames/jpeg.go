package frames

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"io"

	"repro/internal/formats/array"
)

// A progressive JPEG is held whole, as coefficients, before its damage can show, and each of its
// scans visits all of them. A few bytes can ask for either, so both have limits of their own.
const (
	bytesPerProgressiveSample = 5 // a coefficient and a level
	freeProgressiveBytes      = 180e6
	progressiveBytesPerByte   = 16
	maxProgressiveScans       = 64
)

func checkProgressive(data []byte, size image.Config) error {
	components, scans, ended := progressiveLayout(data)
	memory := bytesPerProgressiveSample * countSamples(components, size.Width, size.Height)
	if memory > freeProgressiveBytes+progressiveBytesPerByte*int64(len(data)) {
		return fmt.Errorf("a progressive JPEG of %d×%d takes %d MB to decode, which is %w for a file of its size; scale it down, or save it as a baseline JPEG",
			size.Width, size.Height, memory/1e6, array.ErrLimit)
	}
	if scans > maxProgressiveScans {
		return fmt.Errorf("a progressive JPEG of %d scans is %w of %d; save it as a baseline JPEG", scans, array.ErrLimit, maxProgressiveScans)
	}
	if !ended {
		return undecodable(io.ErrUnexpectedEOF)
	}
	return nil
}

// progressiveLayout returns the three bytes that describe each component, the number of scans, and
// whether the file's end mark follows them. For a file that is not progressive, it does not look.
func progressiveLayout(data []byte) (components []byte, scans int, ended bool) {
	const baseline, extended, progressive, firstRestart, lastRestart, end, scan = 0xc0, 0xc1, 0xc2, 0xd0, 0xd7, 0xd9, 0xda
	const frameHeader = 8
	for rest := data[2:]; ; {
		if _, rest, _ = bytes.Cut(rest, []byte{0xff}); len(rest) < 3 {
			return components, scans, bytes.IndexByte(rest, end) >= 0
		}
		marker := rest[0]
		if marker == 0 || marker == 0xff || firstRestart <= marker && marker <= lastRestart { // these have no segment
			continue
		}
		segment := rest[1:][:min(int(binary.BigEndian.Uint16(rest[1:])), len(rest)-1)]
		switch {
		case marker == end || marker == baseline || marker == extended:
			return components, scans, true
		case marker == progressive && components == nil && len(segment) > frameHeader:
			components = segment[frameHeader:]
		case marker == scan:
			scans++
		}
		rest = rest[1+len(segment):]
	}
}

// countSamples counts the samples of all components, padded to whole blocks.
func countSamples(components []byte, width, height int) int64 {
	blocks, across, down := 0, 1, 1
	for i := 1; i < len(components); i += 3 {
		h, v := int(components[i]>>4), int(components[i]&15)
		blocks, across, down = blocks+h*v, max(across, h), max(down, v)
	}
	return 64 * int64(blocks) * int64((width-1)/(8*across)+1) * int64((height-1)/(8*down)+1)
}
