package matfile

import (
	"fmt"
	"slices"
	"strings"

	"repro/internal/formats/array"
)

// The array classes of version 5, and the flags that share their word.
const (
	classCell   = 1
	classStruct = 2
	classChar   = 4
	classSparse = 5
	classDouble = 6
	classUint64 = 15
	classOpaque = 17

	flagLogical = 1 << 9
	flagComplex = 1 << 11
)

// matrix reads a nested array.
func (s *stream) matrix(depth int) (array.Value, error) {
	words, err := s.words()
	if err != nil {
		return array.Value{}, err
	}
	_, value, err := s.matrixBody(words, depth)
	return value, err
}

// matrixBody reads the array that a tag announces, and passes over whatever of it is not used.
func (s *stream) matrixBody(tag [2]uint32, depth int) (name string, value array.Value, err error) {
	size := int64(tag[1])
	if tag[0] != typeMatrix || size > s.left {
		return "", value, damaged(fmt.Errorf("found %d bytes of type %d in place of an array", size, tag[0]))
	}
	if err := array.CheckDepth(depth); err != nil {
		return "", value, err
	}
	if size == 0 {
		return "", array.NewNumeric([]int{1, 0}, nil), nil // the shape that SciPy gives it
	}
	after := s.left - size
	s.left = size
	h, err := s.arrayHeader()
	if err == nil {
		value, err = s.contents(h, depth)
	}
	// Octave states four bytes too many for a char matrix of three or four characters.
	if err == nil && (h.class() != classChar || s.left != 4) {
		err = s.skip(s.left)
	}
	s.left = after
	return h.name, value, err
}

type arrayHeader struct {
	flags uint32
	shape []int
	name  string
}

func (h arrayHeader) class() uint32 { return h.flags & 0xff }

func (s *stream) arrayHeader() (h arrayHeader, err error) {
	flags, err := s.integers()
	if err != nil {
		return h, err
	}
	if len(flags) == 0 {
		return h, damagedf("an array has no class")
	}
	h.flags = uint32(flags[0])
	if h.class() != classOpaque {
		if h.shape, err = s.integers(); err != nil {
			return h, err
		}
	}
	h.name, err = s.name()
	return h, err
}

func (s *stream) contents(h arrayHeader, depth int) (array.Value, error) {
	switch class := h.class(); {
	case h.flags&flagComplex != 0:
		return array.NewUnsupported(complexReason), nil
	case classDouble <= class && class <= classUint64:
		return s.numeric(h.shape)
	case class == classChar:
		return s.chars(h.shape)
	case class == classSparse:
		return s.sparse(h)
	case class == classCell:
		items, err := s.matrices(depth, h.shape...)
		if err != nil {
			return array.Value{}, err
		}
		return array.NewList(h.shape, array.RowMajor(h.shape, items)), nil
	case class == classStruct:
		return s.structs(h.shape, depth)
	}
	return array.NewUnsupported(objectReason), nil
}

func (s *stream) numeric(shape []int) (array.Value, error) {
	t, err := s.tag()
	if err != nil {
		return array.Value{}, err
	}
	return s.elements(t, shape)
}

// elements reads the data of tag t as an array. MATLAB stores it in the smallest type that holds it.
func (s *stream) elements(t tag, shape []int) (array.Value, error) {
	count, err := s.budget.Elements(shape...)
	if err != nil {
		return array.Value{}, err
	}
	if !t.element.Valid() || int64(count)*int64(t.element.Size) != t.size {
		return array.Value{}, damagedf("%d bytes of type %d do not make an array of %s", t.size, t.kind, array.FormatShape(shape))
	}
	if s.budget.Checking() {
		return array.Value{}, s.skipData(t)
	}
	numbers, err := s.numbers(t)
	if err != nil {
		return array.Value{}, err
	}
	return array.Value{Array: array.FromColumnMajor(shape, numbers)}, nil
}

