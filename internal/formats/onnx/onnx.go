// Package onnx reads the outline of an ONNX model, and rewrites the model to end at any of its layers.
// It runs nothing.
package onnx

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// Model is a network with one input.
type Model struct {
	Input Input
	// Outputs are the results that the file declares.
	Outputs []string
	// Layers holds every result within the network, in the order of computation.
	Layers []Layer
	// DataFiles are the files, relative to the model's folder, that hold weights of it.
	DataFiles []string

	top, graph message
}

// Input is what a network takes.
type Input struct {
	Name string
	// Element is the number of its type in onnx.proto: 1 for float32.
	Element int
	// Shape has 0 for an axis of any size.
	Shape []int
}

// Layer is the result of an operator.
type Layer struct {
	Name, Operator string
	node           int
}

// Read parses a model, which goes on sharing the memory of data.
func Read(data []byte) (*Model, error) {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, errors.New("it is a Git LFS pointer, not the model itself; fetch that with 'git lfs pull'")
	}
	top, err := parse(data)
	if err != nil {
		return nil, err
	}
	m := &Model{top: top}
	if m.graph, err = parse(top.get(modelGraph).content); err != nil {
		return nil, err
	}
	for i, node := range m.graph.all(graphNode) {
		for _, f := range node {
			if f.number == nodeOutput && len(f.content) > 0 {
				m.Layers = append(m.Layers, Layer{string(f.content), node.text(nodeOperator), i})
			}
		}
	}
	for _, output := range m.graph.all(graphOutput) {
		m.Outputs = append(m.Outputs, output.text(valueName))
	}
	if len(m.Layers) == 0 || len(m.Outputs) == 0 {
		return nil, errDamaged
	}
	m.DataFiles = slices.Compact(slices.Sorted(slices.Values(dataFiles(m.graph, maxNesting))))
	return m, m.readInput()
}

func (m *Model) readInput() error {
	weights := map[string]bool{} // Old files list these among the inputs.
	for _, tensor := range m.graph.all(graphInitializer) {
		weights[tensor.text(tensorName)] = true
	}
	var names []string
	for _, input := range m.graph.all(graphInput) {
		if weights[input.text(valueName)] {
			continue
		}
		m.Input, names = Input{Name: input.text(valueName)}, append(names, input.text(valueName))
		for _, tensor := range input.all(valueType, typeTensor) {
			m.Input.Element = int(tensor.get(tensorElement).integer)
			for _, axis := range tensor.all(tensorShape, shapeDimension) {
				m.Input.Shape = append(m.Input.Shape, max(0, int(axis.get(dimensionSize).integer)))
			}
		}
	}
	if len(names) != 1 {
		return fmt.Errorf("the network must have one input, and it has %q", names)
	}
	return nil
}

// maxNesting bounds the graphs within graphs, such as the branches of an If. Protocol buffers allow no more.
const maxNesting = 100

func dataFiles(graph message, depth int) (files []string) {
	for _, tensor := range append(graph.all(graphInitializer), graph.all(graphNode, nodeAttribute, attributeTensor)...) {
		for _, entry := range tensor.all(tensorExternalData) {
			if entry.text(entryKey) == "location" {
				files = append(files, entry.text(entryValue))
			}
		}
	}
	if depth > 0 {
		for _, inner := range graph.all(graphNode, nodeAttribute, attributeGraph) {
			files = append(files, dataFiles(inner, depth-1)...)
		}
	}
	return files
}

// Cut returns the file, in pieces, of the network with the given layers as its outputs, and without
// the operators that follow them. Its input has the shape that m.Input has now.
func (m *Model) Cut(outputs []string) [][]byte {
	nodes := 0
	for _, layer := range m.Layers {
		if slices.Contains(outputs, layer.Name) {
			nodes = layer.node + 1
		}
	}
	graph := [][]byte{nested(graphInput, m.Input.encode())}
	for _, f := range m.graph {
		switch f.number {
		case graphOutput, graphValueInfo: // They state sizes that another input would change.
			continue
		case graphInput:
			if input, _ := parse(f.content); input.text(valueName) == m.Input.Name {
				continue
			}
		case graphNode:
			if nodes--; nodes < 0 {
				continue
			}
		}
		graph = append(graph, f.whole)
	}
	for _, name := range outputs {
		graph = append(graph, nested(graphOutput, nested(valueName, []byte(name))))
	}
	var file [][]byte
	for _, f := range m.top {
		if f.number != modelGraph {
			file = append(file, f.whole)
		}
	}
	return append(append(file, heading(modelGraph, graph)), graph...)
}

func (in Input) encode() []byte {
	var axes [][]byte
	for i, size := range in.Shape {
		axis := integer(dimensionSize, size)
		if size == 0 {
			axis = nested(dimensionName, fmt.Append(nil, "axis", i))
		}
		axes = append(axes, nested(shapeDimension, axis))
	}
	tensor := nested(typeTensor, integer(tensorElement, in.Element), nested(tensorShape, axes...))
	return append(nested(valueName, []byte(in.Name)), nested(valueType, tensor)...)
}
