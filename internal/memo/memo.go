// Package memo lets concurrent trials compute a shared stage once.
package memo

import (
	"container/list"
	"context"
	"sync"

	"golang.org/x/sync/singleflight"
)

type contextKey struct{}

// New returns a cache that remembers results up to a budget in bytes.
// The newest result is always kept, whatever its size.
func New(budget int64) *Cache {
	return &Cache{budget: budget, index: map[string]*list.Element{}}
}

// Attach returns a context in which [Do] uses the cache.
func (c *Cache) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, contextKey{}, c)
}

// AttachUnlessAny is [Cache.Attach], but leaves a context that has a cache as it is.
func (c *Cache) AttachUnlessAny(ctx context.Context) context.Context {
	if ctx.Value(contextKey{}) != nil {
		return ctx
	}
	return c.Attach(ctx)
}

// With attaches a new cache to a context.
func With(ctx context.Context, budget int64) context.Context {
	return New(budget).Attach(ctx)
}

// Do returns the result that ctx remembers for the key, or computes it. Callers that arrive
// meanwhile wait for that computation. Errors are not remembered. If the computing caller
// is cancelled, one of the waiting callers starts over.
func Do[T any](ctx context.Context, key string, compute func() (value T, bytes int64, err error)) (T, error) {
	c, ok := ctx.Value(contextKey{}).(*Cache)
	if !ok {
		value, _, err := compute()
		return value, err
	}
	for {
		led := false
		shared, err, _ := c.flights.Do(key, func() (any, error) {
			led = true
			if value, ok := c.get(key); ok {
				return value, nil
			}
			value, bytes, err := compute()
			if err != nil {
				return abandoned(ctx.Err() != nil), err
			}
			c.put(key, value, bytes)
			return value, nil
		})
		if err == nil {
			return shared.(T), nil
		}
		if led || ctx.Err() != nil || shared != abandoned(true) {
			var zero T
			return zero, err
		}
	}
}

// abandoned tells waiting callers whether an error came from the leader's own cancellation.
type abandoned bool

// Cache holds the results of stages.
type Cache struct {
	flights singleflight.Group

	mu           sync.Mutex
	budget, used int64
	recent       list.List // of entry, the most recently used first
	index        map[string]*list.Element
}

type entry struct {
	key   string
	value any
	bytes int64
}

func (c *Cache) get(key string) (any, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.index[key]
	if !ok {
		return nil, false
	}
	c.recent.MoveToFront(element)
	return element.Value.(entry).value, true
}

func (c *Cache) put(key string, value any, bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.index[key] = c.recent.PushFront(entry{key, value, bytes})
	c.used += bytes
	for c.used > c.budget && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(entry)
		delete(c.index, oldest.key)
		c.used -= oldest.bytes
	}
}
