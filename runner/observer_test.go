package runner

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/property"
)

func TestLeastOfLargestAgreesWithSorting(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.SampledFrom([]float64{0.5, 1, 2, 3, 5, 8}), 1, 40).Draw(t, "values")
		count := rapid.IntRange(1, len(values)).Draw(t, "count")
		want := slices.Sorted(slices.Values(values))[len(values)-count]
		if got := leastOfLargest(values, count); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
