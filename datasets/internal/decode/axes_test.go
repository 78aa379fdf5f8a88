package decode

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
)

func TestAnyAxesKeepEveryNumberOrAreRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := formattest.AnyValue(t, 2)
		g, err := arrange(v, rapid.SliceOfN(rapid.SampledFrom(spec.AxisOrder), 1, 5).Draw(t, "axes"))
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

func numbersIn(v array.Value) int {
	n := len(v.Data)
	for _, item := range v.Items {
		n += numbersIn(item)
	}
	return n
}
