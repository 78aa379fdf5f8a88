package stream

import (
	"bufio"
	"strings"
	"testing"

	"repro/internal/formats/array"
)

func FuzzReadAnswer(f *testing.F) {
	f.Add(`{"id": 1, "shape": [1, 2], "dtype": "float32"}` + "\n12345678\n")
	f.Add(`{"shape": [1], "dtype": "float64"}` + "\n12345678\n")
	f.Add(`{"error": "no memory"}` + "\n")
	f.Fuzz(func(t *testing.T, output string) {
		a, err := readAnswer(bufio.NewReader(strings.NewReader(output)))
		if err == nil && a.Error == "" && len(a.data) != array.Count(a.Shape) {
			t.Errorf("the shape %v came with %d numbers", a.Shape, len(a.data))
		}
	})
}
