package matfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"repro/internal/formats/array"
)

// v4Header starts each variable of a version 4 file. Its name and its numbers follow.
type v4Header struct {
	// Type has four decimal digits: the byte order, a zero, the element and the kind of matrix.
	Type, Rows, Columns, Complex, NameLength uint32
}

const v4Text, v4Sparse = 1, 2

var v4Elements = [...]array.Element{
	{Class: 'f', Size: 8}, {Class: 'f', Size: 4}, {Class: 'i', Size: 4}, {Class: 'i', Size: 2}, {Class: 'u', Size: 2}, {Class: 'u', Size: 1},
}

// v4Order returns the byte order of a version 4 file, which has no signature, or nil for another file.
func v4Order(data []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		var h v4Header
		if _, err := binary.Decode(data, order, &h); err == nil && h.element(order).Valid() && h.NameLength > 0 {
			return order
		}
	}
	return nil
}

// element is not Valid if the header's type is unknown.
func (h v4Header) element(order binary.ByteOrder) array.Element {
	code := h.Type
	if order == binary.BigEndian {
		code -= 1000
	}
	if code/10 >= uint32(len(v4Elements)) || code%10 > v4Sparse || h.Complex > 1 {
		return array.Element{}
	}
	element := v4Elements[code/10]
	element.BigEndian = order == binary.BigEndian
	return element
}

func readV4(data []byte, order binary.ByteOrder, budget *array.Budget) (array.Value, error) {
	root := array.NewStruct(nil, nil)
	for rest := bytes.NewBuffer(data); rest.Len() > 0; {
		var h v4Header
		if err := binary.Read(rest, order, &h); err != nil {
			return array.Value{}, damaged(err)
		}
		name, _, _ := strings.Cut(string(rest.Next(int(h.NameLength))), "\x00")
		value, err := h.read(rest, h.element(order), budget)
		if err != nil {
			return array.Value{}, fmt.Errorf("variable %.63s: %w", name, err)
		}
		root.Names, root.Items = append(root.Names, name), append(root.Items, value)
	}
	return root, nil
}

func (h v4Header) read(rest *bytes.Buffer, element array.Element, budget *array.Budget) (array.Value, error) {
	if !element.Valid() {
		return array.Value{}, damagedf("its type is %d", h.Type)
	}
	if _, err := budget.Values(); err != nil {
		return array.Value{}, err
	}
	shape := []int{int(h.Rows), int(h.Columns)}
	count, err := budget.Elements(shape...)
	if err != nil {
		return array.Value{}, err
	}
	size := count * element.Size * int(1+h.Complex)
	raw := rest.Next(size)
	if len(raw) < size {
		return array.Value{}, damaged(io.ErrUnexpectedEOF)
	}
	if h.Complex != 0 || h.Type%10 == v4Sparse && h.Columns == 4 {
		return array.NewUnsupported(complexReason), nil
	}
	numbers := make([]float64, count)
	element.Decode(numbers, raw)
	matrix := array.FromColumnMajor(shape, numbers)
	switch h.Type % 10 {
	case v4Text:
		return characters(matrix, budget)
	case v4Sparse: // a list of entries, the last of which is a zero in the far corner
		if matrix, err = array.FromTriplets(matrix, budget); err != nil {
			return tooSparse(err)
		}
	}
	return array.Value{Array: matrix}, nil
}
