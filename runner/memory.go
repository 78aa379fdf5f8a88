package runner

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"repro/datasets"
	"repro/internal/metrics"
)

// budget admits work while its estimated memory fits.
type budget struct {
	total int64
	free  *semaphore.Weighted
}

func newBudget(bytes int64) budget {
	return budget{bytes, semaphore.NewWeighted(bytes)}
}

// reserve waits for memory. Work that needs more than the whole budget runs alone.
func (b budget) reserve(ctx context.Context, bytes int64) (release func(), err error) {
	bytes = min(max(bytes, 0), b.total)
	if err := b.free.Acquire(ctx, bytes); err != nil {
		return nil, err
	}
	return sync.OnceFunc(func() {
		if bytes > b.total/4 {
			runtime.GC() // or the next trial's memory would come on top of this one's garbage
		}
		b.free.Release(bytes)
	}), nil
}

// scoringMemory estimates the bytes that a split takes to score, whatever the model. Verification
// holds the similarities of one test set, and as much again while the model makes them or their pairs are counted.
func scoringMemory(task string, split datasets.Split) (bytes int64) {
	if task != metrics.VerificationTask {
		return 0
	}
	for _, test := range split.Tests {
		n := int64(len(test.Samples))
		bytes = max(bytes, 2*8*n*n)
	}
	return bytes
}
