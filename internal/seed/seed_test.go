package seed

import "testing"

// Baselines hold hashes of splits, so these values must never change. They come from Python's hashlib.
func TestDerivedSeedsAreFixed(t *testing.T) {
	if got := Derive(1, "split", 2, 3); got != 4262700340627684261 {
		t.Errorf("got %d", got)
	}
	if got := Derive(0, "shuffling"); got != 8735414978889761673 {
		t.Errorf("got %d", got)
	}
}
