// Package property runs the tests of properties, with seeds.
package property

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// Check runs a property on a hundred inputs that are the same in every run.
// The flags -rapid.seed and -rapid.checks explore further.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seeding.Do(func() {
		if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
			_ = seed.Value.Set("1")
		}
	})
	rapid.Check(t, property)
}

var seeding sync.Once
