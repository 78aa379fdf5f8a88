package slurm

import (
	"testing"
	"time"
)

// ShortenDiskDelay spares a test the wait for a network disk.
func ShortenDiskDelay(t *testing.T, delay time.Duration) {
	usual := diskDelay
	diskDelay = delay
	t.Cleanup(func() { diskDelay = usual })
}
