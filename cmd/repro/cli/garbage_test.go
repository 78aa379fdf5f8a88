package cli

import "testing"

func TestOnlyLargeHeapsAreCollectedEarly(t *testing.T) {
	for live, want := range map[uint64]int{0: 100, 100 << 20: 100, 256 << 20: 50, 64 << 30: 20} {
		if got := garbagePercent(live); got != want {
			t.Errorf("%d bytes may grow by %d%%, want %d%%", live, got, want)
		}
	}
}
