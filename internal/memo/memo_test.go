package memo

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestConcurrentCallersComputeOnce(t *testing.T) {
	ctx, computed := With(t.Context(), 100), 0
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			if got, err := Do(ctx, "kernel", func() (int, int64, error) { computed++; return 7, 1, nil }); got != 7 || err != nil {
				t.Errorf("got %d, %v", got, err)
			}
		})
	}
	if callers.Wait(); computed != 1 {
		t.Errorf("computed %d times", computed)
	}
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	ctx, computed := With(t.Context(), 20), ""
	for _, key := range "abacab" {
		_, _ = Do(ctx, string(key), func() (bool, int64, error) { computed += string(key); return true, 10, nil })
	}
	if computed != "abcb" {
		t.Errorf("computed %s", computed)
	}
}

func TestOneCallersTimeoutDoesNotFailAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := With(t.Context(), 100)
		hurried, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		go func() {
			_, err := Do(hurried, "kernel", func() (int, int64, error) { <-hurried.Done(); return 0, 0, hurried.Err() })
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("the leader got %v", err)
			}
		}()
		synctest.Wait()
		if got, err := Do(ctx, "kernel", func() (int, int64, error) { return 7, 1, nil }); got != 7 || err != nil {
			t.Errorf("the follower got %d, %v", got, err)
		}
	})
}
