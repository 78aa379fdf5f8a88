package matfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"repro/internal/formats/array"
)

// A version 5 file is a sequence of elements: a tag of type and size, then data padded to 8 bytes.
const (
	tagLength = 8

	typeMatrix     = 14
	typeCompressed = 15
	typeUTF8       = 16
)

var elementOfType = [...]array.Element{
	1: {Class: 'i', Size: 1}, 2: {Class: 'u', Size: 1},
	3: {Class: 'i', Size: 2}, 4: {Class: 'u', Size: 2},
	5: {Class: 'i', Size: 4}, 6: {Class: 'u', Size: 4},
	7: {Class: 'f', Size: 4}, 9: {Class: 'f', Size: 8},
	12: {Class: 'i', Size: 8}, 13: {Class: 'u', Size: 8},
	17: {Class: 'u', Size: 2}, 18: {Class: 'u', Size: 4}, // UTF-16 and UTF-32
}

// stream reads the elements of one variable in order, so that nothing is inflated before
// its header has been checked.
type stream struct {
	r       io.Reader
	order   binary.ByteOrder
	left    int64 // bytes to the end of the enclosing array
	budget  *array.Budget
	scratch [tagLength]byte // the last tag
}

type tag struct {
	kind    uint32
	size    int64
	element array.Element // not Valid unless the data is numeric
	small   bool          // up to four bytes of data share the tag's eight
}

func damaged(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut short; copy it again")
	}
	return fmt.Errorf("the file is damaged: %w", err)
}

func damagedf(format string, args ...any) error { return damaged(fmt.Errorf(format, args...)) }

// take accounts for the next n bytes.
func (s *stream) take(n int64) error {
	if n > s.left {
		return damagedf("an element of %d bytes runs past the end of its array", n)
	}
	s.left -= n
	return nil
}

func (s *stream) skip(n int64) error {
	err := s.take(n)
	if err != nil || n == 0 {
		return err
	}
	_, err = io.CopyN(io.Discard, s.r, n)
	return damaged(err)
}

// words reads the two halves of a tag.
func (s *stream) words() ([2]uint32, error) {
	if err := s.take(tagLength); err != nil {
		return [2]uint32{}, err
	}
	_, err := io.ReadFull(s.r, s.scratch[:])
	return [2]uint32{s.order.Uint32(s.scratch[:]), s.order.Uint32(s.scratch[4:])}, damaged(err)
}

func (s *stream) tag() (tag, error) {
	words, err := s.words()
	if err != nil {
		return tag{}, err
	}
	t, room := tag{kind: words[0], size: int64(words[1])}, s.left
	if size := words[0] >> 16; size != 0 {
		t, room = tag{kind: words[0] & 0xffff, size: int64(size), small: true}, 4
	}
	if t.size > room {
		return tag{}, damagedf("an element claims %d bytes where %d remain", t.size, room)
	}
	if int(t.kind) < len(elementOfType) {
		t.element = elementOfType[t.kind]
		t.element.BigEndian = s.order == binary.BigEndian
	}
	return t, nil
}

// data hands the data of the last tag to read, which must consume it, and passes over the padding.
func (s *stream) data(t tag, read func(io.Reader) error) error {
	if t.small {
		return read(bytes.NewReader(s.scratch[4:]))
	}
	if err := read(s.r); err != nil {
		return damaged(err)
	}
	s.left -= t.size
	return s.skip(min(-t.size&7, s.left))
}

func (s *stream) skipData(t tag) error {
	return s.data(t, func(r io.Reader) error {
		_, err := io.CopyN(io.Discard, r, t.size)
		return err
	})
}

func (s *stream) bytes(t tag) ([]byte, error) {
	raw := make([]byte, t.size)
	return raw, s.data(t, func(r io.Reader) error {
		_, err := io.ReadFull(r, raw)
		return err
	})
}

func (s *stream) numbers(t tag) (numbers []float64, err error) {
	err = s.data(t, func(r io.Reader) (err error) {
		numbers, err = t.element.Read(r, int(t.size)/t.element.Size)
		return err
	})
	return numbers, err
}

// integers reads a short element, such as a shape.
func (s *stream) integers() ([]int, error) {
	t, err := s.tag()
	if err != nil {
		return nil, err
	}
	if t.element.Size != 4 || t.element.Class == 'f' || t.size%4 != 0 || t.size/4 > array.MaxDepth {
		return nil, damagedf("found %d bytes of type %d in the header of an array", t.size, t.kind)
	}
	raw, err := s.bytes(t)
	integers := make([]int, len(raw)/4)
	for i := range integers {
		integers[i] = int(int32(s.order.Uint32(raw[4*i:])))
	}
	return integers, err
}

func (s *stream) name() (string, error) {
	t, err := s.tag()
	if err != nil {
		return "", err
	}
	if err := s.budget.Names(t.size); err != nil {
		return "", err
	}
	raw, err := s.bytes(t)
	return string(raw), err
}
