package runner

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// wholeCard is divided among the trials that have a limit on how many run at once. All of them draw on it,
// since they use the same graphics card: one with a limit of 2 runs beside another, or beside two with a limit of 4.
const wholeCard = 1 << 40

// room is what the trials on one machine share.
type room struct {
	workers     int
	cores, card *semaphore.Weighted
	// inFlight also counts the trials that are done and wait for the disk. With one worker they stay in order.
	inFlight *semaphore.Weighted
}

// schedule calls work for each trial, in order, as soon as there is room for it, and stops at the first error.
// Work may call leave to give its cores and its part of the card to the next trial before it returns.
func schedule(ctx context.Context, trials []*Trial, workers int, work func(ctx context.Context, t *Trial, leave func()) error) error {
	group, ctx := errgroup.WithContext(ctx)
	r := room{workers, semaphore.NewWeighted(int64(workers)), semaphore.NewWeighted(wholeCard), semaphore.NewWeighted(int64(4*workers - 3))}
	start := func(queue []*Trial) error {
		for _, t := range queue {
			leave, err := r.enter(ctx, t)
			if err != nil {
				return err
			}
			group.Go(func() error {
				defer r.inFlight.Release(1)
				defer leave()
				return work(ctx, t, leave)
			})
		}
		return nil
	}
	// Trials that wait for the card have a queue of their own, so that they hold no others back.
	// Its first goes before all others, or the card would idle while they fill the cores.
	needsCard := func(t *Trial) bool { return t.Needs().AtOnce > 0 }
	limited := slices.DeleteFunc(slices.Clone(trials), func(t *Trial) bool { return !needsCard(t) })
	first := min(1, len(limited))
	if err := start(limited[:first]); err != nil {
		return err
	}
	group.Go(func() error { return start(limited[first:]) })
	group.Go(func() error { return start(slices.DeleteFunc(slices.Clone(trials), needsCard)) })
	return group.Wait()
}

// enter waits for a trial's share of the room. One that wants more cores than there are runs alone.
// After an error, which ends the run, nothing needs to be given back.
func (r room) enter(ctx context.Context, t *Trial) (leave func(), err error) {
	needs, card := t.Needs(), int64(0)
	cores := int64(min(max(1, needs.Cores), r.workers))
	if needs.AtOnce > 0 {
		card = wholeCard / int64(needs.AtOnce)
		err = r.card.Acquire(ctx, card)
	}
	err = cmp.Or(err, r.inFlight.Acquire(ctx, 1), r.cores.Acquire(ctx, cores))
	return sync.OnceFunc(func() {
		r.card.Release(card)
		r.cores.Release(cores)
	}), err
}
