package datasets

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/array"
)

// anyValue draws what a file might hold: arrays and cells of any shape, empty ones too, and text.
func anyValue(t *rapid.T, depth int) array.Value {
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
			items[i] = anyValue(t, depth-1)
		}
	}
	return array.NewList(shape, items)
}

func TestAnyAxesKeepEveryNumberOrAreRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := anyValue(t, 2)
		guessBundle(array.NewStruct([]string{"X", "y"}, []array.Value{v, array.NewNumeric([]int{4}, []float64{1, 1, 2, 2})}))
		g, err := arrange(v, rapid.SliceOfN(rapid.SampledFrom(axisOrder), 1, 5).Draw(t, "axes"))
		if err != nil {
			return
		}
		numbers := 0
		for _, m := range slices.Concat(g...) {
			numbers += len(m.RawMatrix().Data)
		}
		if numbers != numbersIn(v) {
			t.Fatalf("%d of %d numbers are left", numbers, numbersIn(v))
		}
	})
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte("file,label,view,first,last\na.csv,x,1,2,5\nb.csv,x,2,,\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		listed, _ := readManifest(content)
		for _, row := range listed.rows {
			if row.name == "" || row.first < 0 || row.last != 0 && row.first > row.last {
				t.Errorf("got %+v", row)
			}
		}
	})
}
