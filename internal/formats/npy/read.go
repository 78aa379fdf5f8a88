// Package npy reads and writes NumPy's NPY files and NPZ archives.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"repro/internal/formats/array"
	"repro/internal/formats/inflate"
)

// Read decodes an NPY file: a Numeric value, a List of Text for an array of strings,
// or Text for a single string.
func Read(data []byte) (array.Value, error) {
	value, err := array.Guard(len(data), func(budget *array.Budget) (array.Value, error) {
		return read(bytes.NewReader(data), int64(len(data)), budget)
	})
	if err == nil && value.Kind == array.Unsupported {
		return array.Value{}, fmt.Errorf("the file holds %s", value.Text)
	}
	return value, err
}

// ReadNPZ decodes an NPZ archive into a Struct of its arrays, in the archive's order.
func ReadNPZ(data []byte) (array.Value, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return array.Value{}, fmt.Errorf("not an NPZ archive, or one cut short: %w", err)
	}
	members := slices.DeleteFunc(archive.File, func(f *zip.File) bool {
		return strings.HasSuffix(f.Name, "/") || strings.HasPrefix(f.Name, "__MACOSX/")
	})
	return array.Guard(len(data), func(budget *array.Budget) (array.Value, error) {
		if _, err := budget.Values(len(members)); err != nil {
			return array.Value{}, err
		}
		for _, member := range members {
			compressed := min(member.CompressedSize64, uint64(len(data)))
			if err := budget.Inflate(int(compressed), member.UncompressedSize64); err != nil {
				return array.Value{}, fmt.Errorf("%s: %w", member.Name, err)
			}
		}
		names, items := make([]string, len(members)), make([]array.Value, len(members))
		for i, member := range members {
			names[i] = strings.TrimSuffix(member.Name, ".npy")
			if items[i], err = readMember(member, budget); err != nil {
				return array.Value{}, fmt.Errorf("%s: %w", member.Name, err)
			}
		}
		return array.NewStruct(names, items), nil
	})
}

func readMember(member *zip.File, budget *array.Budget) (array.Value, error) {
	r, err := member.Open()
	if err != nil {
		return array.Value{}, err
	}
	defer r.Close()
	value, err := read(r, int64(member.UncompressedSize64), budget)
	if errors.Is(err, errNotNPY) {
		return array.NewUnsupported("a member that is not an NPY file"), nil
	}
	return value, err
}

// read decodes the NPY file of size bytes that r holds.
func read(r io.Reader, size int64, budget *array.Budget) (array.Value, error) {
	h, err := readHeader(r)
	if err != nil {
		return array.Value{}, err
	}
	if reason := h.unsupported(); reason != "" {
		return array.NewUnsupported(reason), nil
	}
	units, unitSize := h.shape, h.element.Size
	if h.isText() {
		if _, err := budget.Values(h.shape...); err != nil {
			return array.Value{}, err
		}
		units, unitSize = append(slices.Clone(h.shape), h.element.Size), h.characterSize()
	}
	count, err := budget.Elements(units...)
	if err != nil {
		return array.Value{}, err
	}
	want, have := int64(count)*int64(unitSize), size-h.length
	if have != want {
		return array.Value{}, fmt.Errorf("an array of %s needs %d bytes but the file has %d: it is cut short, or several arrays were saved into it",
			array.FormatShape(h.shape), want, have)
	}
	var value array.Value
	switch {
	case budget.Checking():
		_, err = io.CopyN(io.Discard, r, want)
	case h.isText():
		value, err = readStrings(r, h)
	default:
		var numbers []float64
		if numbers, err = h.element.Read(r, count); err == nil {
			value = array.NewNumeric(h.shape, inRowOrder(h, numbers))
		}
	}
	if err == nil {
		err = inflate.ExpectEnd(r)
	}
	if err != nil {
		return array.Value{}, fmt.Errorf("the file is damaged: %w", err)
	}
	return value, nil
}

func readStrings(r io.Reader, h header) (array.Value, error) {
	texts := make([]string, array.Count(h.shape))
	var raw bytes.Buffer
	for i := range texts {
		raw.Reset()
		if _, err := io.CopyN(&raw, r, int64(h.element.Size*h.characterSize())); err != nil {
			return array.Value{}, err
		}
		texts[i] = strings.TrimRight(decodeString(raw.Bytes(), h.element), "\x00")
	}
	return array.NewTexts(h.shape, inRowOrder(h, texts)), nil
}

func decodeString(raw []byte, element array.Element) string {
	if element.Class == 'S' {
		return string(raw)
	}
	var order binary.ByteOrder = binary.LittleEndian
	if element.BigEndian {
		order = binary.BigEndian
	}
	var s strings.Builder
	for character := range slices.Chunk(raw, 4) {
		s.WriteRune(rune(order.Uint32(character)))
	}
	return s.String()
}

func inRowOrder[T any](h header, elements []T) []T {
	if h.fortran {
		return array.RowMajor(h.shape, elements)
	}
	return elements
}
