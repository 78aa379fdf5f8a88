package onnx

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields of onnx.proto that are read or written here.
const (
	modelGraph = 7

	graphNode, graphInitializer, graphInput, graphOutput, graphValueInfo = 1, 5, 11, 12, 13

	nodeOutput, nodeOperator, nodeAttribute = 2, 4, 5
	attributeTensor, attributeGraph         = 5, 6
	tensorName, tensorExternalData          = 8, 13
	entryKey, entryValue                    = 1, 2

	valueName, valueType         = 1, 2
	typeTensor                   = 1
	tensorElement, tensorShape   = 1, 2
	shapeDimension               = 1
	dimensionSize, dimensionName = 1, 2
)

var errDamaged = errors.New("it is not an ONNX model, or it is cut short or damaged")

// field is one field of a protocol buffer. It shares the file's memory.
type field struct {
	number protowire.Number
	// whole includes the tag. content is that of a string or a message, and integer that of a number.
	whole, content []byte
	integer        uint64
}

// message lists fields in their order.
type message []field

func parse(data []byte) (message, error) {
	var m message
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil, errDamaged
		}
		f := field{number: number, whole: data[:size]}
		_, _, tagSize := protowire.ConsumeTag(data)
		switch kind {
		case protowire.BytesType:
			f.content, _ = protowire.ConsumeBytes(data[tagSize:])
		case protowire.VarintType:
			f.integer, _ = protowire.ConsumeVarint(data[tagSize:])
		}
		m, data = append(m, f), data[size:]
	}
	return m, nil
}

// get returns the last field of a number, which is the one that counts, or else an empty one.
func (m message) get(number protowire.Number) (last field) {
	for _, f := range m {
		if f.number == number {
			last = f
		}
	}
	return last
}

func (m message) text(number protowire.Number) string { return string(m.get(number).content) }

// all returns the messages that a path of field numbers leads to. It takes a damaged one
// for empty, and leaves the complaint to ONNX Runtime.
func (m message) all(path ...protowire.Number) []message {
	if len(path) == 0 {
		return []message{m}
	}
	var found []message
	for _, f := range m {
		if f.number == path[0] {
			inner, _ := parse(f.content)
			found = append(found, inner.all(path[1:]...)...)
		}
	}
	return found
}

// nested encodes a field that holds a string, or a message of the given fields.
func nested(number protowire.Number, parts ...[]byte) []byte {
	encoded := heading(number, parts)
	for _, part := range parts {
		encoded = append(encoded, part...)
	}
	return encoded
}

// heading is what [nested] puts before the parts.
func heading(number protowire.Number, parts [][]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.BytesType), uint64(size))
}

func integer(number protowire.Number, value int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(value))
}
