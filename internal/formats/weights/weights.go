// Package weights reads and writes the files of saved networks: NumPy NPZ archives of named arrays,
// with JSON text in one more array, called header.
package weights

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"repro/internal/formats/array"
	"repro/internal/formats/npy"
)

// Format is the start of every header. Embed it.
type Format struct {
	Type    string `json:"type"`
	Version int    `json:"version"`
}

// Array is one array of a file, in row-major order.
type Array struct {
	Name  string
	Shape []int
	Data  []float64
}

// Write writes a file. The same content gives the same bytes.
func Write(w io.Writer, header any, arrays []Array) error {
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	archive := npy.NewArchive(w)
	if err := archive.Add("header", npy.Strings([]string{string(text)})); err != nil {
		return err
	}
	for _, a := range arrays {
		if err := archive.Add(a.Name, npy.Floats(a.Shape, a.Data)); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Arrays are those of a file that has been read.
type Arrays struct{ archive array.Value }

// Read reads a file of the given type, in the given version or an earlier one, and decodes its header.
func Read(r io.Reader, newest Format, header any) (Arrays, error) {
	const limit = array.MaxBytes + 1<<24 // the most weights that a network may have, and their names
	data, err := io.ReadAll(io.LimitReader(r, limit))
	if err != nil {
		return Arrays{}, err
	}
	archive, err := npy.ReadNPZ(data)
	if err != nil {
		return Arrays{}, err
	}
	text, err := archive.Lookup("header.1")
	if err != nil {
		return Arrays{}, err
	}
	var found Format
	switch err = json.Unmarshal([]byte(text.Text), &found); {
	case err != nil:
	case found.Type != newest.Type:
		return Arrays{}, fmt.Errorf("it holds a model of type %q", found.Type)
	case found.Version < 1 || found.Version > newest.Version:
		return Arrays{}, fmt.Errorf("its format has version %d, and this program reads up to %d; use a newer one", found.Version, newest.Version)
	default:
		err = json.Unmarshal([]byte(text.Text), header)
	}
	if err != nil {
		return Arrays{}, fmt.Errorf("header: %w", err)
	}
	return Arrays{archive}, nil
}

// Take returns the numbers of an array, if they are finite and have the given shape.
func (a Arrays) Take(name string, shape []int) ([]float64, error) {
	value, err := a.archive.Lookup(name)
	if err != nil {
		return nil, err
	}
	if value.Kind != array.Numeric || !slices.Equal(value.Shape, shape) {
		return nil, fmt.Errorf("%s is %s, but the header calls for %s", name, value.Describe(), array.FormatShape(shape))
	}
	if slices.ContainsFunc(value.Data, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		return nil, fmt.Errorf("%s holds NaN or an infinity", name)
	}
	return value.Data, nil
}
