// Package parallel spreads the iterations of a loop over the cores that are free.
//
// The caller always works on its own loop, and one process-wide set of helpers, sized by
// GOMAXPROCS, joins in. So loops may nest, and any number of goroutines may run loops at once.
// Which worker runs an iteration is unspecified: a result is reproducible if each iteration
// writes only its own part of it. A panic in an iteration ends the loop and is raised again in the caller.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Task is the body of a loop.
type Task interface {
	Do(i int)
}

// Workers returns the largest number of iterations of one loop that can run at once.
func Workers() int { return runtime.GOMAXPROCS(0) }

// Run calls task.Do(i) for each i in [0, n). It allocates nothing if task is a pointer to the heap.
// Each worker starts on its own stretch of the iterations, so that successive loops over the same data
// find it in that core's cache.
func Run(n int, task Task) {
	run(n, task, inStretches)
}

// For calls do(i) for each i in [0, n). Iterations start in ascending order.
func For(n int, do func(i int)) {
	run(n, taskFunc(do), ascending)
}

type taskFunc func(i int)

func (f taskFunc) Do(i int) { f(i) }

// ForErr is like [For], but skips the iterations above one that has failed, and returns the
// error of the lowest that fails. Once ctx is done, iterations fail with its error.
func ForErr(ctx context.Context, n int, body func(i int) error) error {
	var (
		mu     sync.Mutex
		lowest atomic.Int64
		first  error
	)
	lowest.Store(int64(n))
	For(n, func(i int) {
		if int64(i) > lowest.Load() {
			return
		}
		err := ctx.Err()
		if err == nil {
			err = body(i)
		}
		if err == nil {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if int64(i) < lowest.Load() {
			lowest.Store(int64(i))
			first = err
		}
	})
	return first
}
