package grnet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"repro/internal/formats/array"
	"repro/internal/formats/npy"
	"repro/internal/linalg"
	"repro/internal/strictyaml"
	"repro/models/internal/sgd"
)

// savedVersion is the version of the format that Save writes. Load must go on reading all earlier
// ones. docs/models/grnet.md describes them.
const savedVersion = 1

// header is the JSON text in a saved network's array of that name.
type header struct {
	Type    string `json:"type"`
	Version int    `json:"version"`
	architecture
	Classes int `json:"classes"`
}

// Save writes the network as a NumPy NPZ archive. The same network gives the same bytes.
func (n *Network) Save(w io.Writer) error {
	head := n.predictor.Head
	text, err := json.Marshal(header{typeName, savedVersion, n.architecture, head.Cols})
	if err != nil {
		return err
	}
	archive := npy.NewArchive(w)
	if err := archive.Add("header", npy.Strings([]string{string(text)})); err != nil {
		return err
	}
	for b, size := range n.architecture.blocks() {
		if err := archive.Add(mapsName(b), npy.Floats(size.shape(), n.maps[b].Data)); err != nil {
			return err
		}
	}
	if err := archive.Add("head", npy.Floats([]int{head.Rows, head.Cols}, head.Data)); err != nil {
		return err
	}
	return archive.Close()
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
	const limit = array.MaxBytes + 1<<24 // the most weights that a network may have, and their names
	data, err := io.ReadAll(io.LimitReader(r, limit))
	if err != nil {
		return nil, err
	}
	archive, err := npy.ReadNPZ(data)
	if err != nil {
		return nil, err
	}
	h, err := readHeader(archive)
	if err != nil {
		return nil, err
	}
	maps := make([]sgd.Matrix, len(h.Dims))
	for b, size := range h.blocks() {
		if maps[b], err = readWeights(archive, mapsName(b), size.shape()); err != nil {
			return nil, err
		}
	}
	head, err := readWeights(archive, "head", []int{h.features(), h.Classes})
	if err != nil {
		return nil, err
	}
	return newNetwork(h.architecture, maps, head), nil
}

func readHeader(archive array.Value) (h header, err error) {
	text, err := archive.Lookup("header.1")
	if err != nil {
		return h, err
	}
	if err := json.Unmarshal([]byte(text.Text), &h); err != nil {
		return h, fmt.Errorf("header: %w", err)
	}
	switch {
	case h.Type != typeName:
		return h, fmt.Errorf("it holds a model of type %q", h.Type)
	case h.Version < 1 || h.Version > savedVersion:
		return h, fmt.Errorf("its format has version %d, and this program reads up to %d; use a newer one", h.Version, savedVersion)
	case min(h.Input, h.Order, h.Classes) < 1 || h.Input > array.MaxElements:
		return h, errors.New("header: input, order or classes is missing or out of range")
	}
	m := New()
	m.Dims, m.Filters, m.Pooling, m.OrthMap = h.Dims, h.Filters, h.Pooling, h.OrthMap
	if err := strictyaml.Check(m); err != nil {
		return h, fmt.Errorf("header: %w", err)
	}
	return h, h.check(h.Classes)
}

// readWeights returns an array of the given shape as a matrix with the columns of its last axis.
func readWeights(archive array.Value, name string, shape []int) (sgd.Matrix, error) {
	value, err := archive.Lookup(name)
	if err != nil {
		return sgd.Matrix{}, err
	}
	if value.Kind != array.Numeric || !slices.Equal(value.Shape, shape) {
		return sgd.Matrix{}, fmt.Errorf("%s is %s, but the header calls for %s", name, value.Describe(), array.FormatShape(shape))
	}
	cols := shape[len(shape)-1]
	weights := sgd.Shaped(value.Data, len(value.Data)/cols, cols)
	if !linalg.Finite(sgd.Dense(weights)) {
		return sgd.Matrix{}, fmt.Errorf("%s holds NaN or an infinity", name)
	}
	return weights, nil
}

func mapsName(block int) string { return fmt.Sprint("frmap", block+1) }

func (b block) shape() []int { return []int{b.channels, b.rows, b.cols} }
