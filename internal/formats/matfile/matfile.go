// Package matfile reads MATLAB's MAT files: versions 4 to 7, and 7.3, which is HDF5.
package matfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"

	"repro/internal/formats/array"
	"repro/internal/formats/hdf5"
)

const headerLength = 128

// Reasons shared by all versions of the format.
const (
	complexReason = "complex numbers; save the real and imaginary parts as features"
	objectReason  = "a MATLAB object such as a string, table or function; convert it with double, char or cellstr"
)

// Read decodes a MAT file into a Struct of its variables. Shapes are MATLAB's, so they have
// at least two axes. Numeric, logical and sparse arrays become Numeric. A row of characters
// becomes Text, and a matrix of them a List of its rows. Cell arrays and struct arrays become
// Lists, except that a 1×1 struct is a Struct.
//
// An HDF5 file that MATLAB did not write is read too: groups as Structs, and datasets in h5py's shapes.
func Read(data []byte) (array.Value, error) {
	return array.Guard(len(data), func(budget *array.Budget) (array.Value, error) {
		if len(data) >= headerLength {
			switch string(data[headerLength-4 : headerLength]) {
			case "\x00\x01IM":
				return readV5(data[headerLength:], binary.LittleEndian, budget)
			case "\x01\x00MI":
				return readV5(data[headerLength:], binary.BigEndian, budget)
			}
		}
		if hdf5.Detect(data) {
			return readV73(data, budget)
		}
		if order := v4Order(data); order != nil {
			return readV4(data, order, budget)
		}
		return array.Value{}, explainUnknown(data)
	})
}

func explainUnknown(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte("MATLAB")):
		return errors.New("the MAT file is damaged or cut short; copy it again")
	case bytes.HasPrefix(data, []byte("# Created by Octave")), bytes.HasPrefix(data, []byte("# name:")), bytes.HasPrefix(data, []byte("Octave-1-")):
		return errors.New("the file is in Octave's own format; in Octave, load it and save it again with save -v7")
	}
	return errors.New("not a MAT file; if it holds numbers as text (save -ascii), name it .txt")
}

// characters converts a char array of code points or UTF-16 units. Rows lose the spaces that
// pad them to one length.
func characters(codes array.Array, budget *array.Budget) (array.Value, error) {
	if len(codes.Data) == 0 {
		return array.NewText(""), nil
	}
	if len(codes.Shape) != 2 {
		return array.NewUnsupported("a char array that is not a matrix"), nil
	}
	rows, width := codes.Shape[0], codes.Shape[1]
	if rows == 1 {
		return array.NewText(string(decodeCodes(codes.Data))), nil
	}
	if _, err := budget.Values(rows); err != nil {
		return array.Value{}, err
	}
	items := make([]array.Value, rows)
	for i := range items {
		row := codes.Data[i*width : (i+1)*width]
		items[i] = array.NewText(strings.TrimRight(string(decodeCodes(row)), " \x00"))
	}
	return array.NewList([]int{rows, 1}, items), nil
}

func decodeCodes(codes []float64) []rune {
	units := make([]uint16, 0, len(codes))
	for _, code := range codes {
		if code <= 0xffff {
			units = append(units, uint16(code))
		} else {
			units = utf16.AppendRune(units, rune(code))
		}
	}
	return utf16.Decode(units)
}

// structArray groups the fields of each element, given in row-major order of the elements.
func structArray(shape []int, names []string, elements [][]array.Value) array.Value {
	if len(elements) == 1 {
		return array.NewStruct(names, elements[0])
	}
	items := make([]array.Value, len(elements))
	for i, fields := range elements {
		items[i] = array.NewStruct(names, fields)
	}
	return array.NewList(shape, items)
}
