package grnet

import (
	"errors"
	"fmt"
	"io"

	"repro/internal/formats/array"
	"repro/internal/formats/weights"
	"repro/internal/strictyaml"
	"repro/nn"
)

// format is the one that Save writes. Load must go on reading all earlier versions.
// docs/models/grnet.md describes them.
var format = weights.Format{Type: typeName, Version: 1}

// header is the JSON text in a saved network's array of that name.
type header struct {
	weights.Format
	architecture
	Classes int `json:"classes"`
}

// array returns weight i of the network as the file holds it.
func (a architecture) array(i int, w *nn.Weight) weights.Array {
	if i == len(a.Dims) {
		return weights.Array{Name: "head", Shape: []int{w.Shape.Rows, w.Shape.Cols}, Data: w.Data}
	}
	return weights.Array{Name: fmt.Sprint("frmap", i+1), Shape: []int{w.Shape.Channels, w.Shape.Rows, w.Shape.Cols}, Data: w.Data}
}

// Save writes the network as a NumPy NPZ archive. The same network gives the same bytes.
func (n *Network) Save(w io.Writer) error {
	var arrays []weights.Array
	for i, weight := range n.weights {
		arrays = append(arrays, n.architecture.array(i, weight))
	}
	return weights.Write(w, header{format, n.architecture, n.weights[len(arrays)-1].Shape.Cols}, arrays)
}

// Load reads a network that [Network.Save] wrote, in this version or any earlier one.
func Load(r io.Reader) (*Network, error) {
	n, err := load(r)
	if err != nil {
		return nil, fmt.Errorf("reading a saved GrNet: %w", err)
	}
	return n, nil
}

func load(r io.Reader) (*Network, error) {
	var h header
	arrays, err := weights.Read(r, format, &h)
	if err != nil {
		return nil, err
	}
	if min(h.Input, h.Order, h.Classes) < 1 || h.Input > array.MaxElements {
		return nil, errors.New("header: input, order or classes is missing or out of range")
	}
	m := New()
	m.Dims, m.Filters, m.Pooling, m.OrthMap = h.Dims, h.Filters, h.Pooling, h.OrthMap
	if err := errors.Join(strictyaml.Check(m), h.check()); err != nil {
		return nil, fmt.Errorf("header: %w", err)
	}
	return newNetwork(h.architecture, h.Classes, func(i int, w *nn.Weight) ([]float64, error) {
		want := h.array(i, w)
		return arrays.Take(want.Name, want.Shape)
	})
}
