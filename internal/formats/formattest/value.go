package formattest

import (
	"pgregory.net/rapid"

	"repro/internal/formats/array"
)

// AnyValue draws what a file might hold: arrays and cells of any shape, empty ones too, and text.
func AnyValue(t *rapid.T, depth int) array.Value {
	kind := rapid.IntRange(0, 2*depth+4).Draw(t, "kind")
	if kind == 4 {
		return array.NewText("text")
	}
	shape, size := rapid.SliceOfN(rapid.SampledFrom([]int{4, 1, 2, 1, 4, 0}), 0, map[bool]int{true: 4, false: 2}[kind < 4]).Draw(t, "shape"), 1
	for _, n := range shape {
		size *= n
	}
	if kind < 4 {
		data := make([]float64, size)
		for i := range data {
			data[i] = float64(i % 3)
		}
		return array.NewNumeric(shape, data)
	}
	items := make([]array.Value, size)
	for i := range items {
		if i > 0 && rapid.IntRange(0, 3).Draw(t, "alike") < 3 {
			items[i] = items[0]
		} else {
			items[i] = AnyValue(t, depth-1)
		}
	}
	return array.NewList(shape, items)
}
