package frames

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
)

func isNetpbm(data []byte) bool {
	return len(data) >= 2 && data[0] == 'P' && '1' <= data[1] && data[1] <= '6'
}

// ReadNetpbm decodes the next image of a stream of PBM, PGM or PPM images.
// It returns io.EOF, unwrapped, if the stream ends before an image starts.
func ReadNetpbm(r *bufio.Reader) (*Grey, error) { return readNetpbm(r, math.MaxInt64, picture.grey) }

// ReadNetpbmColour is [ReadNetpbm] in colour.
func ReadNetpbmColour(r *bufio.Reader) (*Colour, error) {
	return readNetpbm(r, math.MaxInt64, picture.colour)
}

// netpbm reads one image. After a failure it keeps err and returns zeros.
type netpbm struct {
	*bufio.Reader
	plain, bitmap bool // samples are decimal text; samples are bits, with 1 for black
	channels      int
	white         int
	err           error
}

// readNetpbm reads the rows as finish asks for them, which it must do once each, in order.
func readNetpbm[Frame any](r *bufio.Reader, bits int64, finish func(picture) *Frame) (*Frame, error) {
	if _, err := r.Peek(1); err != nil {
		return nil, err
	}
	p := netpbm{Reader: r, channels: 1, white: 1}
	magic := []byte{p.byte(), p.byte()}
	if !isNetpbm(magic) {
		return nil, errors.New("not a PBM, PGM or PPM image")
	}
	p.plain, p.bitmap = magic[1] <= '3', magic[1] == '1' || magic[1] == '4'
	if magic[1] == '3' || magic[1] == '6' {
		p.channels = 3
	}
	next, _ := r.Peek(2)
	windows := string(next) == "\r\n"
	width, height, bitsPerSample := p.integer(), p.integer(), 1
	if !p.bitmap {
		p.white, bitsPerSample = p.integer(), 8
	}
	if next, _ = r.Peek(1); windows && string(next) == "\n" { // the rest of the header's last line ending
		p.byte()
	}
	if p.err == nil && (p.white < 1 || p.white > math.MaxUint16) {
		p.err = fmt.Errorf("the largest level is %d, not 1 to 65535", p.white)
	}
	if p.err != nil {
		return nil, undecodable(p.err)
	}
	if err := checkSize(width, height, bitsPerSample*p.channels, bits); err != nil {
		return nil, err
	}
	raw := make([]byte, p.rowBytes(width))
	frame := finish(picture{width, height,
		func(dst []float64, _ int) { p.greyRow(dst, raw) },
		func(dst []byte, _ int) { p.colourRow(dst, raw) },
	})
	if p.err != nil {
		return nil, undecodable(p.err)
	}
	return frame, nil
}

// fill reads the bytes of a row, and reports whether all is well so far.
func (p *netpbm) fill(raw []byte) bool {
	if p.err == nil {
		if _, err := io.ReadFull(p, raw); err != nil {
			p.err = io.ErrUnexpectedEOF
		}
	}
	return p.err == nil
}

func (p *netpbm) rowBytes(width int) int {
	switch {
	case p.plain:
		return 0
	case p.bitmap:
		return (width + 7) / 8
	case p.white > math.MaxUint8:
		return 2 * width * p.channels
	}
	return width * p.channels
}

func (p *netpbm) colourRow(dst, raw []byte) {
	if !p.fill(raw) {
		return
	}
	if !p.plain && p.white == math.MaxUint8 {
		colourFromBytes(dst, raw, p.channels)
		return
	}
	for i := range dst {
		if p.channels == 3 || i%3 == 0 {
			dst[i] = nearestByte(float64(p.sample(raw, i*p.channels/3)) * 255 / float64(p.white))
		} else {
			dst[i] = dst[i-1]
		}
	}
}

func (p *netpbm) greyRow(dst []float64, raw []byte) {
	if !p.fill(raw) {
		return
	}
	if !p.plain && p.white == math.MaxUint8 {
		fromBytes(dst, raw, p.channels)
		return
	}
	for x := range dst {
		var level float64
		if p.channels == 3 {
			level = luma(p.sample(raw, 3*x), p.sample(raw, 3*x+1), p.sample(raw, 3*x+2))
		} else {
			level = float64(p.sample(raw, x))
		}
		dst[x] = level * 255 / float64(p.white)
	}
}

// sample returns sample i of a row, which a plain image reads from the stream instead.
func (p *netpbm) sample(raw []byte, i int) (level int) {
	switch {
	case p.plain && p.bitmap:
		level = int('1' - p.visibleByte())
	case p.plain:
		level = p.integer()
	case p.bitmap:
		level = int(^raw[i/8] >> (7 - i%8) & 1)
	case p.white > math.MaxUint8:
		level = int(raw[2*i])<<8 | int(raw[2*i+1])
	default:
		level = int(raw[i])
	}
	if level > p.white && p.err == nil {
		p.err = fmt.Errorf("a pixel is outside the levels 0 to %d", p.white)
	}
	return level
}

func (p *netpbm) byte() byte {
	if p.err != nil {
		return 0
	}
	c, err := p.ReadByte()
	if err != nil {
		p.err = io.ErrUnexpectedEOF
	}
	return c
}

// visibleByte returns the next byte that is neither white space nor in a comment.
func (p *netpbm) visibleByte() byte {
	for {
		if c := p.byte(); !p.skipBlank(c) {
			return c
		}
	}
}

// skipBlank reports whether c is white space or starts a comment, whose rest it then consumes.
func (p *netpbm) skipBlank(c byte) bool {
	if c == '#' {
		for c != '\n' && c != '\r' && p.err == nil {
			c = p.byte()
		}
	}
	return c == ' ' || '\t' <= c && c <= '\r'
}

// integer reads a decimal number and the one white space character that ends it.
func (p *netpbm) integer() int {
	n := 0
	for c := p.visibleByte(); p.err == nil; {
		if c < '0' || c > '9' || n > math.MaxInt32/10 {
			p.err = fmt.Errorf("found %q where a number should be or end", c)
			break
		}
		n = 10*n + int(c-'0')
		var err error
		if c, err = p.ReadByte(); err != nil || p.skipBlank(c) {
			break
		}
	}
	return n
}
