package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitGarbage keeps a large heap near the size of its data, unless the user has set GOGC. By default
// Go lets it double. Ours is nearly all numbers, which the collector need not read, so collecting often costs little.
func limitGarbage() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(garbagePercent(live[0].Value.Uint64()))
	// Nothing refers to the new pointer, so this runs again after the next collection.
	runtime.AddCleanup(new(*int), func(struct{}) { limitGarbage() }, struct{}{})
}

// garbagePercent allows a small heap to double, a larger one to grow by a fixed amount, and a large one by a fifth.
func garbagePercent(live uint64) int {
	const allowance = 128 << 20
	return int(max(100*allowance/max(live, allowance), 20))
}
