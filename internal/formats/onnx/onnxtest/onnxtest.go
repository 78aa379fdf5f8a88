// Package onnxtest makes small ONNX models whose results a test can work out for itself.
package onnxtest

import (
	"encoding/binary"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Graph is a network under construction, whose input is called "pictures".
// The numbers in this file are those of the fields in onnx.proto.
type Graph struct {
	fields []byte
	// Outside, if set, names the file for the weights that follow, whose content is then Data.
	Outside string
	Data    []byte
}

// The types of an input's numbers.
const (
	Float = 1
	Byte  = 2
	Int64 = 7
)

// New starts a network whose input has a type and a shape, with 0 for any size.
func New(element int, shape ...int) *Graph {
	var axes []byte
	for i, size := range shape {
		axis := number(1, size)
		if size == 0 {
			axis = text(2, fmt.Sprint("free", i))
		}
		axes = append(axes, message(1, axis)...)
	}
	return &Graph{fields: message(11, text(1, "pictures"), message(2, message(1, number(1, element), message(2, axes))))}
}

// Attributes hold an int or a []int under each name.
type Attributes map[string]any

// Node adds an operator, and returns the name of its result.
func (g *Graph) Node(result, operator string, attributes Attributes, inputs ...string) string {
	node := slices.Concat(text(2, result), text(4, operator))
	for _, input := range inputs {
		node = append(node, text(1, input)...)
	}
	for name, value := range attributes {
		attribute := text(1, name)
		switch value := value.(type) {
		case int:
			attribute = slices.Concat(attribute, number(20, 2), number(3, value))
		case []int:
			attribute = slices.Concat(attribute, number(20, 7), numbers(8, value))
		}
		node = append(node, message(5, attribute)...)
	}
	g.fields = append(g.fields, message(1, node)...)
	return result
}

// Weights adds a constant, and returns its name.
func (g *Graph) Weights(name string, values []float32, shape ...int) string {
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // It cannot fail on numbers.
	content := message(9, raw)
	if g.Outside != "" {
		entry := func(key string, value any) []byte { return message(13, text(1, key), text(2, fmt.Sprint(value))) }
		content = slices.Concat(number(14, 1), entry("location", g.Outside), entry("offset", len(g.Data)), entry("length", len(raw)))
		g.Data = append(g.Data, raw...)
	}
	g.fields = append(g.fields, message(5, text(8, name), number(2, Float), numbers(1, shape), content)...)
	return name
}

// Reshape adds that operator.
func (g *Graph) Reshape(result, input string, shape ...int) string {
	g.fields = append(g.fields, message(5, text(8, result+" shape"), number(2, Int64), number(1, len(shape)), numbers(7, shape))...)
	return g.Node(result, "Reshape", nil, input, result+" shape")
}

// File returns the model with the given outputs.
func (g *Graph) File(outputs ...string) []byte {
	graph := slices.Concat(g.fields, text(2, "test"))
	for _, name := range outputs {
		graph = append(graph, message(12, text(1, name), message(2, message(1, number(1, Float))))...)
	}
	const format, operators = 7, 13
	return slices.Concat(number(1, format), message(7, graph), message(8, number(2, operators)))
}

// Quarters returns a network for square pictures of an even side. Its layer "map" is 3×2×2: each
// channel's mean in each quarter of the picture. Its "output" is those 12 numbers times gain.
func Quarters(batch, side int, gain float32) []byte {
	g := New(Float, batch, 3, side, side)
	g.Node("map", "AveragePool", Square(side/2), "pictures")
	return g.File(g.Node("output", "Mul", nil, g.Node("flat", "Flatten", nil, "map"), g.Weights("gain", []float32{gain}, 1)))
}

// Detector returns a network with YuNet's outputs, exported for one size as OpenCV's is. It takes
// each red cell of its grid of 32 pixels for a face, with the points of DetectorPoints.
// Least is the score of a grey cell, squared.
func Detector(least float32) []byte {
	g := New(Float, 1, 3, 640, 640)
	var outputs []string
	for _, stride := range []int{8, 16, 32} {
		cells := g.Node(fmt.Sprint("cells_", stride), "AveragePool", Square(stride), "pictures")
		head := func(name string, redness float32, biases ...float32) {
			name = fmt.Sprint(name, "_", stride)
			weights := g.Weights(name+" weights", slices.Repeat([]float32{-redness, 0, redness}, len(biases)), len(biases), 3, 1, 1)
			maps := g.Node(name+" maps", "Conv", nil, cells, weights, g.Weights(name+" biases", biases, len(biases)))
			outputs = append(outputs, g.Reshape(name, g.Node(name+" cells", "Transpose", Attributes{"perm": []int{0, 2, 3, 1}}, maps), 1, -1, len(biases)))
		}
		var points []float32
		for _, p := range DetectorPoints {
			points = append(points, float32(p[0]/32), float32(p[1]/32))
		}
		head("cls", 1.0/255, least)
		head("obj", 0, float32(stride/32))
		head("bbox", 0, 0.5, 0.5, 0, 0)
		head("kps", 0, points...)
	}
	return g.File(outputs...)
}

// DetectorPoints are those of a face within its cell. As a template of size 32, they cut out that cell.
var DetectorPoints = [][]float64{{8, 8}, {24, 8}, {16, 16}, {10, 24}, {22, 24}}

// Square returns the attributes for pooling over squares of a side.
func Square(side int) Attributes {
	return Attributes{"kernel_shape": []int{side, side}, "strides": []int{side, side}}
}

func message(field protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
}

func text(field protowire.Number, s string) []byte { return message(field, []byte(s)) }

func number(field protowire.Number, value int) []byte { return numbers(field, []int{value}) }

func numbers(field protowire.Number, values []int) (encoded []byte) {
	for _, value := range values {
		encoded = protowire.AppendVarint(protowire.AppendTag(encoded, field, protowire.VarintType), uint64(value))
	}
	return encoded
}
