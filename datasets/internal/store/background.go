package store

import "context"

// turn is full while a write runs in the background.
type turn chan struct{}

type turnKey struct{}

// InBackground returns a context in which [Store.Matrices] does not wait for the disk, and a function that does.
func InBackground(ctx context.Context) (_ context.Context, wait func()) {
	t := make(turn, 1)
	return context.WithValue(ctx, turnKey{}, t), func() { t <- struct{}{}; <-t }
}

// behind calls write, in the background if ctx allows it. Only one runs there at a time, so that a slow disk fills no memory.
func behind(ctx context.Context, write func()) {
	t, ok := ctx.Value(turnKey{}).(turn)
	if !ok {
		write()
		return
	}
	t <- struct{}{}
	go func() {
		defer func() { <-t }()
		write()
	}()
}
