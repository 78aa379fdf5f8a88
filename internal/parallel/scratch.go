package parallel

import "sync"

// Scratch lends values to concurrent workers. Unlike a [sync.Pool] it never drops one, so a steady
// workload stops allocating, and it holds as many as were ever out at once. The zero value is ready.
type Scratch[T any] struct {
	mu   sync.Mutex
	free []*T
}

// Get returns a value that was put back earlier, or else a zero one.
func (s *Scratch[T]) Get() *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.free) - 1
	if last < 0 {
		return new(T)
	}
	value := s.free[last]
	s.free = s.free[:last]
	return value
}

// Put takes a value back.
func (s *Scratch[T]) Put(value *T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, value)
}
