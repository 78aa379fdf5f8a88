package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func useWorkers(t *testing.T, n int) {
	t.Helper()
	previous := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(previous) })
}

// meet returns a function that blocks until n goroutines have called it.
func meet(n int) func() {
	var arrived sync.WaitGroup
	arrived.Add(n)
	return func() {
		arrived.Done()
		arrived.Wait()
	}
}

func TestRunVisitsEachIterationOnceHoweverItIsDivided(t *testing.T) {
	for workers := 1; workers <= 5; workers++ {
		useWorkers(t, workers)
		for n := range 40 {
			counts := make([]int, n)
			Run(n, taskFunc(func(i int) { counts[i]++ }))
			for i, count := range counts {
				if count != 1 {
					t.Errorf("on %d workers, iteration %d of %d ran %d times", workers, i, n, count)
				}
			}
		}
	}
}

func TestNestedAndConcurrentLoopsRunEachIterationOnce(t *testing.T) {
	useWorkers(t, 4)
	var callers sync.WaitGroup
	for range 6 {
		callers.Go(func() {
			for n := range 30 {
				counts := make([]int, n*n)
				For(n, func(i int) { For(n, func(j int) { counts[i*n+j]++ }) })
				for i, count := range counts {
					if count != 1 {
						t.Errorf("iteration %d of %d ran %d times", i, n*n, count)
					}
				}
			}
		})
	}
	callers.Wait()
}

func TestEveryWorkerJoinsEvenAfterSleeping(t *testing.T) {
	useWorkers(t, 4)
	for range 3 {
		wait, finished := meet(4), make(chan struct{})
		go func() {
			For(4, func(int) { wait() })
			close(finished)
		}()
		select {
		case <-finished:
		case <-time.After(time.Minute):
			t.Fatal("four iterations never ran at once")
		}
		time.Sleep(20 * spinTime)
	}
}

func TestAHelpersPanicReachesTheCaller(t *testing.T) {
	useWorkers(t, 2)
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	wait := meet(2)
	For(2, func(int) {
		wait()
		panic("broken")
	})
}

func TestForErrReturnsTheLowestFailureAndStops(t *testing.T) {
	useWorkers(t, 4)
	laterFailed := make(chan struct{})
	var ran atomic.Int32
	err := ForErr(t.Context(), 1000, func(i int) error {
		ran.Add(1)
		switch {
		case i < 5:
			return nil
		case i == 5:
			<-laterFailed
		case i == 6:
			defer close(laterFailed)
		}
		return fmt.Errorf("at %d", i)
	})
	if err == nil || err.Error() != "at 5" || ran.Load() > 9 {
		t.Errorf("got %v after %d iterations", err, ran.Load())
	}
}

func TestForErrObeysTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := ForErr(ctx, 3, func(int) error { return errors.New("ran") }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

type idle struct{}

func (*idle) Do(int) {}

// testing.AllocsPerRun would leave only one worker.
func TestRunAllocatesNothing(t *testing.T) {
	useWorkers(t, 2)
	const runs = 2000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range runs {
		Run(8, &idle{})
	}
	runtime.ReadMemStats(&after)
	if n := after.Mallocs - before.Mallocs; n > runs/20 {
		t.Errorf("%d allocations in %d runs", n, runs)
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		Run(Workers(), &idle{})
	}
}
