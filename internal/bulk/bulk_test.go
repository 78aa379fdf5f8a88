package bulk

import (
	"slices"
	"testing"
)

func TestMakeGivesZerosOfAnyLength(t *testing.T) {
	for _, n := range []int{0, 1, hugePage/4 - 1, hugePage / 4, hugePage/2 + 3} {
		if got := Make[float64](n); !slices.Equal(got, make([]float64, n)) {
			t.Errorf("Make(%d) has the length %d, or is not zero", n, len(got))
		}
	}
}
