package nn

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"repro/internal/formats/array"
	"repro/internal/formats/weights"
	"repro/internal/strictyaml"
	"repro/models"
)

const (
	savedType = "network"
	// savedVersion is that of the format that Save writes. Load must go on reading all earlier
	// ones. docs/models/network.md describes them.
	savedVersion = 1
)

// header is the JSON text in a saved network's array of that name.
type header struct {
	weights.Format
	Options json.RawMessage `json:"options"`
	Form    models.Form     `json:"form"`
	Views   []string        `json:"views"`
	Rows    int             `json:"rows"`
	Cols    int             `json:"cols"`
	Classes int             `json:"classes"`
}

// Save writes the network as a NumPy NPZ archive. The same network gives the same bytes.
// Its layers must be registered, here and in the program that loads it.
func (t *Trained) Save(w io.Writer) error {
	options, err := json.Marshal(strictyaml.Plain(t.network))
	if err == nil {
		err = strictyaml.Unmarshal(options, New())
	}
	if err != nil {
		return fmt.Errorf("the network could not be read back: %w", err)
	}
	first := t.shape.Views[0]
	h := header{weights.Format{Type: savedType, Version: savedVersion}, options, t.shape.Form, nil, first.Rows, first.Cols, t.shape.Classes}
	for _, view := range t.shape.Views {
		h.Views = append(h.Views, view.Name)
	}
	t.settled()
	var arrays []weights.Array
	for _, w := range t.weights {
		arrays = append(arrays, weights.Array{Name: w.Name, Shape: w.axes(), Data: w.Data})
	}
	return weights.Write(w, h, arrays)
}

func (w *Weight) axes() []int { return []int{w.Shape.Channels, w.Shape.Rows, w.Shape.Cols} }

// Load reads a network that [Trained.Save] wrote, in this version or any earlier one.
func Load(r io.Reader) (*Trained, error) {
	t, err := load(r)
	if err != nil {
		return nil, fmt.Errorf("reading a saved network: %w", err)
	}
	return t, nil
}

// LoadPredictor is [Load] as a [models.Type] wants it.
func LoadPredictor(r io.Reader) (models.Predictor, error) { return AsPredictor(Load(r)) }

func load(r io.Reader) (*Trained, error) {
	var h header
	arrays, err := weights.Read(r, weights.Format{Type: savedType, Version: savedVersion}, &h)
	if err != nil {
		return nil, err
	}
	n := New()
	if err := strictyaml.Unmarshal(h.Options, n); err != nil {
		return nil, fmt.Errorf("header: %w", err)
	}
	if slices.Max([]int{h.Rows, h.Cols, h.Classes}) > array.MaxElements {
		return nil, errors.New("header: rows, cols or classes is out of range")
	}
	shape := models.Shape{Form: h.Form, Classes: h.Classes}
	for _, name := range h.Views {
		shape.Views = append(shape.Views, models.ViewShape{Name: name, Rows: h.Rows, Cols: h.Cols})
	}
	return n.Restore(shape, func(w *Weight) (err error) {
		w.Data, err = arrays.Take(w.Name, w.axes())
		return err
	})
}