func (s *stream) chars(shape []int) (array.Value, error) {
	if slices.Contains(shape, 0) {
		return array.NewText(""), nil
	}
	t, err := s.tag()
	if err != nil {
		return array.Value{}, err
	}
	if t.size == 0 { // some writers give an empty string the shape 1×1
		return array.NewText(""), nil
	}
	read := s.elements
	if t.kind == typeUTF8 {
		read = s.utf8Elements
	}
	codes, err := read(t, shape)
	if err != nil {
		return array.Value{}, err
	}
	return characters(codes.Array, s.budget)
}

func (s *stream) utf8Elements(t tag, shape []int) (array.Value, error) {
	if _, err := s.budget.Elements(int(t.size)); err != nil {
		return array.Value{}, err
	}
	if s.budget.Checking() {
		return array.Value{}, s.skipData(t)
	}
	raw, err := s.bytes(t)
	if err != nil {
		return array.Value{}, err
	}
	codes := make([]float64, 0, len(raw))
	for _, r := range string(raw) {
		codes = append(codes, float64(r))
	}
	if len(shape) == 2 && shape[0] == 1 { // writers disagree on whether the width counts bytes or characters
		shape = []int{1, len(codes)}
	}
	if count, err := new(array.Budget).Elements(shape...); err != nil || count != len(codes) {
		return array.NewUnsupported("a char matrix whose shape does not fit its text; convert it with cellstr"), nil
	}
	return array.Value{Array: array.FromColumnMajor(shape, codes)}, nil
}

func (s *stream) sparse(h arrayHeader) (array.Value, error) {
	// Pass over a huge shape before reading the column starts, which are as many as the columns.
	if _, err := new(array.Budget).Elements(h.shape...); err != nil {
		return tooSparse(err)
	}
	m := sparse{shape: h.shape}
	for _, part := range []*[]float64{&m.rows, &m.starts, &m.values} {
		t, err := s.tag()
		if err != nil {
			return array.Value{}, err
		}
		// MATLAB writes a byte for each logical value, yet may tag them as doubles.
		if part == &m.values && h.flags&flagLogical != 0 && t.size < 8*int64(len(m.rows)) && t.element.Size == 8 {
			t.element = array.Element{Class: 'u', Size: 1}
		}
		m.stored = int(t.size) / max(t.element.Size, 1) // the values come last
		vector, err := s.elements(t, []int{m.stored})
		if err != nil {
			return array.Value{}, err
		}
		*part = vector.Data
	}
	return m.dense(s.budget)
}

// matrices reads as many nested arrays as the shape has elements.
func (s *stream) matrices(depth int, shape ...int) ([]array.Value, error) {
	count, err := s.budget.Values(shape...)
	if err != nil {
		return nil, err
	}
	items := make([]array.Value, count)
	for i := range items {
		if items[i], err = s.matrix(depth + 1); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (s *stream) structs(shape []int, depth int) (array.Value, error) {
	names, err := s.fieldNames()
	if err != nil {
		return array.Value{}, err
	}
	count, err := s.budget.Values(shape...)
	if err != nil {
		return array.Value{}, err
	}
	fields, err := s.matrices(depth, count, len(names))
	if err != nil {
		return array.Value{}, err
	}
	elements := make([][]array.Value, count)
	for i := range elements {
		elements[i] = fields[i*len(names) : (i+1)*len(names)]
	}
	return structArray(shape, names, array.RowMajor(shape, elements)), nil
}

func (s *stream) fieldNames() ([]string, error) {
	width, err := s.integers()
	if err != nil {
		return nil, err
	}
	padded, err := s.name()
	if err != nil || padded == "" {
		return nil, err
	}
	if len(width) != 1 || width[0] <= 0 || len(padded)%width[0] != 0 {
		return nil, damagedf("the field names of a struct do not have their stated length")
	}
	count := len(padded) / width[0]
	if err := s.budget.Names(16 * int64(count)); err != nil { // the size of a string header
		return nil, err
	}
	names := make([]string, count)
	for i := range names {
		names[i], _, _ = strings.Cut(padded[i*width[0]:(i+1)*width[0]], "\x00")
	}
	return names, nil
}
